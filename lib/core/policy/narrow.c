#include "policy/narrow.h"

#include <errno.h>

#include "names/arguments.h"
#include "names/verdict.h"

bool scb_value_fits(const struct condition *condition, uint64_t read, const struct abi *abi)
{
    const uint64_t value = condition->op == OP_MASKED_EQ ? condition->expected : condition->value;
    const uint64_t sign_and_above = ~(read >> 1);
    const uint64_t high = value & sign_and_above;
    return value <= read || high == sign_and_above || high == (sign_and_above & abi_width(abi));
}

struct condition scb_condition_narrow(struct condition condition, struct callee callee)
{
    condition.bits =
        (uint8_t)scb_declared_argument(callee.abi, (int)callee.name, condition.index).bits;
    const uint64_t read = compared_bits(&condition);
    if (scb_value_fits(&condition, read, callee.abi)) {
        condition.value &= read;
        condition.expected &= read;
        return condition;
    }
    /* The value stays whole, so it is above every argument: all calls pass, or none. */
    const bool passes = condition.op == OP_NE || condition.op == OP_LT || condition.op == OP_LE;
    return (struct condition){.index = condition.index,
                              .op = passes ? OP_LE : OP_GT,
                              .value = read,
                              .bits = condition.bits};
}

bool scb_reads_alike(const struct condition *condition, struct callee callee)
{
    const struct condition twin = scb_condition_narrow(*condition, callee);
    const uint64_t read = compared_bits(&twin);
    const uint64_t tested = condition->op == OP_MASKED_EQ ? condition->value : UINT64_MAX;
    return !(tested & abi_width(callee.abi) & ~read) && scb_value_fits(condition, read, callee.abi);
}

int scb_rule_narrow(struct rule *rule, const struct abi *abi, uint32_t name, struct arena *arena)
{
    if (!rule->count)
        return 0;
    struct condition *conditions = NEW(arena, struct condition, rule->count);
    if (!conditions)
        return -ENOMEM;
    for (uint32_t i = 0; i < rule->count; i++)
        conditions[i] = scb_condition_narrow(rule->conditions[i], (struct callee){abi, name});
    rule->conditions = conditions;
    return 0;
}

int scb_list_narrow(struct rule_list *list, struct callee callee, struct arena *arena)
{
    struct rule *rules = scb_copy(arena, list->rules, list->count * sizeof *rules);
    if (!rules)
        return -ENOMEM;
    for (size_t i = 0; i < list->count; i++)
        TRY(scb_rule_narrow(&rules[i], callee.abi, callee.name, arena));
    list->rules = rules;
    return 0;
}

int scb_list_drop_alike(struct rule_list *list, struct callee callee,
                        bool (*reads_alike)(const struct condition *condition,
                                            struct callee callee),
                        struct arena *arena)
{
    VECTOR(struct rule) kept = {0};
    for (const struct rule *rule = list->rules; rule < list->rules + list->count; rule++) {
        bool alike = true;
        for (uint32_t i = 0; i < rule->count; i++)
            alike &= reads_alike(&rule->conditions[i], callee);
        if (!alike)
            TRY(PUSH(arena, &kept, *rule));
    }
    *list = (struct rule_list){kept.items, kept.count};
    return 0;
}

static bool matches_as_read(struct rule rule, struct callee callee, const uint64_t *args)
{
    struct condition conditions[ARG_COUNT];
    for (uint32_t i = 0; i < rule.count; i++)
        conditions[i] = scb_condition_narrow(rule.conditions[i], callee);
    rule.conditions = conditions;
    return scb_rule_matches(&rule, args, abi_width(callee.abi));
}

struct judgement scb_judge(struct rule_list list, struct callee callee, uint32_t otherwise,
                           const uint64_t args[ARG_COUNT])
{
    const struct rule *first = NULL;
    const struct rule *second = NULL;
    for (size_t i = 0; i < list.count; i++) {
        if (!first && scb_rule_matches(&list.rules[i], args, abi_width(callee.abi)))
            first = &list.rules[i];
        if (!second && matches_as_read(list.rules[i], callee, args))
            second = &list.rules[i];
    }
    return (struct judgement){first, second,
                              leniency(second ? second->verdict : otherwise) <
                                  leniency(first ? first->verdict : otherwise)};
}
