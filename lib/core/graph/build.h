/* From the policy to the graph. */
#pragma once

#include "graph/cut.h"
#include "policy/policy.h"

/* For each ABI of a policy and each slot, the graph that decides on the arguments. */
struct bodies {
    node_id *of[ABI_COUNT];
    struct outline outline; /* of those that are chains; emitting fills in where they lie */
    struct culprit longest; /* on -E2BIG, the one that reached the limit */
    size_t length;          /* of all together, roughly */
};

int scb_build_bodies(struct graph *graph, const struct policy *policy, enum cutting cutting,
                     struct bodies *bodies);

/* Puts the tests of architecture and number in front of the bodies. */
node_id scb_dispatch(struct graph *graph, const struct policy *policy, const struct bodies *bodies);
