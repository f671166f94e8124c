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

node_id scb_lower_condition(struct graph *graph, const struct condition *condition,
                            struct group group, node_id pass)
{
    uint64_t mask = compared_bits(condition);
    uint64_t value = condition->value;
    if (condition->op == OP_MASKED_EQ) {
        mask = condition->value;
        value = condition->expected;
    }
    const bool is_deferred = group.deferred >> condition->index & 1;
    const unsigned arg = condition->index + (is_deferred ? DEFERRED : 0U);

    /* Filling a hole puts the variables in order. What tests only later ones needs none. */
    const node_id match =
        graph->nodes.items[pass].edge_count ? scb_graph_leaf(graph, HOLE_PASS) : pass;
    const struct ways ways = ways_of(condition->op, match, scb_graph_leaf(graph, HOLE_FAIL));
    node_id test = scb_graph_compare(graph, LOW_WORD(arg), (uint32_t)mask, (uint32_t)value,
                                     ways.below, ways.at, ways.above);
    if (group.bits == 64 && compared_bits(condition) > UINT32_MAX) {
        /* The low word decides only where the high words are equal. */
        const uint32_t high_mask = (uint32_t)(mask >> 32);
        const node_id equal = high_mask == UINT32_MAX ? test : scb_graph_leaf(graph, HOLE_EQUAL);
        const node_id high =
            scb_graph_compare(graph, HIGH_WORD(arg), high_mask, (uint32_t)(value >> 32), ways.below,
                              equal, ways.above);
        test = equal == test ? high : scb_graph_fill(graph, high, equal, test);
    }
    return match == pass ? test : scb_graph_fill(graph, test, match, pass);
}

node_id scb_lower_group(struct graph *graph, struct group group)
{
    /* Merging halves keeps long lists from going quadratic. */
    if (group.count > 1) {
        const size_t middle = group.count / 2;
        const size_t mark = graph->nodes.count;
        const node_id first = scb_lower_group(graph, part_of_group(group, 0, middle));
        const node_id rest = scb_lower_group(graph, part_of_group(group, middle, group.count));
        const node_id both = scb_graph_fill(graph, first, scb_graph_leaf(graph, HOLE_FAIL), rest);
        return scb_graph_collect(graph, mark, both);
    }
    node_id node = scb_graph_leaf(graph, group.rules->verdict);
    for (uint32_t i = group.rules->count; i-- > group.assumed;)
        node = scb_lower_condition(graph, &group.rules->conditions[i], group, node);
    return node;
}
