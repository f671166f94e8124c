/*
 * The architecture and the number are known, so a jump on them goes one way. A jump on an argument
 * is a fork: both ways are explored, and their diagrams are joined by the jump's condition.
 */
#include "proof/machine.h"

#include <linux/seccomp.h>

#include "base/limits.h"

/* More jumps on the number than these are a row of tests, not a search tree. */
enum { DEEPEST_SEARCH = 24 };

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
    struct sock_filter *code = NEW(bdds->arena, struct sock_filter, program->length);
    struct finished *finished = NEW(bdds->arena, struct finished, program->length);
    if (!code || !finished)
        return -ENOMEM;
    for (size_t pc = 0; pc < program->length; pc++)
        code[pc] = instruction_at(program, pc);
    *machine = (struct machine){
        .bdds = bdds, .program = program, .code = code, .finished = finished, .round = 1};
    return 0;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Whether a comparison holds for a value. Narrows `*room` to how far the value can rise before that
 * changes. The answer is as good as random, so this calculates where it could branch. */
static inline bool holds_for(const struct sock_filter *jump, uint64_t value, uint64_t *room)
{
    /* It holds from `first` on, and no longer at `end`. */
    const uint64_t first = (uint64_t)jump->k + (jump->code == JGT);
    const uint64_t end = jump->code == JEQ ? first + 1 : UINT64_C(1) << 32;
    /* The way to a boundary that is already passed wraps around, and is too long to count. */
    *room = least(*room, least(first - value - 1, end - value - 1));
    return value - first < end - first;
}

/* How far a word can rise with its masked value keeping step: until a carry leaves the mask's
 * lowest run of ones. */
static uint32_t room_in_step(uint32_t word, uint32_t mask)
{
    return mask & ~(mask + 1) & ~word;
}

/* Makes a jump on a known word, and narrows `*last` to the words that surely go the same way. */
static bool jump_on_known(struct sock_filter jump, uint32_t word, uint32_t mask, uint32_t *last)
{
    if (jump.code == JSET) {
        mask &= jump.k;
        jump = (struct sock_filter){.code = JGT, .k = 0};
    }
    uint64_t room = room_in_step(word, mask);
    const bool taken = holds_for(&jump, word & mask, &room);
    /* Without the lowest bit, the value stays as it is until a carry reaches the mask. */
    const uint32_t bits_below_mask = (mask & -mask) - 1;
    narrow(last, mask & 1 ? word + (uint32_t)room : word | bits_below_mask);
    return taken;
}

static uint32_t target_of(const struct sock_filter *jump, uint32_t pc, bool taken)
{
    const uint8_t skipped[] = {jump->jf, jump->jt};
    return pc + 1 + skipped[taken];
}

static bool is_stop(const struct machine *machine, uint32_t pc)
{
    return machine->stops && machine->stops[pc];
}

static bool is_comparison(const struct sock_filter *step)
{
    return step->code == JGE || step->code == JEQ || step->code == JGT;
}

/* Passes the tests for other numbers from `pc` on, as search() would one by one. libseccomp makes
 * rows of hundreds, which every number has to walk. */
static uint32_t pass_other_numbers(struct machine *machine, uint32_t pc)
{
    const struct sock_filter *code = machine->code;
    const uint32_t number = machine->number;
    uint32_t last = machine->last_number;
    const uint32_t first = pc;
    for (; code[pc].code == JEQ && !code[pc].jf && code[pc].k != number; pc++)
        if (code[pc].k > number)
            narrow(&last, code[pc].k - 1);
    machine->bdds->steps += pc - first;
    machine->last_number = last;
    return pc;
}

/* Makes the comparisons of the number that start at `pc`, as jump_on_known() would one by one, and
 * gives the pc after them. The mask has the lowest bit. */
static uint32_t search(struct machine *machine, uint32_t pc, uint32_t mask)
{
    const struct sock_filter *code = machine->code;
    const uint32_t number = machine->number;
    struct waypoint *next = &machine->trail[machine->waypoints];
    const struct waypoint *end = machine->forked ? next : &machine->trail[MOST_WAYPOINTS];
    uint32_t last = machine->last_number;
    uint64_t room = least(last - number, room_in_step(number, mask));
    size_t jumps = 0;
    do {
        /* The trail has a spare place, so this is written first and kept if it is of use. */
        *next = (struct waypoint){pc, mask, machine->last_arch, last};
        pc = target_of(&code[pc], pc, holds_for(&code[pc], number & mask, &room));
        next += (number + room < last) & (next < end);
        last = number + (uint32_t)room;
    } while (is_comparison(&code[pc]) && ++jumps < DEEPEST_SEARCH && !is_stop(machine, pc));
    machine->waypoints = (size_t)(next - machine->trail);
    machine->last_number = last;
    machine->bdds->steps += jumps;
    const bool is_row = jumps == DEEPEST_SEARCH && mask == UINT32_MAX && !machine->stops;
    return is_row ? pass_other_numbers(machine, pc) : pc;
}

