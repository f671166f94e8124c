/* From rules to one diagram. Calls that match no rule end in the leaf HOLE_FAIL. */
#pragma once

#include "graph/graph.h"
#include "policy/rule.h"

/* Consecutive rules of one syscall. Their first `assumed` conditions are known to hold. */
struct group {
    const struct rule *rules;
    size_t count;
    uint32_t assumed;
    uint8_t bits;     /* of an argument: 32 or 64 */
    uint8_t deferred; /* a bit for each argument that is tested after the others */
};

node_id scb_lower_group(struct graph *graph, struct group group);

/* Goes on to `pass` if a condition of the group holds. */
node_id scb_lower_condition(struct graph *graph, const struct condition *condition,
                            struct group group, node_id pass);

static inline struct group part_of_group(struct group group, size_t first, size_t end)
{
    group.rules += first;
    group.count = end - first;
    return group;
}
