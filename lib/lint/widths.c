#include "lint/widths.h"

#include "base/limits.h"
#include "names/verdict.h"

/* An argument that meets a condition on the registers, if any does. */
static uint64_t example_of(const struct condition *condition)
{
    if (condition->op == OP_MASKED_EQ)
        return condition->expected;
    return condition->value + (condition->op == OP_GT || condition->op == OP_NE) -
           (condition->op == OP_LT);
}

/* One condition whose value no argument has, as the kernel reads it. */
struct suspect {
    struct rule_list list;
    struct callee callee;
    const struct rule *rule;
    struct condition twin;
    const struct path *path;
};

/* 1 after a warning, which it gives if the rule is why the second reading decides the call. */
static int try_call(struct width_check *check, const struct suspect *suspect, const uint64_t *args)
{
    check->work += suspect->list.count;
    if (check->work > LIMIT_LINT_WORK)
        return -E2BIG;
    const struct abi *abi = suspect->callee.abi;
    const uint32_t otherwise = check->profile->default_verdict;
    const struct judgement found = scb_judge(suspect->list, suspect->callee, otherwise, args);
    const bool meets_all = suspect->twin.op != OP_GT;
    const struct rule *cause = meets_all ? found.as_read : found.on_registers;
    if (!found.second_decides || !cause || cause->entry != suspect->rule->entry)
        return 0;
    const char *name = scb_table_name(suspect->callee.name);
    TRY(scb_report(
        check->report, CODE_VALUE_TOO_WIDE, suspect->path,
        "the kernel reads %d bits of argument %d of %s, and on those %s call meets this rule's "
        "condition: %s gets %s, not %s",
        suspect->twin.bits, suspect->twin.index, name, meets_all ? "every" : "no",
        scb_call_text(name, args).chars,
        scb_verdict_text(abi, found.as_read ? found.as_read->verdict : otherwise).chars,
        scb_verdict_text(abi, found.on_registers ? found.on_registers->verdict : otherwise).chars));
    return 1;
}

/* Tries negative numbers, and a value that the rule asks for. */
static int try_calls(struct width_check *check, const struct suspect *suspect)
{
    const struct rule *rule = suspect->rule;
    uint64_t args[ARG_COUNT] = {0};
    for (uint32_t i = 0; i < rule->count; i++)
        args[rule->conditions[i].index] = example_of(&rule->conditions[i]);
    uint64_t *arg = &args[suspect->twin.index];
    const uint64_t values[] = {UINT64_MAX, ~(compared_bits(&suspect->twin) >> 1), *arg};
    int warned = 0;
    for (size_t i = 0; !warned && i < COUNT_OF(values); i++) {
        *arg = values[i] & abi_width(suspect->callee.abi);
        warned = try_call(check, suspect, args);
    }
    return warned;
}

/* Whether the condition holds for every argument that the kernel reads, or for none, but not so
 * for the registers. */
static bool is_too_wide(const struct condition *condition, const struct condition *twin,
                        const struct abi *abi)
{
    const uint64_t read = compared_bits(twin);
    if (twin->bits == abi->public.bits)
        return false; /* that is value-truncated */
    if (condition->op == OP_MASKED_EQ && !twin->value)
        return condition->value != 0;
    return !scb_value_fits(condition, read, abi) ||
           ((condition->op == OP_LE || condition->op == OP_GT) && condition->value == read);
}

int scb_check_widths(struct width_check *check, struct rule_list list, struct callee callee,
                     uint32_t entry, const struct path *path)
{
    int warned = 0;
    for (uint32_t i = 0; !warned && i < alternatives(&check->profile->entries[entry]); i++) {
        const struct rule rule = rule_of_entry(check->profile, entry, i);
        for (uint32_t j = 0; !warned && j < rule.count; j++) {
            const struct condition twin = scb_condition_narrow(rule.conditions[j], callee);
            if (is_too_wide(&rule.conditions[j], &twin, callee.abi))
                warned = try_calls(check, &(struct suspect){list, callee, &rule, twin, path});
        }
    }
    return warned < 0 ? warned : 0;
}
