/* Conditions that compare other bits than the kernel reads: wide-argument, ignored-bits and
 * truncated-argument. */
#include <inttypes.h>

#include "audit/auditor.h"
#include "audit/value_table.h"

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
                   "compare only those bits: deny with %s, and likewise for any other value",
                   scb_condition_text(argument, low, value & low).chars);
    else
        scb_append(&remedy,
                   "in the rules that allow it, list the values of argument %u with SCMP_CMP_EQ, "
                   "LT or LE, in place of NE, GT or GE",
                   argument);
    return remedy;
}

/* The commands for which the kernel casts this long argument to an int, if the filter tells
 * commands apart. */
static bdd calls_that_take_an_int(struct sets *sets, const struct tested_argument *tested)
{
    const struct summary *summary = tested->summary;
    bdd calls = BDD_NONE;
    for (const struct int_argument *row = scb_int_arguments;
         row < scb_int_arguments + scb_int_argument_count; row++) {
        uint64_t first, last;
        if (row->name != summary->index || row->index != tested->argument ||
            !(summary->read >> row->command_index & 1) ||
            !scb_spelled_value(summary->abi, row->name, row->command_index, row->first, &first) ||
            !scb_spelled_value(summary->abi, row->name, row->command_index, row->last, &last))
            continue;
        for (uint64_t command = first; command <= last; command++)
            calls = set_or(sets, calls, calls_with(sets, row->command_index, UINT64_MAX, command));
    }
    return calls;
}

/*
 * A program passes a narrow value with zeros above it, or if it is negative with ones. The fault is
 * a call that runs with anything else there, although it is stopped as a program would pass it.
 */
static int check_width(struct auditor *auditor, const struct tested_argument *tested)
{
    const struct summary *summary = tested->summary;
    const unsigned argument = tested->argument;
    struct sets *sets = &auditor->sets;
    unsigned bits = scb_declared_argument(summary->abi, (int)summary->index, argument).bits;
    /* What a multiplexer inherits is a finding of its own. */
    if (auditor->profile && summary->index == NAME_ipc && !auditor->book.pages[NAME_ipc].named)
        return 0;
    if (summary->index == NAME_ipc && argument == 0)
        bits = 16; /* the rest is a version, with which the same call is made */
    const bool by_command = bits == 64;
    const bdd scope = by_command ? calls_that_take_an_int(sets, tested) : BDD_ALL;
    bits = by_command ? 32 : bits;
    if (bits >= summary->abi->public.bits || scope == BDD_NONE)
        return 0;
    const uint64_t low = (UINT64_C(1) << bits) - 1;
    const uint64_t high = abi_width(summary->abi) & ~low;
    const uint64_t top = UINT64_C(1) << (summary->abi->public.bits - 1);

    const bdd running = set_and(sets, scope, scb_calls_of(auditor, summary, runs));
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

    const struct sample passing = scb_sample(auditor, summary, bypasses);
    struct sample stopped = passing;
    stopped.args[argument] = (passing.args[argument] & low) | extension;
    const bdd verdicts = scb_verdicts_at(auditor, summary->abi, summary->number);
    TRY(sets->bdds.error);
    stopped.verdict = scb_bdd_evaluate(&sets->bdds, verdicts, stopped.args);
    const bool is_range = starts_range(auditor, running, stopped, argument, low);
    const struct text remedy =
        wide_remedy(auditor, argument, low, passing.args[argument], is_range);
    const struct sample *ruled = runs(auditor->default_verdict) ? &stopped : &passing;
    return scb_add_finding(
        auditor,
        (struct finding){by_command ? CODE_IGNORED_BITS : CODE_WIDE_ARGUMENT, SCBPF_WARNING,
                         scb_place_of(auditor, summary, ruled->args), remedy.chars, NULL},
        "the kernel reads %u bits of argument %u of %s%s, and the filter compares more: "
        "%s, but %s",
        bits, argument, summary->name, by_command ? " for this command" : "",
        scb_sample_text(auditor, summary, &stopped).chars,
        scb_sample_text(auditor, summary, &passing).chars);
}

