/*
 * In full, the stages are these, where R and K try rules on the registers and as the kernel reads:
 *
 *   for each kind of action that is stricter than the default's: R, K
 *   R for the default's own kind
 *   a gate: the call gets the default unless a more lenient rule matches on the registers
 *   K for the default's own kind
 *   the same gate for the other reading
 *   for each more lenient kind: R, K
 *
 * Most of them go, because a rule that matches in one reading mostly matches in the other too.
 */
#include "graph/stages.h"

#include "names/verdict.h"

/* Consecutive rules, and what is true of them all. */
struct range {
    uint32_t first, end;
    bool gains; /* a call that matches one on the registers matches it as read too */
    bool loses; /* the reverse */
    bool has_one_verdict;
};

struct planner {
    struct plan *plan;
    struct rule_list list;
    struct callee callee;
};

static void note_condition(struct range *range, const struct condition *condition,
                           struct callee callee)
{
    if (scb_reads_alike(condition, callee))
        return;
    const struct condition twin = scb_condition_narrow(*condition, callee);
    const uint64_t unread = abi_width(callee.abi) & ~compared_bits(&twin);
    const uint8_t op = condition->op;
    bool gains;
    if (!scb_value_fits(condition, compared_bits(&twin), callee.abi))
        gains = twin.op == OP_LE; /* every call meets it, or none */
    else if (op == OP_EQ || op == OP_MASKED_EQ || op == OP_NE)
        gains = op != OP_NE;
    else /* The unread bits of the bound are all zeros or all ones. */
        gains = (op == OP_LT || op == OP_LE) == !(condition->value & unread);
    range->gains &= gains;
    range->loses &= !gains;
}

/* The rules from `first` on whose actions are at most this lenient. */
static struct range range_from(const struct planner *planner, uint32_t first, uint32_t most)
{
    const struct rule *rules = planner->list.rules;
    struct range range = {first, first, true, true, true};
    for (; range.end < planner->list.count && leniency(rules[range.end].verdict) <= most;
         range.end++) {
        const struct rule *rule = &rules[range.end];
        range.has_one_verdict &= rule->verdict == rules[first].verdict;
        for (uint32_t i = 0; i < rule->count; i++)
            note_condition(&range, &rule->conditions[i], planner->callee);
    }
    return range;
}

static struct range kind_at(const struct planner *planner, uint32_t first)
{
    return range_from(planner, first, leniency(planner->list.rules[first].verdict));
}

static void add(struct plan *plan, enum stage_kind kind, struct range range, enum reading reading)
{
    if (range.first == range.end)
        return;
    struct stage *last = plan->count ? &plan->stages[plan->count - 1] : NULL;
    if (last && kind == STAGE_DECIDE && last->kind == kind && last->reading == reading &&
        last->end == range.first)
        last->end = range.end;
    else
        plan->stages[plan->count++] = (struct stage){kind, reading, range.first, range.end, NULL};
}

static void add_both(struct plan *plan, struct range kind)
{
    add(plan, STAGE_DECIDE, kind, READING_REGISTERS);
    if (!kind.loses)
        add(plan, STAGE_REPEAT, kind, READING_NARROW);
}

static void add_strict(struct plan *plan, struct range kind)
{
    if (!kind.loses && kind.gains && kind.has_one_verdict)
        add(plan, STAGE_DECIDE, kind, READING_NARROW);
    else
        add_both(plan, kind);
}

/* Whether the second reading can find a rule among these that is stricter than the first's. */
static bool may_tighten(const struct planner *planner, uint32_t first)
{
    const uint32_t most_lenient = leniency(planner->list.rules[planner->list.count - 1].verdict);
    return !range_from(planner, first, most_lenient - 1).loses;
}

static void add_lenient(const struct planner *planner, struct range usual, struct range lenient)
{
    struct plan *plan = planner->plan;
    if (usual.loses && !may_tighten(planner, lenient.first)) {
        const bool second_suffices = !lenient.gains && lenient.loses && lenient.has_one_verdict;
        if (!lenient.gains && !second_suffices)
            add(plan, STAGE_GATE, lenient, READING_NARROW);
        add(plan, STAGE_DECIDE, lenient, second_suffices ? READING_NARROW : READING_REGISTERS);
        return;
    }
    add(plan, STAGE_GATE, lenient, READING_REGISTERS);
    if (!usual.loses)
        add(plan, STAGE_REPEAT, usual, READING_NARROW);
    if (!lenient.gains)
        add(plan, STAGE_GATE, lenient, READING_NARROW);
    struct range kind = kind_at(planner, lenient.first);
    for (; kind.end < lenient.end; kind = kind_at(planner, kind.end))
        add_both(plan, kind);
    add(plan, kind.has_one_verdict ? STAGE_RETURN : STAGE_DECIDE, kind, READING_REGISTERS);
}

void scb_plan_stages(struct plan *plan, struct rule_list list, struct callee callee,
                     uint32_t otherwise)
{
    const struct planner planner = {plan, list, callee};
    plan->count = 0;
    uint32_t done = 0;
    while (done < list.count && leniency(list.rules[done].verdict) < leniency(otherwise)) {
        const struct range kind = kind_at(&planner, done);
        add_strict(plan, kind);
        done = kind.end;
    }
    const struct range usual = range_from(&planner, done, leniency(otherwise));
    add(plan, STAGE_DECIDE, usual, READING_REGISTERS);
    if (usual.end < list.count)
        add_lenient(&planner, usual, range_from(&planner, usual.end, UINT32_MAX));
}
