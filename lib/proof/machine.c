#include "proof/machine.h"

#include <errno.h>
#include <linux/seccomp.h>

/* An instruction, and what the accumulator holds there: a word of seccomp_data, masked. */
struct state {
    uint32_t pc, offset, mask;
};

/* A jump on an argument whose two ways are being explored. */
struct fork {
    struct state state;
    bool has_taken;
    bdd taken;
};

struct finished {
    uint32_t round, offset, mask;
    bdd verdicts;
};

/* The offset lies past the number and the architecture. */
static uint8_t operand_at(uint32_t offset)
{
    return (uint8_t)(offset < offsetof(struct seccomp_data, args) ? OPERAND_COUNT - 1
                                                                  : offset / 8 - 2);
}

void scb_count_masks(const struct program *program, size_t masks[OPERAND_COUNT])
{
    for (size_t pc = 1; pc < program->length; pc++) {
        const struct sock_filter load = instruction_at(program, pc - 1);
        const uint16_t code = instruction_at(program, pc).code;
        if ((code == AND || code == JSET) && load.code == LD &&
            load.k >= offsetof(struct seccomp_data, instruction_pointer))
            masks[operand_at(load.k)]++;
    }
}

int scb_machine_init(struct machine *machine, struct bdds *bdds, const struct program *program)
{
    *machine = (struct machine){.bdds = bdds,
                                .program = program,
                                .stack = NEW(bdds->arena, struct fork, program->length),
                                .finished = NEW(bdds->arena, struct finished, program->length)};
    return machine->stack && machine->finished ? 0 : -ENOMEM;
}

/* Makes a jump on a known word, and narrows `*last` to the words that surely go the same way. */
static bool jumps(struct sock_filter jump, uint32_t word, uint32_t mask, uint32_t *last)
{
    if (jump.code == JSET) {
        mask &= jump.k;
        jump = (struct sock_filter){.code = JGT, .k = 0};
    }
    const uint32_t value = word & mask;
    if (!(mask & 1)) {
        /* The value stays as it is until a carry reaches the mask. */
        narrow(last, word | ((mask & -mask) - 1));
    } else {
        /* The value rises with the word until a carry leaves the mask. */
        narrow(last, word | (mask & ~(mask + 1)));
        const uint32_t threshold = jump.k - (jump.code != JGT && value < jump.k);
        if ((value < jump.k || (value == jump.k && jump.code != JGE)) &&
            threshold - value <= UINT32_MAX - word)
            narrow(last, word + (threshold - value));
    }
    return jump.code == JEQ ? value == jump.k : jump.code == JGT ? value > jump.k : value >= jump.k;
}

/* Runs on to a return, whose verdict it gives, or to a jump on an argument. */
static bool run_to_fork(struct machine *machine, struct state *state, uint32_t *verdict)
{
    for (;; state->pc++) {
        const struct sock_filter step = instruction_at(machine->program, state->pc);
        machine->bdds->steps++;
        if (step.code == RET) {
            *verdict = step.k;
            return false;
        }
        if (step.code == LD) {
            state->offset = step.k;
            state->mask = UINT32_MAX;
        } else if (step.code == AND) {
            state->mask &= step.k;
        } else if (step.code == JA) {
            state->pc += step.k;
        } else if (state->offset == offsetof(struct seccomp_data, nr)) {
            const bool taken =
                jumps(step, machine->number, state->mask, &machine->region.last_number);
            state->pc += taken ? step.jt : step.jf;
        } else if (state->offset == offsetof(struct seccomp_data, arch)) {
            const bool taken = jumps(step, machine->arch, state->mask, &machine->region.last_arch);
            state->pc += taken ? step.jt : step.jf;
        } else {
            return true;
        }
    }
}

/* The calls for which a jump on an argument is taken. */
static bdd taken_by(struct machine *machine, const struct state *state)
{
    const struct sock_filter jump = instruction_at(machine->program, state->pc);
    const bool high = state->offset % 8 == (machine->program->abi->public.big_endian ? 0 : 4);
    struct bit_field field = {state->mask, operand_at(state->offset), high ? 32 : 0};
    if (jump.code != JSET)
        return scb_bdd_compare(machine->bdds, field, jump.k, false, jump.code != JGT,
                               jump.code != JEQ);
    field.mask &= jump.k;
    return scb_bdd_compare(machine->bdds, field, 0, false, false, true);
}

static struct state after(const struct machine *machine, struct state state, bool taken)
{
    const struct sock_filter jump = instruction_at(machine->program, state.pc);
    state.pc += 1U + (taken ? jump.jt : jump.jf);
    return state;
}

/* Gives the verdicts from `state` on if they are at hand; otherwise it stops at a new fork. */
static bool settle(struct machine *machine, struct state *state, bdd *verdicts)
{
    uint32_t verdict;
    if (!run_to_fork(machine, state, &verdict)) {
        *verdicts = scb_bdd_value(machine->bdds, verdict);
        return true;
    }
    const struct finished *known = &machine->finished[state->pc];
    *verdicts = known->verdicts;
    return known->round == machine->round && known->offset == state->offset &&
           known->mask == state->mask;
}

/* A depth-first walk with a stack of its own: a program can fork thousands of times in a row. */
static bdd explore(struct machine *machine)
{
    struct state state = {0}; /* the accumulator starts at zero */
    size_t depth = 0;
    while (scb_bdds_work(machine->bdds, 1)) {
        bdd verdicts;
        if (!settle(machine, &state, &verdicts)) {
            machine->stack[depth++] = (struct fork){.state = state};
            state = after(machine, state, true);
            continue;
        }
        for (; depth && machine->stack[depth - 1].has_taken; depth--) {
            const struct fork *fork = &machine->stack[depth - 1];
            verdicts = scb_bdd_choose(machine->bdds, taken_by(machine, &fork->state), fork->taken,
                                      verdicts);
            machine->finished[fork->state.pc] =
                (struct finished){machine->round, fork->state.offset, fork->state.mask, verdicts};
        }
        if (!depth)
            return verdicts;
        struct fork *fork = &machine->stack[depth - 1];
        fork->has_taken = true;
        fork->taken = verdicts;
        state = after(machine, fork->state, false);
    }
    return BDD_NONE;
}

struct region scb_machine_run(void *self, uint32_t arch, uint32_t number)
{
    struct machine *machine = self;
    machine->round++;
    machine->arch = arch;
    machine->number = number;
    machine->region = (struct region){UINT32_MAX, UINT32_MAX, BDD_NONE};
    machine->region.verdicts = explore(machine);
    return machine->region;
}