static struct text mask_remedy(const struct auditor *auditor, const struct masked_argument *row,
                               unsigned argument, uint64_t value)
{
    const uint64_t mask = denial_mask(row, value);
    struct text remedy = {0};
    if (runs(auditor->default_verdict))
        scb_append(
            &remedy,
            "compare only the bits that count: deny with %s, and likewise for any other value",
            scb_condition_text(argument, mask, value & mask).chars);
    else if (row->flags)
        scb_append(&remedy,
                   "in the rules that allow it, list the values of argument %u with SCMP_CMP_EQ",
                   argument);
    else
        scb_append(&remedy,
                   "in the rules that allow it, list the values of argument %u with "
                   "SCMP_CMP_MASKED_EQ and the mask %" PRIu64,
                   argument, mask);
    return remedy;
}

/* The calls that are stopped as an exception: with bits that no program sets, they would run. A
 * value that is only missing from a list of allowed ones is not among them. */
static bdd exceptions(struct sets *sets, const struct masked_argument *row, unsigned argument,
                      bdd running)
{
    const bdd usual = calls_with(sets, argument, row->unusual | ~(uint64_t)UINT32_MAX, 0);
    const bdd has_mask =
        row->mask ? BDD_ALL : set_not(sets, calls_with(sets, argument, row->flags, 0));
    const bdd runs_if_unusual = scb_calls_given(sets, running, argument, row->unusual, UINT64_MAX);
    return set_and(sets, set_and(sets, usual, has_mask),
                   set_and(sets, runs_if_unusual, set_not(sets, running)));
}

/* The fault is such a call that runs with one bit changed, and does the same. */
static int check_extra_bit(struct auditor *auditor, const struct tested_argument *tested,
                           const struct masked_argument *row, uint64_t bit, bool *found)
{
    const struct summary *summary = tested->summary;
    const unsigned argument = tested->argument;
    struct sets *sets = &auditor->sets;
    const bdd running = scb_calls_of(auditor, summary, runs);
    const bdd runs_if_changed = scb_bdd_choose(&sets->bdds, calls_with(sets, argument, bit, bit),
                                               scb_calls_given(sets, running, argument, bit, 0),
                                               scb_calls_given(sets, running, argument, bit, bit));
    /* A flag that counts can be added, but not taken away. */
    const bdd changeable = calls_with(sets, argument, bit & row->flags, 0);
    const bdd calls = set_and(sets, exceptions(sets, row, argument, running),
                              set_and(sets, runs_if_changed, changeable));
    const struct sample stopped = scb_sample(auditor, summary, calls);
    struct sample passing = stopped;
    passing.args[argument] ^= bit;
    passing = scb_sample_at(auditor, summary, passing);
    TRY(sets->bdds.error);
    *found = calls != BDD_NONE;
    if (!*found)
        return 0;
    const struct text remedy = mask_remedy(auditor, row, argument, stopped.args[argument]);
    const struct sample *ruled = runs(auditor->default_verdict) ? &stopped : &passing;
    return scb_add_finding(auditor,
                           (struct finding){CODE_IGNORED_BITS, SCBPF_WARNING,
                                            scb_place_of(auditor, summary, ruled->args),
                                            remedy.chars, NULL},
                           "%s, argument %u of %s: %s, but %s", row->reason, argument,
                           summary->name, scb_sample_text(auditor, summary, &stopped).chars,
                           scb_sample_text(auditor, summary, &passing).chars);
}

/* The remedy for a masked argument also closes the bits above its width. */
static int check_bits(struct auditor *auditor, void *data)
{
    const struct tested_argument *tested = data;
    const struct summary *summary = tested->summary;
    const struct masked_argument *row =
        scb_masked_argument(summary->abi, summary->index, tested->argument);
    bool found = false;
    for (size_t i = 0; row && i < COUNT_OF(row->extras) && row->extras[i][0] && !found; i++) {
        uint64_t bit;
        if (scb_spelled_value(summary->abi, summary->index, tested->argument, row->extras[i], &bit))
            TRY(check_extra_bit(auditor, tested, row, bit, &found));
    }
    return found ? 0 : check_width(auditor, tested);
}