/* Makes a jump if it is on the number or the architecture. */
static bool try_jump(struct machine *machine, struct state *state)
{
    const struct sock_filter *jump = &machine->code[state->pc];
    const bool on_number = state->offset == offsetof(struct seccomp_data, nr);
    if (!on_number && state->offset != offsetof(struct seccomp_data, arch))
        return false;
    machine->read_the_call = true;
    if (on_number && is_comparison(jump) && state->mask & 1) {
        state->pc = search(machine, state->pc, state->mask);
        return true;
    }
    const bool taken =
        on_number ? jump_on_known(*jump, machine->number, state->mask, &machine->last_number)
                  : jump_on_known(*jump, machine->arch, state->mask, &machine->last_arch);
    state->pc = target_of(jump, state->pc, taken);
    return true;
}

/* Runs on to a fork. If the path ends first, this is false and gives its end. */
static bool run_to_fork(struct machine *machine, struct state *from, bdd *end)
{
    struct state state = *from;
    while (!is_stop(machine, state.pc)) {
        const struct sock_filter *step = &machine->code[state.pc];
        machine->bdds->steps++;
        if (step->code == RET) {
            *end = scb_bdd_value(machine->bdds, step->k);
            return false;
        }
        if (step->code == LD) {
            state = (struct state){state.pc + 1, step->k, UINT32_MAX};
        } else if (step->code == AND) {
            state = (struct state){state.pc + 1, state.offset, state.mask & step->k};
        } else if (step->code == JA) {
            state.pc += 1 + step->k;
        } else if (!try_jump(machine, &state)) {
            *from = state;
            return true;
        }
    }
    *end = scb_bdd_stop(machine->bdds, state.pc);
    return false;
}

/* The calls for which a fork's jump is taken. */
static struct bit_test taken_by(const struct machine *machine, const struct state *state)
{
    const struct sock_filter jump = machine->code[state->pc];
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
    state.pc = target_of(&machine->code[state.pc], state.pc, taken);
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
        machine->last_arch = last->last_arch;
        machine->last_number = last->last_number;
        if (number <= last->last_number)
            return (struct state){last->pc, offsetof(struct seccomp_data, nr), last->mask};
    }
    machine->last_arch = machine->last_number = UINT32_MAX;
    return (struct state){0}; /* the accumulator starts at zero */
}

static bdd explore_afresh(struct machine *machine, struct state state)
{
    /* A fork's diagram serves other calls too, unless something below it looks at the call. */
    machine->read_the_call = false;
    const size_t mark = machine->bdds->nodes.count;
    const bdd verdicts = explore(machine, state);
    /* Nor are the forks kept if they would leave the next syscall little room. */
    const bool crowds =
        !machine->sketches && machine->bdds->nodes.count - mark > LIMIT_DIAGRAM_NODES / 8;
    machine->round += machine->read_the_call || crowds;
    return crowds ? scb_bdds_collect(machine->bdds, mark, verdicts) : verdicts;
}

struct region scb_machine_run(void *self, uint32_t arch, uint32_t number)
{
    struct machine *machine = self;
    struct state state = start_of(machine, arch, number);
    machine->arch = arch;
    machine->number = number;
    machine->forked = false;
    /* Most runs are a few comparisons from a waypoint to a return. The first instruction is no
     * waypoint, since nothing is loaded there. */
    const bool is_waypoint = state.pc != 0;
    if (is_waypoint)
        state.pc = search(machine, state.pc, state.mask);
    const struct sock_filter *next = &machine->code[state.pc];
    bdd verdicts;
    if (next->code == RET && !is_stop(machine, state.pc))
        verdicts = scb_bdd_value(machine->bdds, next->k);
    else if (!settle(machine, &state, &verdicts))
        verdicts = explore_afresh(machine, state);
    return (struct region){machine->last_arch, machine->last_number, verdicts};
}

bool scb_machine_resume(struct machine *machine, uint32_t pc, bdd *verdicts)
{
    /* Starting with a load, the code cannot depend on what the accumulator held before. A load is
     * never the last instruction. */
    const struct sock_filter load = machine->code[pc];
    if (load.code != LD)
        return false;
    machine->round++;
    machine->read_the_call = false;
    *verdicts = explore(machine, (struct state){pc + 1, load.k, UINT32_MAX});
    return !machine->read_the_call;
}
