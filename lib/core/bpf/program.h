/* A BPF program in the byte order of its target. */
#pragma once

#include <linux/filter.h>
#include <string.h>

#include "names/abi.h"

struct program {
    const void *code; /* need not be aligned */
    size_t length;    /* in instructions */
    const struct abi *abi;
};

/* The instructions that the kernel's action cache can emulate. */
enum {
    LD = BPF_LD | BPF_W | BPF_ABS,
    AND = BPF_ALU | BPF_AND | BPF_K,
    JA = BPF_JMP | BPF_JA,
    JEQ = BPF_JMP | BPF_JEQ | BPF_K,
    JGT = BPF_JMP | BPF_JGT | BPF_K,
    JGE = BPF_JMP | BPF_JGE | BPF_K,
    JSET = BPF_JMP | BPF_JSET | BPF_K,
    RET = BPF_RET | BPF_K,
};

/* Converts between the host's byte order and the target's, either way. */
static inline struct sock_filter in_order_of(const struct abi *abi, struct sock_filter instruction)
{
    if (abi_is_swapped(abi)) {
        instruction.code = __builtin_bswap16(instruction.code);
        instruction.k = __builtin_bswap32(instruction.k);
    }
    return instruction;
}

static inline struct sock_filter instruction_at(const struct program *program, size_t pc)
{
    struct sock_filter instruction;
    memcpy(&instruction, (const char *)program->code + pc * sizeof instruction, sizeof instruction);
    return in_order_of(program->abi, instruction);
}
