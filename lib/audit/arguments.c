/* Conditions that miss what the kernel reads: wide-argument and wrong-argument. */
#include <inttypes.h>

#include "audit/auditor.h"

/* One argument of one syscall. */
struct inquiry {
    const struct standing *standing;
    unsigned argument;
};

typedef int check_function(struct auditor *auditor, void *inquiry);

/* Checks each argument on which a verdict depends. A syscall is reported once, not for each ABI. */
static int check_each(struct auditor *auditor, check_function *check)
{
    bool reported[TABLE_NAME_COUNT] = {0};
    for (const struct survey *survey = auditor->surveys;
         survey < auditor->surveys + auditor->survey_count; survey++) {
        for (const struct standing *each = survey->standings;
             each < survey->standings + survey->count; each++) {
            for (unsigned i = 0; i < ARG_COUNT && each->known && !reported[each->index]; i++) {
                const size_t before = auditor->report->count + auditor->incomplete.count;
                if (each->read >> i & 1)
                    TRY(scb_attempt(auditor, each, check, &(struct inquiry){each, i}));
                reported[each->index] = auditor->report->count + auditor->incomplete.count > before;
            }
        }
    }
    return 0;
}

/* Whether several values in a row are stopped, too many to deny one by one. */
static bool starts_range(const struct auditor *auditor, bdd running, struct sample call,
                         unsigned argument, uint64_t low)
{
    enum { LEAST_LENGTH = 8 };
    for (unsigned i = 0; i < LEAST_LENGTH; i++, call.args[argument]++)
        if (call.args[argument] > low || scb_bdd_evaluate(&auditor->sets.bdds, running, call.args))
            return false;
    return true;
}

static struct text wide_remedy(const struct auditor *auditor, unsigned argument, uint64_t low,
                               uint64_t value, bool is_range)
{
    struct text remedy = {0};
    if (runs(auditor->default_verdict) && is_range)
        scb_append(&remedy,
                   "add a rule that denies the high bits, with {\"index\": %u, \"op\": "
                   "\"SCMP_CMP_GT\", \"value\": %" PRIu64
                   "}; it also stops a negative value whose sign is extended",
                   argument, low);
    else if (runs(auditor->default_verdict))
        scb_append(&remedy,
                   "compare only those bits: deny with {\"index\": %u, \"op\": "
                   "\"SCMP_CMP_MASKED_EQ\", \"value\": %" PRIu64 ", \"valueTwo\": %" PRIu64
                   "}, and likewise for any other value",
                   argument, low, value & low);
    else
        scb_append(&remedy,
                   "in the rules that allow it, list the values of argument %u with SCMP_CMP_EQ, "
                   "LT or LE, in place of NE, GT or GE",
                   argument);
    return remedy;
}

/*
 * A program passes a narrow value with zeros above it, or if it is negative with ones. The fault is
 * a call that runs with anything else there, although it is stopped as a program would pass it.
 */
static int check_width(struct auditor *auditor, void *data)
{
    const struct inquiry *inquiry = data;
    const struct standing *standing = inquiry->standing;
    const unsigned argument = inquiry->argument;
    struct sets *sets = &auditor->sets;
    unsigned bits = scb_declared_argument(standing->abi, (int)standing->index, argument).bits;
    if (standing->index == NAME_ipc && argument == 0)
        bits = 16; /* the rest is a version, with which the same call is made */
    if (bits >= standing->abi->public.bits)
        return 0;
    const uint64_t low = (UINT64_C(1) << bits) - 1;
    const uint64_t high = abi_width(standing->abi) & ~low;
    const uint64_t top = UINT64_C(1) << (standing->abi->public.bits - 1);

    const bdd running = scb_calls_of(auditor, standing, runs);
    const bdd negative = calls_with(sets, argument, (low + 1) / 2, UINT64_MAX);
    const bdd with_zeros = calls_with(sets, argument, high, 0);
    const bdd with_ones = set_and(sets, negative, calls_with(sets, argument, high, high));
    const bdd running_oddly =
        set_and(sets, running, set_not(sets, set_or(sets, with_zeros, with_ones)));

    const bdd stopped_with_zeros = set_not(sets, scb_calls_given(sets, running, argument, high, 0));
    bdd bypasses = set_and(sets, running_oddly, stopped_with_zeros);
    uint64_t extension = 0;
    if (bypasses == BDD_NONE) {
        /* If its neighbour is stopped too, a negative value has only met an upper bound. */
        const bdd runs_with_ones = scb_calls_given(sets, running, argument, high, high);
        const bdd neighbour_runs = scb_calls_given(sets, running, argument, high, high & ~top);
        const bdd stopped_with_ones =
            set_and(sets, negative, set_and(sets, neighbour_runs, set_not(sets, runs_with_ones)));
        bypasses =
            set_and(sets, set_and(sets, running, stopped_with_ones), set_not(sets, with_ones));
        extension = high;
    }
    TRY(sets->bdds.error);
    if (bypasses == BDD_NONE)
        return 0;

    const struct sample passing = scb_sample(auditor, standing, bypasses);
    struct sample stopped = passing;
    stopped.args[argument] = (passing.args[argument] & low) | extension;
    const bdd verdicts = scb_verdicts_at(auditor, standing->abi, standing->number);
    TRY(sets->bdds.error);
    stopped.verdict = scb_bdd_evaluate(&sets->bdds, verdicts, stopped.args);
    const bool is_range = starts_range(auditor, running, stopped, argument, low);
    const struct text remedy =
        wide_remedy(auditor, argument, low, passing.args[argument], is_range);
    const struct sample *ruled = runs(auditor->default_verdict) ? &stopped : &passing;
    return scb_find(auditor,
                    (struct finding){CODE_WIDE_ARGUMENT, SCBPF_WARNING,
                                     scb_blame(auditor, standing, ruled->args), remedy.chars},
                    "the kernel reads %u bits of argument %u of %s, and the filter compares more: "
                    "%s, but %s",
                    bits, argument, standing->name,
                    scb_sample_text(auditor, standing, &stopped).chars,
                    scb_sample_text(auditor, standing, &passing).chars);
}

