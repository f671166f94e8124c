/* scbpf's own compiler. */
#pragma once

#include "bpf/program.h"
#include "policy/policy.h"

/* Lowers, emits and proves. The program lives in `arena`. Past a limit of length or work the
 * result is -E2BIG, and the report names the syscall. */
int scb_generate_direct(const struct policy *policy, struct arena *arena, struct report *report,
                        struct program *program);
