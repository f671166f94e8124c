/* Operations on sets of calls that the proof has no use for. */
#pragma once

#include "proof/bdd.h"

struct sets {
    struct bdds bdds;

    /* What the current rewrite has made of each node. */
    struct memo *memos;
    size_t memo_count;
    uint32_t pass;               /* counts the rewrites; a memo of an earlier one is stale */
    bdd bits[OPERAND_COUNT][64]; /* the calls that have a bit set; BDD_NONE until needed */
};

/* The calls whose verdict passes a test. `read`, if not NULL, gets a bit for each operand on which
 * the verdict depends. */
bdd scb_calls_where(struct sets *sets, bdd verdicts, bool (*test)(uint32_t verdict),
                    unsigned *read);

/* The calls that would be in the set if these bits of an operand were those of `value`. */
bdd scb_calls_given(struct sets *sets, bdd set, unsigned operand, uint64_t mask, uint64_t value);

/* The values of an operand with which every call is in the set, as a set over operand 0. */
bdd scb_values_always(struct sets *sets, bdd set, unsigned operand);

/* The calls whose operand, under the mask, equals `value`. */
static inline bdd calls_with(struct sets *sets, unsigned operand, uint64_t mask, uint64_t value)
{
    const struct bit_test test = {{mask, (uint8_t)operand, 0}, value & mask, AT};
    return scb_bdd_compare(&sets->bdds, test);
}

static inline bdd set_not(struct sets *sets, bdd set)
{
    return scb_bdd_choose(&sets->bdds, set, BDD_NONE, BDD_ALL);
}

static inline bdd set_and(struct sets *sets, bdd a, bdd b)
{
    return bdd_both(&sets->bdds, a, b);
}

static inline bdd set_or(struct sets *sets, bdd a, bdd b)
{
    return scb_bdd_choose(&sets->bdds, a, BDD_ALL, b);
}
