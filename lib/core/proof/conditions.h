/* What rules say, as diagrams. Written apart from lib/graph, so that each checks the other. */
#pragma once

#include "policy/narrow.h"
#include "proof/bdd.h"

bool scb_condition_holds(const struct condition *condition, const struct abi *abi, uint64_t arg);

/* Whether the planner takes the condition to read alike, and both readings are the very same test.
 */
bool scb_is_proved_alike(const struct condition *condition, struct callee callee);

/* The calls that meet a condition, or all of a rule's. */
bdd scb_condition_calls(struct bdds *bdds, const struct condition *condition,
                        const struct abi *abi);
bdd scb_rule_calls(struct bdds *bdds, const struct rule *rule, const struct abi *abi);

/* The verdict of the first rule that matches, or `otherwise`. Each rule's first `assumed`
 * conditions count as met. */
bdd scb_rules_verdicts(struct bdds *bdds, struct rule_list list, uint32_t assumed,
                       const struct abi *abi, bdd otherwise);

/* Adds to the weights that scb_bdds_order() takes. */
void scb_weigh_operands(struct rule_list list, size_t weights[OPERAND_COUNT]);

static inline bool same_condition(const struct condition *a, const struct condition *b)
{
    return a->index == b->index && a->op == b->op && a->value == b->value &&
           a->expected == b->expected && a->bits == b->bits;
}