int scb_check_ignored_bits(struct auditor *auditor)
{
    return scb_check_each_argument(auditor, check_bits);
}

/* x32 and n32 have 64-bit registers, and most of their calls are those of the 64-bit ABI. */
struct truncation {
    const struct summary *wide, *narrow; /* the syscall at hand, on the two ABIs */
    struct name_list names;
    struct place place;
    struct text example;
};

static bool reads_64_bits(const struct summary *narrow, unsigned argument)
{
    struct abi registers = *narrow->abi;
    registers.public.bits = 64;
    const struct declared_argument declared =
        scb_declared_argument(&registers, (int)narrow->index, argument);
    return declared.name && declared.bits == 64 &&
           !scb_masked_argument(narrow->abi, narrow->index, argument);
}

static int find_truncation(struct auditor *auditor, void *data)
{
    struct truncation *truncation = data;
    const struct summary *wide = truncation->wide;
    struct sets *sets = &auditor->sets;
    bdd calls = set_and(sets, scb_calls_of(auditor, wide, denies),
                        scb_calls_of(auditor, truncation->narrow, runs));
    bdd has_high_half = BDD_NONE;
    for (unsigned i = 0; i < ARG_COUNT; i++) {
        const bdd is_small = calls_with(sets, i, ~(uint64_t)UINT32_MAX, 0);
        if (reads_64_bits(truncation->narrow, i))
            has_high_half = set_or(sets, has_high_half, set_not(sets, is_small));
        else
            calls = set_and(sets, calls, is_small);
    }
    calls = set_and(sets, calls, has_high_half);
    const struct sample denied = scb_sample(auditor, wide, calls);
    const struct sample passing = scb_sample_at(auditor, truncation->narrow, denied);
    if (calls == BDD_NONE || sets->bdds.error)
        return 0;
    if (!truncation->names.count) {
        truncation->place = scb_place_of(auditor, wide, denied.args);
        scb_append(&truncation->example, "%s, but %s",
                   scb_sample_text(auditor, wide, &denied).chars,
                   scb_sample_text(auditor, truncation->narrow, &passing).chars);
    }
    scb_list_add(&truncation->names, wide->name);
    return 0;
}

static int check_truncation(struct auditor *auditor, const struct abi *wide,
                            const struct abi *narrow)
{
    enum { NAMES_SHOWN = 6 };
    if (wide->family != target_of(auditor)->family)
        return 0;
    struct truncation truncation = {0};
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++) {
        truncation.wide = scb_summary_of(auditor, wide, name);
        truncation.narrow = scb_summary_of(auditor, narrow, name);
        if (truncation.wide && truncation.wide->read && truncation.narrow)
            TRY(scb_run_step(auditor, truncation.wide, find_truncation, &truncation));
    }
    if (!truncation.names.count)
        return 0;
    struct text remedy = {0};
    scb_append(&remedy, "leave %s out of the architectures", narrow->public.name);
    return scb_add_finding(
        auditor,
        (struct finding){CODE_TRUNCATED_ARGUMENT, SCBPF_WARNING, truncation.place, remedy.chars,
                         &truncation.names},
        "a kernel that runs %s reads 64 bits of an argument of %s, and the filter compares 32: %s",
        narrow->public.name, scb_list_text(&truncation.names, NAMES_SHOWN).chars,
        truncation.example.chars);
}

int scb_check_truncated_arguments(struct auditor *auditor)
{
    TRY(check_truncation(auditor, &scb_abis[ABI_X86_64], &scb_abis[ABI_X32]));
    TRY(check_truncation(auditor, &scb_abis[ABI_MIPS64], &scb_abis[ABI_MIPS64N32]));
    return check_truncation(auditor, &scb_abis[ABI_MIPSEL64], &scb_abis[ABI_MIPSEL64N32]);
}
