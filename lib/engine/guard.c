#include "engine/guard.h"

#include "engine/libseccomp.h"

/* Over all of a policy's ABIs. docs/internals/architecture.md gives the reason for each cap. */
enum { MOST_CONDITIONS = 2048, MOST_WIDE_RULES = 64 };

/* For one syscall, by the number of conditions in its longest rule. */
static const size_t most_32_bit_rules[ARG_COUNT + 1] = {1, MOST_CONDITIONS, 512, 128, 32, 16, 16};
static const size_t most_wide_rules[ARG_COUNT + 1] = {0, MOST_WIDE_RULES, 32, 8, 2, 1, 1};

struct counts {
    size_t conditions, wide_rules;
    uint32_t longest_rule;
};

/* libseccomp can loop for ever on any other shape than these: one rule, only rules with one
 * condition, or only EQ conditions. A multiplexer's test of the call's number is an EQ to it. */
static bool is_safe_shape(struct rule_list list)
{
    bool only_single = true;
    bool only_equal = true;
    for (size_t j = 0; j < list.count; j++) {
        const struct rule *rule = &list.rules[j];
        only_single &= rule->count == 1;
        for (uint32_t i = 0; i < rule->count; i++)
            only_equal &= rule->conditions[i].op == OP_EQ || rule->conditions[i].inherited;
    }
    return list.count == 1 || only_single || only_equal;
}

/* On a 64-bit ABI, libseccomp is quick with equalities that share their test of the upper half. */
static bool is_wide(const struct rule *rule)
{
    for (size_t i = 0; i < rule->count; i++) {
        const struct condition *at = &rule->conditions[i];
        const uint64_t upper = at->value >> 32;
        const bool plain_mask = (upper == 0 || upper == UINT32_MAX) && at->expected >> 32 == 0;
        const bool shared = at->op == OP_MASKED_EQ ? plain_mask : at->op == OP_EQ && upper == 0;
        if (!shared)
            return true;
    }
    return false;
}

static struct counts count_rules(struct rule_list list, bool is_64_bit)
{
    struct counts counts = {0};
    for (size_t i = 0; i < list.count; i++) {
        const struct rule *rule = &list.rules[i];
        counts.conditions += rule->count;
        counts.wide_rules += is_64_bit && is_wide(rule);
        if (rule->count > counts.longest_rule)
            counts.longest_rule = rule->count;
    }
    return counts;
}

static bool within(size_t count, size_t cap, const char *what, struct text *reason)
{
    if (count > cap)
        scb_append(reason, "it may take too long over more than %zu %s", cap, what);
    return count <= cap;
}

/* Adds the syscall's counts to `total`. A reason ends where the syscall's name goes. */
static bool admit_syscall(struct rule_list list, bool is_64_bit, struct counts *total,
                          struct text *reason)
{
    if (!is_safe_shape(list)) {
        scb_append(reason, "it may hang on the rules for");
        return false;
    }
    const struct counts own = count_rules(list, is_64_bit);
    total->conditions += own.conditions;
    total->wide_rules += own.wide_rules;
    if (!within(total->conditions, MOST_CONDITIONS, "conditions, counting", reason) ||
        !within(total->wide_rules, MOST_WIDE_RULES, "wide rules, counting", reason))
        return false;
    if (is_64_bit)
        return within(own.wide_rules, most_wide_rules[own.longest_rule], "wide rules for", reason);
    return within(list.count, most_32_bit_rules[own.longest_rule], "rules for", reason);
}

bool scb_safe_for_libseccomp(const struct policy *policy, struct text *reason)
{
    struct counts total = {0};
    for (size_t i = 0; i < policy->abi_count; i++) {
        const struct abi *abi = policy->abis[i].abi;
        for (uint32_t slot = 0; slot < policy->abis[i].table.count; slot++) {
            const struct rule_list list = scb_rules_of(&policy->abis[i], slot);
            if (!list.count || !scb_libseccomp_knows(abi, slot) ||
                admit_syscall(list, abi->public.bits == 64, &total, reason))
                continue;
            scb_append(reason, " %s on %s", name_of_slot(abi, slot), abi->public.name);
            return false;
        }
    }
    return true;
}
