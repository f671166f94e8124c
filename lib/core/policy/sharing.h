/* Syscalls that have a list of rules in common can share its code, but only as the end of theirs.
 */
#pragma once

#include "policy/policy.h"

/* Gives a policy of the same meaning whose rules have their `sharers`, and come later the more they
 * have; or NULL if no syscall then has a shared end. Only neighbours with equal verdicts trade
 * places, and a rule's `place` is the index that it had. */
int scb_policy_with_shared_ends(const struct policy *policy, struct arena *arena,
                                const struct policy **arranged);

/* Where the longest end of a list starts that more syscalls share than the rule before it, with
 * `sharers` never falling from there on. 0 if there is none. */
size_t scb_shared_end(struct rule_list list);
