/* Finds every pair of different verdicts that two diagrams give to one call. */
#pragma once

#include "proof/bdd.h"

struct verdict_pair {
    uint32_t verdicts[2];
    uint64_t operands[OPERAND_COUNT]; /* the smallest call that gets them */
};

/* Calls `each` once for each pair, the smallest example first. */
int scb_differing_pairs(struct bdds *bdds, const bdd diagrams[2],
                        void (*each)(void *data, const struct verdict_pair *pair), void *data);
