/* Chooses the rules that libseccomp can safely be given. */
#pragma once

#include "policy/policy.h"

/* Why a syscall's rules were not given to libseccomp. */
enum withheld {
    GIVEN,
    WITHHELD_UNKNOWN, /* it does not know the name */
    WITHHELD_SHAPE,   /* it may never return */
    WITHHELD_SIZE,    /* it would take too long, or corrupt its heap */
    WITHHELD_REFUSED, /* it returned an error */
};

/* For each ABI. Few programs with more conditions would fit the kernel, and none with fewer comes
 * near the size at which libseccomp corrupts its heap. */
enum { MOST_CONDITIONS = 2048 };

/* The rules that libseccomp gets for one syscall. */
struct offer {
    struct rule_list list;
    uint32_t slot;
    uint32_t conditions; /* in all of its rules */
};

/* All that it gets for one ABI. */
struct offers {
    const struct abi_policy *part;
    VECTOR(struct offer) syscalls; /* the multiplexers first */
    uint8_t *withheld;             /* an enum withheld, by slot */
    size_t conditions;             /* in all of them */
};

/* Offers each syscall of the policy's ABI `index` whose conditions still fit into `conditions`. */
int scb_offer_rules(struct offers *offers, const struct policy *policy, size_t index,
                    size_t conditions, struct arena *arena);

/* The slot of the multiplexer through which a syscall can also be made, or -1. */
int scb_multiplexer_slot(const struct abi_policy *part, uint32_t slot);

/* As libseccomp gets it: a multiplexer's test of the call's number is a plain EQ there. */
static inline struct condition offered_condition(const struct condition *condition)
{
    return condition->inherited ? (struct condition){.value = condition->expected, .op = OP_EQ}
                                : *condition;
}
