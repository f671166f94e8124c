/* sibling-call by argument: one request, protocol or the like is denied, and another does the same.
 */
#include <inttypes.h>

#include "audit/auditor.h"
#include "audit/sibling_table.h"

/* A pattern on one ABI. */
struct side {
    const struct pattern *pattern;
    const struct summary *summary;
    uint64_t values[TEST_LIMIT];
    size_t count; /* of its tests */
};

struct comparison {
    const struct value_group *group;
    const struct abi *abi;

    /* The first pair that was found. */
    struct side denied, allowed;
    struct sample denied_call, allowed_call;

    struct name_list labels;
    struct prose remedy;
    bool has_masks;
};

/* False if the ABI lacks the syscall or a value. */
static bool find_side(const struct auditor *auditor, const struct abi *abi,
                      const struct pattern *pattern, struct side *side)
{
    *side =
        (struct side){.pattern = pattern, .summary = scb_summary_of(auditor, abi, pattern->name)};
    for (; side->count < TEST_LIMIT && pattern->tests[side->count].mask; side->count++) {
        const struct value_test *test = &pattern->tests[side->count];
        if (!scb_spelled_value(abi, pattern->name, test->index, test->value,
                               &side->values[side->count]))
            return false;
    }
    return side->summary != NULL;
}

/* Without stray bits: what only those let through is a finding of its own. */
static bdd calls_like(struct sets *sets, const struct side *side)
{
    bdd calls = BDD_ALL;
    for (size_t i = 0; i < side->count; i++) {
        const struct value_test *test = &side->pattern->tests[i];
        bdd passing = calls_with(sets, test->index, UINT64_MAX, side->values[i]);
        if (test->differs)
            passing = set_and(sets, set_not(sets, passing),
                              calls_with(sets, test->index, ~(test->mask & UINT32_MAX), 0));
        calls = set_and(sets, calls, passing);
    }
    return calls;
}

/* The calls that the author picked out for denial. One that is only missing from a list of allowed
 * values is not: there, a value that means nothing is stopped too. */
static bdd chosen_denials(struct auditor *auditor, const struct side *side)
{
    enum { MEANINGLESS = 0x7f0f };
    struct sets *sets = &auditor->sets;
    if (!scb_singled_out(auditor, side->summary))
        return BDD_NONE;
    if (!side->count)
        return always_denied(side->summary) ? BDD_ALL : BDD_NONE;
    const struct value_test *key = &side->pattern->tests[0];
    const bdd others_run = scb_calls_given(sets, scb_calls_of(auditor, side->summary, runs),
                                           key->index, UINT64_MAX, MEANINGLESS & key->mask);
    const bdd denied = scb_calls_of(auditor, side->summary, denies);
    return set_and(sets, calls_like(sets, side), set_and(sets, denied, others_run));
}

static void write_tests(struct comparison *comparison, const struct side *side, bool in_deny_list)
{
    for (size_t i = 0; i < side->count; i++) {
        const struct value_test *test = &side->pattern->tests[i];
        scb_add_words(&comparison->remedy, " %s arg%u", i ? "and" : "where", test->index);
        if (in_deny_list && !test->differs) {
            scb_add_words(&comparison->remedy, " & %" PRIu64, test->mask);
            comparison->has_masks = true;
        }
        scb_add_words(&comparison->remedy, " %s %" PRIu64,
                      test->differs && in_deny_list ? "!=" : "==", side->values[i]);
    }
}

/* An allow-list gets no rule that denies: libseccomp can lose one that overlaps a rule that allows.
 */
static void add_remedy(struct comparison *comparison, const struct side *side, bool in_deny_list)
{
    struct prose *remedy = &comparison->remedy;
    const char *name = side->summary->name;
    if (in_deny_list)
        scb_add_clause(remedy, "deny %s", name);
    else if (!side->count)
        scb_add_clause(remedy, "take %s out of the rules that allow it", name);
    else if (side->pattern->tests[0].differs)
        scb_add_clause(remedy, "allow %s only", name);
    else if (is_empty(remedy))
        scb_add_words(remedy, "allow %s only for values listed with SCMP_CMP_EQ, and not", name);
    else
        scb_add_words(remedy, ", nor");
    write_tests(comparison, side, in_deny_list);
}

