/* Compares a program's bytes with a policy, for every architecture value, number and argument. */
#pragma once

#include "bpf/outline.h"
#include "bpf/program.h"
#include "policy/policy.h"

/* A call on which they differ. */
struct counterexample {
    struct scbpf_call call;
    uint32_t wanted, found;
};

/* Calls `each` with a counterexample for every region that has one, until it returns an error.
 * The program must be analysable. -E2BIG after `step_limit` steps of work. */
int scb_find_counterexamples(const struct program *program, const struct policy *policy,
                             size_t step_limit,
                             int (*each)(void *data, const struct counterexample *example),
                             void *data);

/* Such as "socket(38) on x86_64 gives ALLOW, but the profile says ERRNO(97 EAFNOSUPPORT)". */
struct text scb_counterexample_text(const struct counterexample *example, const struct abi *target);

/* Succeeds only if the kernel would accept the program and it gives the policy's verdict on every
 * call. The outline may be NULL. */
int scb_prove(const struct program *program, const struct outline *outline,
              const struct policy *policy, struct report *report);
