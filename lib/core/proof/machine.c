/*
 * The architecture and the number are known, so a jump on them goes one way. A jump on an argument
 * is a fork: both ways are explored, and their diagrams are joined by the jump's condition.
 */
#include "proof/machine.h"

#include <linux/seccomp.h>

#include "base/limits.h"

/* A fork whose ways are being explored: first the taken one, then the other. */
struct fork {
    struct state state;
    bool has_taken;
    bdd taken;
};

/* The diagram of a fork that has been explored. */
struct finished {
    uint32_t round, offset, mask;
    bdd verdicts;
};

/* The offset lies past the number and the architecture. */
static uint8_t operand_at(uint32_t offset)
{
    if (offset < offsetof(struct seccomp_data, args))
        return OPERAND_COUNT - 1;
    return (uint8_t)((offset - offsetof(struct seccomp_data, args)) / sizeof(uint64_t));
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
                                .finished = NEW(bdds->arena, struct finished, program->length),
                                .round = 1};
    return machine->finished ? 0 : -ENOMEM;
}

static bool is_taken(struct sock_filter jump, uint32_t value)
{
    if (jump.code == JEQ)
        return value == jump.k;
    if (jump.code == JGT)
        return value > jump.k;
    return value >= jump.k;
}

/* How far a value can rise before a jump on it goes the other way. */
static uint32_t room_to_rise(struct sock_filter jump, uint32_t value)
{
    if (value > jump.k || (value == jump.k && jump.code == JGE))
        return UINT32_MAX;
    if (value == jump.k || jump.code == JGT)
        return jump.k - value;
    return jump.k - value - 1;
}

/* Makes a jump on a known word, and narrows `*last` to the words that surely go the same way. */
static bool jump_on_known(struct sock_filter jump, uint32_t word, uint32_t mask, uint32_t *last)
{
    if (jump.code == JSET) {
        mask &= jump.k;
        jump = (struct sock_filter){.code = JGT, .k = 0};
    }
    const uint32_t value = word & mask;
    if (!(mask & 1)) {
        /* The value stays as it is until a carry reaches the mask. */
        const uint32_t bits_below_mask = (mask & -mask) - 1;
        narrow(last, word | bits_below_mask);
        return is_taken(jump, value);
    }
    /* The value rises with the word until a carry leaves the mask's lowest run of ones. */
    const uint32_t lowest_run = mask & ~(mask + 1);
    narrow(last, word | lowest_run);
    const uint32_t room = room_to_rise(jump, value);
    if (room <= UINT32_MAX - word)
        narrow(last, word + room);
    return is_taken(jump, value);
}

/* Passes the tests for other numbers that follow, as try_jump() would one by one. libseccomp makes
 * rows of hundreds, which every number has to walk. */
static void pass_other_numbers(struct machine *machine, struct state *state)
{
    const struct program program = *machine->program;
    const uint32_t number = machine->number;
    uint32_t last = machine->region.last_number;
    uint32_t pc = state->pc;
    for (;; pc++) {
        const struct sock_filter next = instruction_at(&program, pc + 1);
        if (next.code != JEQ || next.jf || next.k == number)
            break;
        if (next.k > number)
            narrow(&last, next.k - 1);
    }
    machine->bdds->steps += pc - state->pc;
    machine->region.last_number = last;
    state->pc = pc;
}

/* Makes a jump if it is on the number or the architecture. */
static bool try_jump(struct machine *machine, struct state *state, struct sock_filter jump)
{
    bool taken;
    struct region *region = &machine->region;
    if (state->offset == offsetof(struct seccomp_data, nr)) {
        if (!machine->forked && machine->waypoints < MOST_WAYPOINTS)
            machine->trail[machine->waypoints++] =
                (struct waypoint){*state, region->last_arch, region->last_number};
        taken = jump_on_known(jump, machine->number, state->mask, &region->last_number);
    } else if (state->offset == offsetof(struct seccomp_data, arch)) {
        taken = jump_on_known(jump, machine->arch, state->mask, &region->last_arch);
    } else {
        return false;
    }
    state->pc += taken ? jump.jt : jump.jf;
    machine->read_the_call = true;
    if (machine->waypoints == MOST_WAYPOINTS && !machine->stops &&
        state->offset == offsetof(struct seccomp_data, nr) && state->mask == UINT32_MAX)
        pass_other_numbers(machine, state);
    return true;
}

/* Runs on to a fork. If the path ends first, this is false and gives its end. */
static bool run_to_fork(struct machine *machine, struct state *state, bdd *end)
{
    for (;; state->pc++) {
        if (machine->stops && machine->stops[state->pc]) {
            *end = scb_bdd_stop(machine->bdds, state->pc);
            return false;
        }
        const struct sock_filter step = instruction_at(machine->program, state->pc);
        machine->bdds->steps++;
        switch (step.code) {
        case RET:
            *end = scb_bdd_value(machine->bdds, step.k);
            return false;
        case LD:
            state->offset = step.k;
            state->mask = UINT32_MAX;
            break;
        case AND:
            state->mask &= step.k;
            break;
        case JA:
            state->pc += step.k;
            break;
        default:
            if (!try_jump(machine, state, step))
                return true;
        }
    }
}

