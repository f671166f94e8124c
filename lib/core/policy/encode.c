/* The policy as bytes, for the key. docs/internals/store-format.md gives the layout. */
#include "policy/policy.h"

static void put_verdicts(const struct abi_policy *part, struct writer *writer)
{
    scb_put_number(writer, part->table.count);
    /* Runs mostly alternate between two verdicts, so this makes most of them one byte. */
    uint32_t last = 0;
    uint32_t before_last = 0;
    for (uint32_t first = 0, end = 0; first < part->table.count; first = end) {
        const uint32_t verdict = part->verdicts[first];
        while (end < part->table.count && part->verdicts[end] == verdict)
            end++;
        scb_put_number(writer, end - first);
        scb_put_number(writer, verdict ^ before_last);
        before_last = last;
        last = verdict;
    }
}

static unsigned operator_of(const struct condition *condition)
{
    return condition->op + (unsigned)condition->inherited + 8U * condition->bits;
}

static void put_rule(const struct rule *rule, struct writer *writer)
{
    scb_put_number(writer, rule->syscall);
    scb_put_number(writer, rule->verdict);
    scb_put_number(writer, rule->count);
    for (uint32_t i = 0; i < rule->count; i++) {
        scb_put_number(writer, rule->conditions[i].index);
        scb_put_number(writer, operator_of(&rule->conditions[i]));
        scb_put_number(writer, rule->conditions[i].value);
        scb_put_number(writer, rule->conditions[i].expected);
    }
}

void scb_policy_encode(const struct policy *policy, struct writer *writer)
{
    scb_put_number(writer, policy->default_verdict);
    scb_put_number(writer, policy->abi_count);
    for (const struct abi_policy *part = policy->abis; part < policy->abis + policy->abi_count;
         part++) {
        scb_put_text(writer, part->abi->public.name);
        scb_put_number(writer, part->enosys_after);
        put_verdicts(part, writer);
        scb_put_number(writer, part->rules.count);
        for (size_t i = 0; i < part->rules.count; i++)
            put_rule(&part->rules.items[i], writer);
    }
}
