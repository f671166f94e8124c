/* Lowers the rules of each syscall. */
#include "graph/lower.h"

#include <errno.h>

/* `at` may hold tests that must come before a masked one; the other two are then leaves. */
static node_id test_word(struct graph *graph, unsigned word, uint32_t mask, uint32_t value,
                         node_id below, node_id at, node_id above)
{
    if (mask == UINT32_MAX)
        return scb_graph_compare(graph, word, mask, value, below, at, above);
    const node_id hole = scb_graph_leaf(graph, HOLE_PASS);
    return scb_graph_fill(graph, scb_graph_compare(graph, word, mask, value, below, hole, above),
                          hole, at);
}

static node_id lower_condition(struct graph *graph, const struct condition *condition,
                               const struct abi *abi, node_id pass, node_id fail)
{
    const uint8_t op = condition->op;
    const uint64_t mask = op == OP_MASKED_EQ ? condition->value : UINT64_MAX;
    const uint64_t value = op == OP_MASKED_EQ ? condition->expected : condition->value;
    const node_id below = op == OP_NE || op == OP_LT || op == OP_LE ? pass : fail;
    const node_id above = op == OP_NE || op == OP_GT || op == OP_GE ? pass : fail;
    const node_id at = op == OP_NE || op == OP_LT || op == OP_GT ? fail : pass;
    const node_id low = test_word(graph, LOW_WORD(condition->index), (uint32_t)mask,
                                  (uint32_t)value, below, at, above);
    if (abi->public.bits == 32)
        return low;
    return test_word(graph, HIGH_WORD(condition->index), (uint32_t)(mask >> 32),
                     (uint32_t)(value >> 32), below, low, above);
}

/* Calls that match no rule end in `miss`. Merging halves keeps long lists from going quadratic. */
static node_id lower_rules(struct graph *graph, const struct rule *rules, size_t count,
                           const struct abi *abi, node_id miss)
{
    if (count > 1) {
        const node_id first = lower_rules(graph, rules, count / 2, abi, miss);
        const node_id rest = lower_rules(graph, rules + count / 2, count - count / 2, abi, miss);
        return scb_graph_fill(graph, first, miss, rest);
    }
    node_id node = scb_graph_leaf(graph, rules->verdict);
    for (uint32_t i = rules->count; i-- > 0;)
        node = lower_condition(graph, &rules->conditions[i], abi, node, miss);
    return node;
}

static int lower_part(struct graph *graph, const struct abi_policy *part, node_id *bodies,
                      const char **culprit)
{
    for (uint32_t slot = 0; slot < part->table.count; slot++)
        bodies[slot] = slot && part->verdicts[slot] == part->verdicts[slot - 1]
                           ? bodies[slot - 1]
                           : scb_graph_leaf(graph, part->verdicts[slot]);
    for (size_t i = 0; i < part->rule_count && !graph->error;) {
        const uint32_t slot = part->rules[i].slot;
        const struct rule_list list = scb_rules_of(part, slot);
        const node_id miss = scb_graph_leaf(graph, HOLE_FAIL);
        const node_id otherwise = scb_graph_leaf(
            graph, scb_unmatched(part, part->table.rows[slot].number, part->verdicts[slot]));
        bodies[slot] = scb_graph_fill(
            graph, lower_rules(graph, list.rules, list.count, part->abi, miss), miss, otherwise);
        *culprit = name_of_slot(part->abi, slot);
        i += list.count;
    }
    return graph->error;
}

int scb_lower_bodies(struct graph *graph, const struct policy *policy, struct bodies *bodies,
                     const char **culprit)
{
    for (size_t i = 0; i < policy->abi_count; i++) {
        bodies->of[i] = NEW(graph->arena, node_id, policy->abis[i].table.count);
        if (!bodies->of[i])
            return -ENOMEM;
        TRY(lower_part(graph, &policy->abis[i], bodies->of[i], culprit));
    }
    return 0;
}
