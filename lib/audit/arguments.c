/* Conditions on an argument that is not what they take it for: wrong-argument, pointer-argument. */
#include "audit/auditor.h"
#include "audit/value_table.h"

static size_t finding_count(const struct auditor *auditor)
{
    return auditor->report->count + auditor->incomplete.count + auditor->notes.count;
}

int scb_check_each_argument(struct auditor *auditor,
                            int (*check)(struct auditor *auditor, void *tested))
{
    bool reported[TABLE_NAME_COUNT] = {0};
    for (const struct abi_summary *all = auditor->abis; all < auditor->abis + auditor->abi_count;
         all++) {
        for (const struct summary *each = all->syscalls; each < all->syscalls + all->count;
             each++) {
            for (unsigned i = 0; i < ARG_COUNT && each->known && !reported[each->index]; i++) {
                const size_t before = finding_count(auditor);
                if (each->read >> i & 1)
                    TRY(scb_run_step(auditor, each, check, &(struct tested_argument){each, i}));
                reported[each->index] = finding_count(auditor) > before;
            }
        }
    }
    return 0;
}

/* Where this ABI has the argument that a condition on `argument` was written for. */
static unsigned intended_position(const struct auditor *auditor, const struct summary *summary,
                                  unsigned argument)
{
    /* Nobody tests clone's stack: a condition there is for the flags, if they have none. */
    if (summary->index == NAME_clone && argument == argument_position(summary, 1))
        return argument_position(summary, 0);
    const struct summary *own = scb_summary_of(auditor, target_of(auditor), summary->index);
    for (unsigned usual = 0; own && own->read >> argument & 1 && usual < ARG_COUNT; usual++)
        if (argument_position(own, usual) == argument)
            return argument_position(summary, usual);
    return argument;
}

/* Two calls that differ in the argument alone, and get different verdicts. */
static int show_dependence(struct auditor *auditor, const struct tested_argument *tested,
                           struct sample calls[2])
{
    struct sets *sets = &auditor->sets;
    const struct summary *summary = tested->summary;
    const bdd verdicts = scb_verdicts_at(auditor, summary->abi, summary->number);
    const bdd at_zero = scb_calls_given(sets, verdicts, tested->argument, UINT64_MAX, 0);
    const bdd changed = scb_bdd_differ(&sets->bdds, verdicts, at_zero);
    calls[0] = calls[1] = scb_sample(auditor, summary, changed);
    TRY(sets->bdds.error);
    calls[0].args[tested->argument] = 0;
    calls[0].verdict = scb_bdd_evaluate(&sets->bdds, verdicts, calls[0].args);
    return 0;
}

static int check_position(struct auditor *auditor, void *data)
{
    const struct tested_argument *tested = data;
    const struct summary *summary = tested->summary;
    const unsigned argument = tested->argument;
    const char *abi = summary->abi->public.name;
    const unsigned count = argument_count(summary);
    const unsigned intended = intended_position(auditor, summary, argument);
    const bool elsewhere = intended != argument && !(summary->read >> intended & 1);
    /* What a multiplexer inherits is a finding of its own. */
    if (is_multiplexer(summary->index) || (argument < count && !elsewhere))
        return 0;

    struct text fault = {0};
    struct text remedy = {0};
    if (elsewhere) {
        scb_append(&fault, "%s has %s as argument %u", abi,
                   intended == argument_position(summary, 0) ? "the flags" : "that value",
                   intended);
        scb_append(&remedy, "use index %u on %s", intended, abi);
    } else {
        scb_append(&fault, "on %s it takes %u argument%s", abi, count, count == 1 ? "" : "s");
        scb_append(&remedy, "correct the index, which counts from 0, or remove the condition");
    }
    if (summary->abi != target_of(auditor)) {
        remedy = (struct text){0};
        scb_append(&remedy,
                   "leave %s out of the architectures: one rule cannot suit both it and %s", abi,
                   target_of(auditor)->public.name);
    }
    struct sample calls[2];
    TRY(show_dependence(auditor, tested, calls));
    return scb_add_finding(
        auditor,
        (struct finding){CODE_WRONG_ARGUMENT, SCBPF_WARNING,
                         scb_place_of(auditor, summary, calls[1].args), remedy.chars, NULL},
        "a condition tests argument %u of %s, but %s: %s, and %s", argument, summary->name,
        fault.chars, scb_sample_text(auditor, summary, &calls[0]).chars,
        scb_sample_text(auditor, summary, &calls[1]).chars);
}

int scb_check_wrong_arguments(struct auditor *auditor)
{
    return scb_check_each_argument(auditor, check_position);
}

static int note_pointer(struct auditor *auditor, void *data)
{
    const struct tested_argument *tested = data;
    const struct summary *summary = tested->summary;
    const unsigned argument = tested->argument;
    const enum pointer pointer = scb_pointer_at(summary->abi, summary->index, argument);
    if (pointer == NO_KNOWN_POINTER)
        return 0;
    struct sets *sets = &auditor->sets;
    const bdd verdicts = scb_verdicts_at(auditor, summary->abi, summary->number);
    const bdd at_one = scb_calls_given(sets, verdicts, argument, UINT64_MAX, 1);
    const bdd not_null = set_not(sets, calls_with(sets, argument, abi_width(summary->abi), 0));
    if (pointer == OPTIONAL_POINTER &&
        set_and(sets, not_null, scb_bdd_differ(&sets->bdds, verdicts, at_one)) == BDD_NONE)
        return 0;
    struct sample calls[2];
    TRY(show_dependence(auditor, tested, calls));
    return scb_add_finding(
        auditor,
        (struct finding){CODE_POINTER_ARGUMENT, SCBPF_NOTE,
                         scb_place_of(auditor, summary, calls[1].args), "", NULL},
        "argument %u of %s is a pointer, so a condition tests an address and not what is there: "
        "%s, and %s",
        argument, summary->name, scb_sample_text(auditor, summary, &calls[0]).chars,
        scb_sample_text(auditor, summary, &calls[1]).chars);
}

int scb_note_pointers(struct auditor *auditor)
{
    return scb_check_each_argument(auditor, note_pointer);
}
