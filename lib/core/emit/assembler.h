/*
 * Writes a program from its end to its start, so that every target is known before the jump to
 * it. A label is an instruction's distance from the end. Equal instructions with equal targets
 * are shared, and targets too far for a conditional jump get a stepping stone.
 */
#pragma once

#include "base/arena.h"
#include "bpf/program.h"

typedef uint32_t label;

struct assembler {
    struct arena *arena;
    VECTOR(struct line) lines;
    uint16_t shared[512]; /* the latest line with each hash, plus one */
    int error;            /* -ENOMEM or -E2BIG; sticky */
};

label scb_asm_return(struct assembler *assembler, uint32_t verdict);
label scb_asm_step(struct assembler *assembler, uint16_t code, uint32_t k, label next);
label scb_asm_branch(struct assembler *assembler, uint16_t code, uint32_t k, label taken,
                     label not_taken);

/* A load that no other code shares, so that coming to it means coming to this very place. */
label scb_asm_landmark(struct assembler *assembler, uint32_t offset, label next);

/* Gives the program that starts at `entry`, in the ABI's byte order. */
int scb_asm_finish(struct assembler *assembler, label entry, const struct abi *abi,
                   struct arena *arena, struct program *program);
