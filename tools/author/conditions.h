/* Sets of calls, spelled as rules. A rule has one condition for each argument, so not every set has
 * a spelling: what has none is left out, and the caller's exact check shows that. */
#pragma once

#include "cli/memory.h"
#include "policy/rule.h"

typedef VECTOR(struct condition) condition_vector;
typedef VECTOR(struct rule) rule_vector;

/* Each of these appends conditions of which no value meets two. */

/* For the values that do not meet this one. */
void add_negation(condition_vector *out, struct condition condition, struct arena *arena);

/* For the values whose low bits, those of `mask`, lie between `low` and `high`. */
void add_masked_range(condition_vector *out, uint8_t index, uint64_t mask, uint64_t low,
                      uint64_t high, struct arena *arena);

/* Each of these appends rules like `rule`, of which no call matches two. */

/* For its calls that meet the condition. */
void add_restricted(rule_vector *out, const struct rule *rule, struct condition condition,
                    struct arena *arena);

/* For its calls that do not match the other rule. That one may test an argument twice. */
void add_difference(rule_vector *out, const struct rule *rule, const struct rule *other,
                    struct arena *arena);

static inline struct rule_list list_of(rule_vector rules)
{
    return (struct rule_list){rules.items, rules.count};
}

static inline struct condition masked(uint8_t index, uint64_t mask, uint64_t value)
{
    if (mask == UINT64_MAX)
        return (struct condition){.index = index, .op = OP_EQ, .value = value};
    return (struct condition){
        .index = index, .op = OP_MASKED_EQ, .value = mask, .expected = value & mask};
}
