/* The checks that the kernel makes before it accepts a seccomp program. */
#pragma once

#include "base/report.h"
#include "bpf/program.h"

/* Both say what is wrong in `problem` when they return false. */
bool scb_valid(const struct program *program, struct text *problem);

/* Valid, and made only of the instructions in bpf/program.h. */
bool scb_analysable(const struct program *program, struct text *problem);

/* Takes a caller's bytes as a program, if they are valid. */
int scb_program_open(struct program *program, const struct abi *abi, struct span bytes,
                     struct report *report);
