#include "graph/lower.h"

/* Where a comparison goes, as the argument is below, at or above the value. */
struct ways {
    node_id below, at, above;
};

static struct ways ways_of(enum op op, node_id pass, node_id fail)
{
    switch (op) {
    case OP_NE:
        return (struct ways){pass, fail, pass};
    case OP_LT:
        return (struct ways){pass, fail, fail};
    case OP_LE:
        return (struct ways){pass, pass, fail};
    case OP_GE:
        return (struct ways){fail, pass, pass};
    case OP_GT:
        return (struct ways){fail, fail, pass};
    default:
        return (struct ways){fail, pass, fail};
    }
}

static node_id test_word(struct graph *graph, unsigned word, uint32_t mask, uint32_t value,
                         struct ways ways)
{
    if (mask == UINT32_MAX)
        return scb_graph_compare(graph, word, mask, value, ways.below, ways.at, ways.above);
    /* Masked words are tested last, so `at` may hold tests that must come before this one. The
     * other two ways are leaves. */
    const node_id hole = scb_graph_leaf(graph, HOLE_PASS);
    const node_id test = scb_graph_compare(graph, word, mask, value, ways.below, hole, ways.above);
    return scb_graph_fill(graph, test, hole, ways.at);
}

node_id scb_lower_condition(struct graph *graph, const struct condition *condition,
                            const struct abi *abi, node_id pass)
{
    uint64_t mask = UINT64_MAX;
    uint64_t value = condition->value;
    if (condition->op == OP_MASKED_EQ) {
        mask = condition->value;
        value = condition->expected;
    }
    struct ways ways = ways_of(condition->op, pass, scb_graph_leaf(graph, HOLE_FAIL));
    const node_id low =
        test_word(graph, LOW_WORD(condition->index), (uint32_t)mask, (uint32_t)value, ways);
    if (abi->public.bits == 32)
        return low;
    /* The low word decides only where the high words are equal. */
    ways.at = low;
    return test_word(graph, HIGH_WORD(condition->index), (uint32_t)(mask >> 32),
                     (uint32_t)(value >> 32), ways);
}

node_id scb_lower_group(struct graph *graph, struct group group)
{
    /* Merging halves keeps long lists from going quadratic. */
    if (group.count > 1) {
        const size_t middle = group.count / 2;
        const node_id first = scb_lower_group(graph, part_of_group(group, 0, middle));
        const node_id rest = scb_lower_group(graph, part_of_group(group, middle, group.count));
        return scb_graph_fill(graph, first, scb_graph_leaf(graph, HOLE_FAIL), rest);
    }
    node_id node = scb_graph_leaf(graph, group.rules->verdict);
    for (uint32_t i = group.rules->count; i-- > group.assumed;)
        node = scb_lower_condition(graph, &group.rules->conditions[i], group.abi, node);
    return node;
}
