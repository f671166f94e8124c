/* The canonical policy: what a profile means, with nothing left of how it was spelled. */
#pragma once

#include "policy/rule.h"

struct abi_policy {
    const struct abi *abi;
    struct syscall_table table;
    uint32_t *verdicts;        /* by slot, when no rule matches */
    VECTOR(struct rule) rules; /* by slot; the first that matches decides */
    uint32_t enosys_after;     /* higher numbers give ENOSYS if no rule matches; 0 if none do */
};

struct policy {
    uint32_t default_verdict;
    struct abi_policy abis[FAMILY_LIMIT]; /* the target first */
    size_t abi_count;
};

/* The policy points into the profile, and allocates from `arena`. */
int scb_policy_build(struct policy *policy, const struct profile *profile, bool enosys,
                     struct arena *arena, struct report *report);

/* The conditional rules of one syscall. */
struct rule_list scb_rules_of(const struct abi_policy *part, uint32_t slot);

/* ENOSYS for a number that the enosys option covers, and `otherwise` for any other. */
uint32_t scb_unmatched(const struct abi_policy *part, uint32_t number, uint32_t otherwise);

/* Whether any rule, or the default, hands calls to a listener. */
bool scb_policy_notifies(const struct policy *policy);

/* The part for an ABI, or NULL if the filter does not cover it. */
const struct abi_policy *scb_policy_part(const struct policy *policy, const struct abi *abi);

/* Equal bytes mean equal policies. */
void scb_policy_encode(const struct policy *policy, struct writer *writer);