/* The calls for which a fork's jump is taken. */
static struct bit_test taken_by(const struct machine *machine, const struct state *state)
{
    const struct sock_filter jump = instruction_at(machine->program, state->pc);
    const bool comes_first = state->offset % sizeof(uint64_t) == 0;
    const bool is_high_word = comes_first == machine->program->abi->public.big_endian;
    struct bit_field field = {state->mask, operand_at(state->offset), is_high_word ? 32 : 0};
    switch (jump.code) {
    case JEQ:
        return (struct bit_test){field, jump.k, AT};
    case JGT:
        return (struct bit_test){field, jump.k, ABOVE};
    case JGE:
        return (struct bit_test){field, jump.k, AT | ABOVE};
    default:
        field.mask &= jump.k;
        return (struct bit_test){field, 0, ABOVE};
    }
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
    if (!run_to_fork(machine, state, verdicts))
        return true;
    const struct finished *known = &machine->finished[state->pc];
    *verdicts = known->verdicts;
    return known->round == machine->round && known->offset == state->offset &&
           known->mask == state->mask;
}

static bdd finish_fork(struct machine *machine, const struct fork *fork, bdd not_taken)
{
    const struct state *state = &fork->state;
    struct bdds *bdds = machine->bdds;
    const struct bit_test test = taken_by(machine, state);
    const bdd verdicts = machine->sketches ? scb_bdd_sketch(bdds, scb_bdd_compare(bdds, test),
                                                            fork->taken, not_taken)
                                           : scb_bdd_select(bdds, test, fork->taken, not_taken);
    machine->finished[state->pc] =
        (struct finished){machine->round, state->offset, state->mask, verdicts};
    return verdicts;
}

/* A depth-first walk with a stack of its own: a program can fork thousands of times in a row.
 * The stack holds the forks on the path to `state`. */
static bdd explore(struct machine *machine, struct state state)
{
    size_t depth = 0;
    machine->forked = true;
    while (scb_bdds_work(machine->bdds, 1)) {
        bdd verdicts;
        if (!settle(machine, &state, &verdicts)) {
            machine->stack.count = depth++;
            if (PUSH(machine->bdds->arena, &machine->stack, (struct fork){.state = state}) < 0)
                machine->bdds->error = -ENOMEM;
            state = after(machine, state, true);
            continue;
        }
        for (; depth && machine->stack.items[depth - 1].has_taken; depth--)
            verdicts = finish_fork(machine, &machine->stack.items[depth - 1], verdicts);
        if (!depth)
            return verdicts;
        struct fork *fork = &machine->stack.items[depth - 1];
        fork->has_taken = true;
        fork->taken = verdicts;
        state = after(machine, fork->state, false);
    }
    return BDD_NONE;
}

/* A sweep asks for rising numbers, whose paths mostly start alike. Gives the last place on the
 * previous path that this call also comes to. */
static struct state start_of(struct machine *machine, uint32_t arch, uint32_t number)
{
    if (arch != machine->arch || number < machine->number)
        machine->waypoints = 0;
    while (machine->waypoints) {
        const struct waypoint *last = &machine->trail[--machine->waypoints];
        machine->region = (struct region){last->last_arch, last->last_number, BDD_NONE};
        if (number <= last->last_number)
            return last->state;
    }
    machine->region = (struct region){UINT32_MAX, UINT32_MAX, BDD_NONE};
    return (struct state){0}; /* the accumulator starts at zero */
}

struct region scb_machine_run(void *self, uint32_t arch, uint32_t number)
{
    struct machine *machine = self;
    struct state state = start_of(machine, arch, number);
    machine->arch = arch;
    machine->number = number;
    machine->forked = false;
    if (settle(machine, &state, &machine->region.verdicts))
        return machine->region;

    /* A fork's diagram serves other calls too, unless something below it looks at the call. */
    machine->read_the_call = false;
    const size_t mark = machine->bdds->nodes.count;
    machine->region.verdicts = explore(machine, state);
    /* Nor are the forks kept if they would leave the next syscall little room. */
    const bool crowds =
        !machine->sketches && machine->bdds->nodes.count - mark > LIMIT_DIAGRAM_NODES / 8;
    if (crowds)
        machine->region.verdicts = scb_bdds_collect(machine->bdds, mark, machine->region.verdicts);
    machine->round += machine->read_the_call || crowds;
    return machine->region;
}

bool scb_machine_resume(struct machine *machine, uint32_t pc, bdd *verdicts)
{
    /* Starting with a load, the code cannot depend on what the accumulator held before. A load is
     * never the last instruction. */
    const struct sock_filter load = instruction_at(machine->program, pc);
    if (load.code != LD)
        return false;
    machine->round++;
    machine->read_the_call = false;
    *verdicts = explore(machine, (struct state){pc + 1, load.k, UINT32_MAX});
    return !machine->read_the_call;
}
