#include "proof/readings.h"

#include "names/verdict.h"
#include "proof/conditions.h"

/* Either reading of a condition depends only on how an argument's read bits, and the others,
 * compare with the same bits of the value. Zeros, ones and those bits give every case. */
static void compare_readings(struct run_of_rules *run, const struct condition *condition,
                             struct callee callee)
{
    if (scb_is_proved_alike(condition, callee))
        return;
    const struct condition twin = scb_condition_narrow(*condition, callee);
    const uint64_t read = compared_bits(&twin);
    const uint64_t parts[] = {
        0, UINT64_MAX, condition->op == OP_MASKED_EQ ? condition->expected : condition->value};
    for (size_t high = 0; high < COUNT_OF(parts); high++) {
        for (size_t low = 0; low < COUNT_OF(parts); low++) {
            const uint64_t arg = (parts[high] & ~read) | (parts[low] & read);
            const bool on_registers = scb_condition_holds(condition, callee.abi, arg);
            if (on_registers != scb_condition_holds(&twin, callee.abi, arg))
                run->carries_over[on_registers ? READING_REGISTERS : READING_NARROW] = false;
        }
    }
}

void scb_outcomes_of(struct outcomes *outcomes, struct rule_list list, struct callee callee,
                     uint32_t otherwise)
{
    const uint32_t count = (uint32_t)list.count;
    outcomes->list = list;
    outcomes->count = 0;
    size_t runs = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        if (runs == ACTION_KINDS)
            return;
        struct run_of_rules run = {first, 0, list.rules[first].verdict, true, {true, true}};
        for (; end < count && action_of(list.rules[end].verdict) == action_of(run.verdict); end++) {
            run.has_one_verdict &= list.rules[end].verdict == run.verdict;
            for (uint32_t i = 0; i < list.rules[end].count; i++)
                compare_readings(&run, &list.rules[end].conditions[i], callee);
        }
        run.end = end;
        outcomes->runs[runs++] = run;
    }
    outcomes->runs[runs] = (struct run_of_rules){count, count + 1, otherwise, true, {true, true}};
    outcomes->count = runs + 1;
}

/* Equal results are equal verdicts. One that is no verdict stands for that of a run's first match
 * in one reading. */
#define UNKNOWN UINT64_MAX

static uint64_t result_of(const struct run_of_rules *run, enum reading reading)
{
    if (run->has_one_verdict)
        return run->verdict;
    const bool readings_agree = run->carries_over[0] && run->carries_over[1];
    return (uint64_t)run->end << 32 | (readings_agree ? 0 : reading);
}

/* What the stages give a call whose first matches lie in these runs. */
static uint64_t follow(const struct outcomes *outcomes, const struct stage *stages, size_t count,
                       const struct run_of_rules *const matches[2])
{
    const uint32_t otherwise = outcomes->runs[outcomes->count - 1].verdict;
    for (const struct stage *stage = stages; stage < stages + count; stage++) {
        if (stage->kind == STAGE_RETURN)
            return outcomes->list.rules[stage->first].verdict;
        const struct run_of_rules *run = matches[stage->reading];
        const bool misses = stage->end <= run->first;
        if (!misses && (run->first < stage->first || run->end > stage->end))
            return UNKNOWN;
        if (misses && stage->kind == STAGE_GATE)
            return otherwise;
        if (!misses && stage->kind != STAGE_GATE)
            return result_of(run, stage->reading);
    }
    return otherwise;
}

bool scb_stages_hold(const struct outcomes *outcomes, const struct stage *stages, size_t count)
{
    const struct run_of_rules *runs = outcomes->runs;
    for (const struct run_of_rules *first = runs; first < runs + outcomes->count; first++) {
        for (const struct run_of_rules *second = runs; second < runs + outcomes->count; second++) {
            if ((first < second && first->carries_over[READING_REGISTERS]) ||
                (second < first && second->carries_over[READING_NARROW]))
                continue; /* no call has this pair */
            const uint64_t wanted = leniency(second->verdict) < leniency(first->verdict)
                                        ? result_of(second, READING_NARROW)
                                        : result_of(first, READING_REGISTERS);
            const struct run_of_rules *const matches[] = {first, second};
            if (follow(outcomes, stages, count, matches) != wanted)
                return false;
        }
    }
    return outcomes->count != 0;
}
