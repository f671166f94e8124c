/* The engines: each turns a policy into a program. */
#pragma once

#include "bpf/program.h"
#include "graph/build.h"

/* The program lives in `arena`. `findings` gets the error, or what the engine has to say, which
 * depends on the policy alone and may be stored. `mishaps` gets what holds only for this call. */
int scb_generate(const struct policy *policy, const struct target *target, struct arena *arena,
                 struct report *findings, struct report *mishaps, struct program *program);

/* Engine checked: compiles with libseccomp and lifts its program into the graph. Where that is
 * right, its bodies are the very nodes in `bodies`; where it is not, those stay, with a note. */
int scb_check_libseccomp(struct graph *graph, const struct policy *policy,
                         const struct bodies *bodies, struct report *findings,
                         struct report *mishaps);

/* Engine libseccomp. */
int scb_generate_verbatim(const struct policy *policy, const struct target *target,
                          struct arena *arena, struct report *findings, struct program *program);
