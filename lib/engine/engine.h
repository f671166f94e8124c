/* The engines: each turns a policy into a program. */
#pragma once

#include "base/program.h"
#include "graph/lower.h"

/* The program lives in `arena`. `findings` gets what the engine has to say, which depends on the
 * policy alone and so has no path, or else the error. */
int scb_generate(const struct policy *policy, const struct target *target, struct arena *arena,
                 struct report *findings, struct program *program);

/* Engine checked: compiles with libseccomp, and takes from its program every body that is right. */
int scb_adopt_libseccomp(struct graph *graph, const struct policy *policy, struct bodies *bodies,
                         struct report *findings);

/* Engine libseccomp. */
int scb_generate_verbatim(const struct policy *policy, const struct target *target,
                          struct arena *arena, struct report *findings, struct program *program);
