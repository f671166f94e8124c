/* Runs a program on one architecture value and number, and on all arguments at once. */
#pragma once

#include "base/program.h"
#include "proof/region.h"

struct machine {
    struct bdds *bdds;
    const struct program *program;
    struct fork *stack;
    struct finished *finished; /* by pc */
    uint32_t round;
    uint32_t arch, number;
    struct region region;
};

/* Adds to the counts that scb_bdds_init() takes. */
void scb_count_masks(const struct program *program, size_t masks[OPERAND_COUNT]);

/* The program must be valid, and hold only instructions that scb_analysable() accepts. */
int scb_machine_init(struct machine *machine, struct bdds *bdds, const struct program *program);

/* The `ask` of a subject. */
struct region scb_machine_run(void *self, uint32_t arch, uint32_t number);
