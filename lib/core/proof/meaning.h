/* What a policy says of each architecture value and number. Written apart from lib/graph. */
#pragma once

#include "policy/policy.h"
#include "proof/chain.h"
#include "proof/readings.h"

/* Some numbers that fall to one part of the policy, and get the same if no rule decides. */
struct stretch {
    const struct abi_policy *part; /* NULL for a foreign ABI */
    uint32_t arch, last_arch, number, last_number;
    uint32_t unnamed; /* for a syscall that has no unconditional rule and matches no other */
};

struct meaning {
    struct bdds *bdds;
    const struct policy *policy;
    /* Both NULL, or the program's chains and a machine to check them with. The answer for a
     * chained syscall is a stop at its first link, or BDD_OPEN if the chain does not hold. */
    const struct outline *outline;
    struct machine *chain_machine;

    /* Zero at first. */
    struct stretch stretch;           /* of the last answer */
    const struct abi_policy *scanned; /* the part that `slots` is for */
    struct slot_facts *slots;
    uint32_t slot;             /* where the last answer ended */
    VECTOR(struct rule) rules; /* of the syscall at hand */
    struct outcomes outcomes;  /* of those rules, under READING_BOTH */
    VECTOR(struct answer) answers;
};

/* The `ask` of a subject. */
struct region scb_meaning_ask(void *self, uint32_t arch, uint32_t number);
