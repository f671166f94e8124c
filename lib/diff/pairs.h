/* Finds every pair of different verdicts that two diagrams give to one call. */
#pragma once

#include "proof/bdd.h"

struct verdict_pair {
    uint32_t verdicts[2];
    uint64_t operands[OPERAND_COUNT]; /* the smallest call that gets them */
    uint32_t node_pair;
};

struct pairs {
    VECTOR(struct verdict_pair) found; /* the smallest example first */
    VECTOR(struct node_pair) node_pairs;
};

/* The result lives in `arena`. */
int scb_differing_pairs(struct pairs *pairs, struct bdds *bdds, const bdd diagrams[2],
                        struct arena *arena);

/* All the calls that get one of the pairs, as a set in `sets`, which is not where the diagrams
 * lie but has their order. */
bdd scb_pair_calls(struct pairs *pairs, const struct verdict_pair *pair, struct bdds *sets);
