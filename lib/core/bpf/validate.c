#include "bpf/validate.h"

#include <linux/seccomp.h>

static const char *check_alu(struct sock_filter step)
{
    const bool constant = BPF_SRC(step.code) == BPF_K;
    switch (BPF_OP(step.code)) {
    case BPF_DIV:
        return constant && !step.k ? "divides by zero" : NULL;
    case BPF_LSH:
    case BPF_RSH:
        return constant && step.k >= 32 ? "shifts by more than 31 bits" : NULL;
    case BPF_NEG:
        return constant ? NULL : "is not allowed in a seccomp program";
    case BPF_ADD:
    case BPF_SUB:
    case BPF_MUL:
    case BPF_AND:
    case BPF_OR:
    case BPF_XOR:
        return NULL;
    default:
        return "is not allowed in a seccomp program";
    }
}

/* `rest` instructions follow this one. */
static const char *check_instruction(struct sock_filter step, size_t rest)
{
    if (step.code <= UINT8_MAX && BPF_CLASS(step.code) == BPF_ALU)
        return check_alu(step);
    switch (step.code) {
    case LD:
        return step.k % 4 || step.k >= sizeof(struct seccomp_data)
                   ? "loads from an offset that is not a word of seccomp_data"
                   : NULL;
    case JA:
        return step.k >= rest ? "jumps past the end" : NULL;
    case JEQ:
    case JGT:
    case JGE:
    case JSET:
    case JEQ | BPF_X:
    case JGT | BPF_X:
    case JGE | BPF_X:
    case JSET | BPF_X:
        return step.jt >= rest || step.jf >= rest ? "jumps past the end" : NULL;
    case BPF_LD | BPF_MEM:
    case BPF_LDX | BPF_MEM:
    case BPF_ST:
    case BPF_STX:
        return step.k >= BPF_MEMWORDS ? "names a scratch word that does not exist" : NULL;
    case RET:
    case BPF_RET | BPF_A:
    case BPF_LD | BPF_LEN:
    case BPF_LDX | BPF_LEN:
    case BPF_LD:
    case BPF_LDX: /* of a constant */
    case BPF_MISC | BPF_TAX:
    case BPF_MISC | BPF_TXA:
        return NULL;
    default:
        return "is not allowed in a seccomp program";
    }
}

/* The first instruction that may read a scratch word before any store to it, or the length. */
OWN_FRAME static size_t first_unset_read(const struct program *program)
{
    uint16_t unset_at[BPF_MAXINSNS + 1];
    memset(unset_at, 0, program->length * sizeof *unset_at);
    uint16_t unset = UINT16_MAX;
    for (size_t pc = 0; pc < program->length; pc++) {
        const struct sock_filter step = instruction_at(program, pc);
        unset |= unset_at[pc];
        if (step.code == BPF_ST || step.code == BPF_STX) {
            unset &= (uint16_t) ~(1U << step.k);
        } else if (step.code == (BPF_LD | BPF_MEM) || step.code == (BPF_LDX | BPF_MEM)) {
            if (unset >> step.k & 1)
                return pc;
        } else if (BPF_CLASS(step.code) == BPF_JMP) {
            unset_at[pc + 1 + (step.code == JA ? step.k : step.jt)] |= unset;
            unset_at[pc + 1 + (step.code == JA ? step.k : step.jf)] |= unset;
            unset = 0;
        }
    }
    return program->length;
}

static bool reject(struct text *problem, size_t pc, struct sock_filter step, const char *why)
{
    scb_append(problem, "instruction %zu (opcode 0x%02x) %s", pc, step.code, why);
    return false;
}

bool scb_valid(const struct program *program, struct text *problem)
{
    const size_t length = program->length;
    if (!length || length > BPF_MAXINSNS) {
        scb_append(problem, "it has %zu instructions; the kernel takes from 1 to %d", length,
                   BPF_MAXINSNS);
        return false;
    }
    bool reads_scratch = false;
    for (size_t pc = 0; pc < length; pc++) {
        const struct sock_filter step = instruction_at(program, pc);
        const char *why = check_instruction(step, length - pc - 1);
        if (!why && pc + 1 == length && BPF_CLASS(step.code) != BPF_RET)
            why = "is the last, but does not return";
        if (why)
            return reject(problem, pc, step, why);
        reads_scratch |= BPF_MODE(step.code) == BPF_MEM;
    }
    const size_t pc = reads_scratch ? first_unset_read(program) : length;
    return pc == length || reject(problem, pc, instruction_at(program, pc),
                                  "reads a scratch word that may be unset");
}

bool scb_analysable(const struct program *program, struct text *problem)
{
    if (!scb_valid(program, problem))
        return false;
    for (size_t pc = 0; pc < program->length; pc++) {
        const struct sock_filter step = instruction_at(program, pc);
        const uint16_t code = step.code;
        if (code != LD && code != AND && code != JA && code != JEQ && code != JGT && code != JGE &&
            code != JSET && code != RET)
            return reject(problem, pc, step,
                          "is not ld [k], and #k, ja, jeq, jgt, jge or jset #k, or ret #k");
    }
    return true;
}

int scb_program_open(struct program *program, const struct abi *abi, struct span bytes,
                     struct report *report)
{
    *program = (struct program){bytes.data, bytes.size / sizeof(struct sock_filter), abi};
    struct text problem = {0};
    if (!bytes.data && bytes.size)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "the program is NULL");
    if (bytes.size % sizeof(struct sock_filter))
        scb_append(&problem, "its %zu bytes are not a whole number of 8-byte instructions",
                   bytes.size);
    else if (scb_valid(program, &problem))
        return 0;
    return FAIL(report, CODE_BAD_PROGRAM, NULL, "not a seccomp program for %s: %s",
                program->abi->public.name, problem.chars);
}
