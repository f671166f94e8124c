/* From the policy to the graph. */
#pragma once

#include "graph/graph.h"
#include "policy/policy.h"

/* For each ABI of a policy and each slot, the graph that decides on the arguments. */
struct bodies {
    node_id *of[FAMILY_LIMIT];
};

/* On -E2BIG, `*culprit` names the syscall. */
int scb_lower_bodies(struct graph *graph, const struct policy *policy, struct bodies *bodies,
                     const char **culprit);

/* Puts the tests of architecture and number in front of the bodies. */
node_id scb_dispatch(struct graph *graph, const struct policy *policy, const struct bodies *bodies);
