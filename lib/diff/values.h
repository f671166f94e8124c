/* Describes a set of values of one operand as people would: by values, ranges and masks. */
#pragma once

#include <scbpf.h>

#include "base/limits.h"
#include "proof/bdd.h"

/* Holds the sets of values that are being described. Errors are left in bdds.error. */
struct value_sets {
    struct bdds bdds;
    uint64_t width;            /* the bits of an argument on the call's ABI */
    VECTOR(struct mark) marks; /* by node */
    uint32_t round;            /* marks of other rounds are void */
};

/* What a walk knows of a node. */
struct mark {
    uint32_t round;
    bdd result;
};

/* Begins a walk over the nodes that there are now. False once there is an error. */
bool scb_begin_walk(struct value_sets *sets);

struct description {
    struct scbpf_test tests[LIMIT_SET_TESTS];
    size_t count;
    bool whole; /* otherwise it describes only part of the set */
};

/* Uses at most `room` tests. The set is neither empty nor full, and tests no other operand. */
void scb_describe_values(struct value_sets *sets, bdd set, size_t operand, size_t room,
                         struct description *description);

static inline bdd masked_values(struct bdds *bdds, size_t operand, uint64_t mask, uint64_t value,
                                unsigned sides)
{
    return scb_bdd_compare(bdds, (struct bit_test){{mask, (uint8_t)operand, 0}, value, sides});
}

static inline bdd bit_choice(struct bdds *bdds, size_t operand, uint64_t bit, bdd if_set,
                             bdd if_clear)
{
    if (if_set == if_clear)
        return if_set;
    return scb_bdd_select(bdds, (struct bit_test){{bit, (uint8_t)operand, 0}, bit, AT}, if_set,
                          if_clear);
}

static inline bdd set_without(struct bdds *bdds, bdd set, bdd unwanted)
{
    return scb_bdd_choose(bdds, unwanted, BDD_NONE, set);
}
