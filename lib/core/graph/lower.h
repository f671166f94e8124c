/* From rules to one diagram. Calls that match no rule end in the leaf HOLE_FAIL. */
#pragma once

#include "graph/graph.h"
#include "policy/rule.h"

/* Consecutive rules of one syscall. Their first `assumed` conditions are known to hold. */
struct group {
    const struct rule *rules;
    size_t count;
    uint32_t assumed;
    const struct abi *abi;
};

node_id scb_lower_group(struct graph *graph, struct group group);

/* Goes on to `pass` if the condition holds. That may test only later arguments. */
node_id scb_lower_condition(struct graph *graph, const struct condition *condition,
                            const struct abi *abi, node_id pass);

static inline struct group part_of_group(struct group group, size_t first, size_t end)
{
    return (struct group){group.rules + first, end - first, group.assumed, group.abi};
}
