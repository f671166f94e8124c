#include "names/verdict.h"
#include "stack/stack.h"

struct registers {
    uint32_t a, x, scratch[BPF_MEMWORDS];
};

struct runner {
    const struct scbpf_call *call;
    struct scbpf_outcome *outcome;
    bool big_endian;
};

static uint32_t word_at(const struct runner *runner, uint32_t offset)
{
    const struct scbpf_call *call = runner->call;
    if (offset == offsetof(struct seccomp_data, nr))
        return call->number;
    if (offset == offsetof(struct seccomp_data, arch))
        return call->audit_arch;
    uint64_t operand = call->instruction_pointer;
    if (offset < offsetof(struct seccomp_data, args)) {
        runner->outcome->read_instruction_pointer = true;
    } else {
        const size_t index = (offset - offsetof(struct seccomp_data, args)) / sizeof operand;
        runner->outcome->args_read |= 1U << index;
        operand = call->args[index];
    }
    const bool comes_first = offset % sizeof operand == 0;
    return (uint32_t)(comes_first == runner->big_endian ? operand >> 32 : operand);
}

static uint32_t load(const struct runner *runner, const struct registers *registers,
                     struct sock_filter step)
{
    switch (BPF_MODE(step.code)) {
    case BPF_ABS:
        return word_at(runner, step.k);
    case BPF_MEM:
        return registers->scratch[step.k];
    case BPF_LEN:
        return sizeof(struct seccomp_data);
    default:
        return step.k;
    }
}

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t operand)
{
    switch (operation) {
    case BPF_ADD:
        return a + operand;
    case BPF_SUB:
        return a - operand;
    case BPF_MUL:
        return a * operand;
    case BPF_DIV:
        return a / operand;
    case BPF_AND:
        return a & operand;
    case BPF_OR:
        return a | operand;
    case BPF_XOR:
        return a ^ operand;
    case BPF_LSH:
        return a << (operand & 31);
    case BPF_RSH:
        return a >> (operand & 31);
    default:
        return -a;
    }
}

/* How many instructions a jump skips. */
static uint32_t distance(struct sock_filter jump, uint32_t a, uint32_t operand)
{
    switch (BPF_OP(jump.code)) {
    case BPF_JA:
        return jump.k;
    case BPF_JEQ:
        return a == operand ? jump.jt : jump.jf;
    case BPF_JGT:
        return a > operand ? jump.jt : jump.jf;
    case BPF_JGE:
        return a >= operand ? jump.jt : jump.jf;
    default:
        return a & operand ? jump.jt : jump.jf;
    }
}

/* Leaves `*pc` at the instruction that ends the program. */
static uint32_t run_program(const struct runner *runner, const struct program *program,
                            uint32_t *pc)
{
    struct registers registers = {0};
    for (*pc = 0;; ++*pc) {
        const struct sock_filter step = instruction_at(program, *pc);
        const uint32_t operand = BPF_SRC(step.code) == BPF_X ? registers.x : step.k;
        switch (BPF_CLASS(step.code)) {
        case BPF_LD:
            registers.a = load(runner, &registers, step);
            break;
        case BPF_LDX:
            registers.x = load(runner, &registers, step);
            break;
        case BPF_ST:
            registers.scratch[step.k] = registers.a;
            break;
        case BPF_STX:
            registers.scratch[step.k] = registers.x;
            break;
        case BPF_ALU:
            /* The kernel ends a program that divides by zero as if it returned 0. */
            if (BPF_OP(step.code) == BPF_DIV && !operand)
                return SECCOMP_RET_KILL_THREAD;
            registers.a = calculate(BPF_OP(step.code), registers.a, operand);
            break;
        case BPF_JMP:
            *pc += distance(step, registers.a, operand);
            break;
        case BPF_RET:
            return BPF_RVAL(step.code) == BPF_A ? registers.a : step.k;
        default:
            if (BPF_MISCOP(step.code) == BPF_TAX)
                registers.x = registers.a;
            else
                registers.a = registers.x;
        }
    }
}

struct scbpf_outcome scb_stack_run(const struct stack *stack, const struct scbpf_call *call)
{
    struct scbpf_outcome outcome = {0};
    const struct runner runner = {call, &outcome, stack->abi->public.big_endian};
    for (size_t i = 0; i < stack->count; i++) {
        uint32_t pc;
        const uint32_t verdict = run_program(&runner, &stack->programs[i], &pc);
        if (i == 0 || leniency(verdict) <= leniency(outcome.verdict)) {
            outcome.verdict = verdict;
            outcome.program = (uint32_t)i;
            outcome.instruction = pc;
        }
    }
    return outcome;
}
