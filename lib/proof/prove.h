/* Compares a program's bytes with a policy, for every architecture value, number and argument. */
#pragma once

#include "base/program.h"
#include "policy/policy.h"

/* A call on which they differ. */
struct counterexample {
    struct scbpf_call call;
    uint32_t wanted, found;
};

/* Calls `each` with a counterexample for every region that has one, until it returns an error.
 * The program must be analysable. -E2BIG if the work limit is reached. */
int scb_find_counterexamples(const struct program *program, const struct policy *policy,
                             int (*each)(void *data, const struct counterexample *example),
                             void *data);

/* Such as "socket(38) on x86_64 gives ALLOW, but the profile says ERRNO(97 EAFNOSUPPORT)". */
struct text scb_counterexample_text(const struct counterexample *example, const struct abi *target);

/* Succeeds only if the kernel would accept the program and there is no counterexample. */
int scb_prove(const struct program *program, const struct policy *policy, struct report *report);
