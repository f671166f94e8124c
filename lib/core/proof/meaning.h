/* What a policy says of each architecture value and number. Written apart from lib/graph. */
#pragma once

#include "policy/policy.h"
#include "proof/chain.h"
#include "proof/readings.h"

struct meaning {
    struct bdds *bdds;
    const struct policy *policy;
    /* Both NULL, or the program's chains and a machine to check them with. The answer for a
     * chained syscall is a stop at its first link, or BDD_OPEN if the chain does not hold. */
    const struct outline *outline;
    struct machine *chain_machine;

    /* Zero at first. */
    const struct abi_policy *scanned; /* the part that has_rules is for */
    bool *has_rules;                  /* by slot */
    uint32_t slot;                    /* where the last answer ended */
    VECTOR(struct rule) rules;        /* of the syscall at hand */
    struct outcomes outcomes;         /* of those rules, under READING_BOTH */
    VECTOR(struct answer) answers;
};

/* The `ask` of a subject. */
struct region scb_meaning_ask(void *self, uint32_t arch, uint32_t number);
