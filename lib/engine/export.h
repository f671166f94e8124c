/* libseccomp's program for a policy, for engine libseccomp and for checked's fall-back. */
#pragma once

#include "bpf/program.h"
#include "policy/policy.h"

/* Gives a program that the proof can analyse, in `arena`. Otherwise -EOPNOTSUPP, or -E2BIG if it is
 * too long, and `reason` gets the end of a sentence about libseccomp. */
int scb_libseccomp_export(const struct policy *policy, struct arena *arena, struct program *program,
                          struct text *reason);

struct scmp_arg_cmp scb_libseccomp_comparison(const struct condition *condition);