static void compare(struct auditor *auditor, struct comparison *comparison,
                    const struct side *denied, bdd denials, const struct side *allowed)
{
    struct sets *sets = &auditor->sets;
    const bdd running = scb_calls_of(auditor, allowed->summary, runs);
    const bool is_same_syscall = allowed->summary == denied->summary;
    /* Within one syscall, the arguments that the patterns leave open stay as they are. */
    bdd open = is_same_syscall ? running : set_and(sets, running, calls_like(sets, allowed));
    for (size_t i = 0; is_same_syscall && i < allowed->count; i++)
        open = scb_calls_given(sets, open, allowed->pattern->tests[i].index, UINT64_MAX,
                               allowed->values[i]);
    if (is_same_syscall)
        open = denials = set_and(sets, open, denials);
    if (open == BDD_NONE || sets->bdds.error)
        return;
    if (!comparison->labels.count) {
        comparison->denied = *denied;
        comparison->allowed = *allowed;
        comparison->denied_call = scb_sample(auditor, denied->summary, denials);
        struct sample call = scb_sample(auditor, allowed->summary, open);
        for (size_t i = 0; is_same_syscall && i < allowed->count; i++)
            call.args[allowed->pattern->tests[i].index] = allowed->values[i];
        comparison->allowed_call = scb_sample_at(auditor, allowed->summary, call);
    }
    scb_list_add(&comparison->labels, allowed->pattern->label);
    comparison->labels.syscalls[allowed->summary->index] = true;
    add_remedy(comparison, allowed, runs(auditor->default_verdict));
}

static int check_group(struct auditor *auditor, void *data)
{
    struct comparison *comparison = data;
    const struct pattern *first = comparison->group->patterns;
    const struct pattern *end = first + PATTERN_LIMIT;
    for (const struct pattern *source = first; source < end && source->role; source++) {
        struct side denied;
        if (!(source->role & AS_DENIED) || !find_side(auditor, comparison->abi, source, &denied))
            continue;
        const bdd denials = chosen_denials(auditor, &denied);
        for (const struct pattern *other = first; denials != BDD_NONE && other < end; other++) {
            struct side allowed;
            if (other->role & AS_ALLOWED && !scb_listed(&comparison->labels, other->label) &&
                find_side(auditor, comparison->abi, other, &allowed))
                compare(auditor, comparison, &denied, denials, &allowed);
        }
    }
    TRY(auditor->sets.bdds.error);
    if (!comparison->labels.count)
        return 0;
    if (comparison->has_masks)
        scb_add_clause(&comparison->remedy, "& stands for SCMP_CMP_MASKED_EQ");
    const struct summary *denied = comparison->denied.summary;
    const struct text call = scb_sample_call(auditor, denied, &comparison->denied_call);
    return scb_add_finding(
        auditor,
        (struct finding){CODE_SIBLING_CALL, SCBPF_WARNING,
                         scb_place_of(auditor, denied, comparison->denied_call.args),
                         comparison->remedy.chars, &comparison->labels},
        "%s is denied, but %s can %s: %s", denied->may_run ? call.chars : denied->name,
        scb_list_text(&comparison->labels, LIST_LIMIT).chars, comparison->group->effect,
        scb_sample_text(auditor, comparison->allowed.summary, &comparison->allowed_call).chars);
}

int scb_check_sibling_values(struct auditor *auditor)
{
    for (const struct value_group *group = scb_value_groups;
         group < scb_value_groups + scb_value_group_count; group++) {
        struct comparison comparison = {.group = group, .remedy = new_prose(auditor)};
        for (size_t i = 0; i < auditor->abi_count && !comparison.labels.count; i++) {
            comparison.abi = auditor->abis[i].abi;
            const struct summary *about =
                scb_summary_of(auditor, comparison.abi, group->patterns[0].name);
            if (about && about->may_be_denied)
                TRY(scb_run_step(auditor, about, check_group, &comparison));
        }
    }
    return 0;
}