int scb_check_wide_arguments(struct auditor *auditor)
{
    return check_each(auditor, check_width);
}

/* Where this ABI has the argument that a condition on `argument` was written for. */
static unsigned intended_position(const struct auditor *auditor, const struct standing *standing,
                                  unsigned argument)
{
    /* Nobody tests clone's stack: a condition there is for the flags, if they have none. */
    if (standing->index == NAME_clone && argument == argument_position(standing, 1))
        return argument_position(standing, 0);
    const struct standing *own = scb_standing(auditor, target_of(auditor), standing->index);
    for (unsigned usual = 0; own && own->read >> argument & 1 && usual < ARG_COUNT; usual++)
        if (argument_position(own, usual) == argument)
            return argument_position(standing, usual);
    return argument;
}

/* Two calls that differ in the argument alone, and get different verdicts. */
static int show_dependence(struct auditor *auditor, const struct inquiry *inquiry,
                           struct sample calls[2])
{
    struct sets *sets = &auditor->sets;
    const struct standing *standing = inquiry->standing;
    const bdd verdicts = scb_verdicts_at(auditor, standing->abi, standing->number);
    const bdd at_zero = scb_calls_given(sets, verdicts, inquiry->argument, UINT64_MAX, 0);
    const bdd changed = scb_bdd_differ(&sets->bdds, verdicts, at_zero);
    calls[0] = calls[1] = scb_sample(auditor, standing, changed);
    TRY(sets->bdds.error);
    calls[0].args[inquiry->argument] = 0;
    calls[0].verdict = scb_bdd_evaluate(&sets->bdds, verdicts, calls[0].args);
    return 0;
}

static int check_position(struct auditor *auditor, void *data)
{
    const struct inquiry *inquiry = data;
    const struct standing *standing = inquiry->standing;
    const unsigned argument = inquiry->argument;
    const char *abi = standing->abi->public.name;
    const unsigned count = argument_count(standing);
    const unsigned intended = intended_position(auditor, standing, argument);
    const bool elsewhere = intended != argument && !(standing->read >> intended & 1);
    /* What a multiplexer inherits is a finding of its own. */
    if (is_multiplexer(standing->index) || (argument < count && !elsewhere))
        return 0;

    struct text fault = {0};
    struct text remedy = {0};
    if (elsewhere) {
        scb_append(&fault, "%s has %s as argument %u", abi,
                   intended == argument_position(standing, 0) ? "the flags" : "that value",
                   intended);
        scb_append(&remedy, "use index %u on %s", intended, abi);
    } else {
        scb_append(&fault, "on %s it takes %u argument%s", abi, count, count == 1 ? "" : "s");
        scb_append(&remedy, "correct the index, which counts from 0, or remove the condition");
    }
    if (standing->abi != target_of(auditor)) {
        remedy = (struct text){0};
        scb_append(&remedy,
                   "leave %s out of the architectures: one rule cannot suit both it and %s", abi,
                   target_of(auditor)->public.name);
    }
    struct sample calls[2];
    TRY(show_dependence(auditor, inquiry, calls));
    return scb_find(auditor,
                    (struct finding){CODE_WRONG_ARGUMENT, SCBPF_WARNING,
                                     scb_blame(auditor, standing, calls[1].args), remedy.chars},
                    "a condition tests argument %u of %s, but %s: %s, and %s", argument,
                    standing->name, fault.chars,
                    scb_sample_text(auditor, standing, &calls[0]).chars,
                    scb_sample_text(auditor, standing, &calls[1]).chars);
}

int scb_check_wrong_arguments(struct auditor *auditor)
{
    return check_each(auditor, check_position);
}
