/* The canonical policy: what a profile means, with nothing left of how it was spelled. */
#pragma once

#include "policy/rulebook.h"

struct abi_policy {
    const struct abi *abi;
    struct syscall_table table; /* the ABI's; a drop-in's caller may add numbers to it */
    uint32_t *verdicts;         /* by slot, when no rule matches */
    VECTOR(struct rule) rules;  /* by slot; the first that matches decides */
    uint32_t enosys_after;      /* higher numbers give ENOSYS if no rule matches; 0 if none do */
};

struct policy {
    /* Under READING_BOTH the rules are as written, and are tried a second time narrowed. Otherwise
     * they are tried once, as they are. */
    enum reading reading;
    uint32_t default_verdict;
    uint32_t foreign_verdict; /* for other ABIs; a profile's is 0, which kills the thread */
    struct abi_policy abis[ABI_COUNT]; /* all of one byte order; the target first */
    size_t abi_count;
    bool without_jset; /* libseccomp emits none, so its simulator cannot run one */
};

/* The policy points into the profile, and allocates from `arena`. */
int scb_policy_build(struct policy *policy, const struct profile *profile, enum reading reading,
                     bool enosys, struct arena *arena, struct report *report);

/* Adds the part for one more ABI. The names in `table` are the book's, and the policy gets its
 * reading. */
int scb_policy_add_part(struct policy *policy, const struct abi *abi, struct syscall_table table,
                        const struct rulebook *book, struct report *report);

/* The conditional rules of one syscall. */
struct rule_list scb_rules_of(const struct abi_policy *part, uint32_t slot);

/* ENOSYS for a number that the enosys option covers, and `otherwise` for any other. */
uint32_t scb_unmatched(const struct abi_policy *part, uint32_t number, uint32_t otherwise);

/* Whether any rule, or the default, hands calls to a listener. */
bool scb_policy_notifies(const struct policy *policy);

/* The part for an ABI, or NULL if the filter does not cover it. */
const struct abi_policy *scb_policy_part(const struct policy *policy, const struct abi *abi);

/* Of two policies made from profiles with one reading, equal bytes mean that they are equal. */
void scb_policy_encode(const struct policy *policy, struct writer *writer);
