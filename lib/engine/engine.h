/* The engines: each turns a policy into a program. */
#pragma once

#include "bpf/program.h"
#include "policy/policy.h"
#include "software/target.h"

/* The program lives in `arena`. `findings` gets the error, or what the engine has to say, which
 * depends on the policy alone and may be stored. */
int scb_generate(const struct policy *policy, const struct target *target, struct arena *arena,
                 struct report *findings, struct program *program);

/* Engine checked. */
int scb_generate_checked(const struct policy *policy, struct arena *arena, struct report *findings,
                         struct program *program);

/* Engine libseccomp. */
int scb_generate_verbatim(const struct policy *policy, const struct target *target,
                          struct arena *arena, struct report *findings, struct program *program);
