#include "graph/lift.h"

#include <errno.h>
#include <linux/seccomp.h>

#include "names/syscalls.h"

/* What the accumulator holds: word & mask. */
struct held {
    uint32_t word, mask;
};

struct lifted {
    uint32_t round; /* valid for one syscall */
    struct held held;
    node_id node;
};

struct lifter {
    struct graph *graph;
    const struct program *program;
    struct lifted *known; /* by pc */
    uint32_t round;
    uint32_t constants[WORD_ARGS]; /* the architecture and the number */
};

static node_id lift_from(struct lifter *lifter, size_t pc, struct held held);

static node_id give_up(struct lifter *lifter)
{
    if (!lifter->graph->error)
        lifter->graph->error = -EOPNOTSUPP;
    return 0;
}

/* WORD_LEAF for the instruction pointer, which no policy tests. */
static uint32_t word_at(uint32_t offset, const struct abi *abi)
{
    if (offset < offsetof(struct seccomp_data, instruction_pointer))
        return offset == offsetof(struct seccomp_data, nr) ? WORD_NUMBER : WORD_ARCH;
    if (offset < offsetof(struct seccomp_data, args))
        return WORD_LEAF;
    const uint32_t arg = (offset - (uint32_t)offsetof(struct seccomp_data, args)) / 8;
    return (offset % 8 == 0) == abi->public.big_endian ? HIGH_WORD(arg) : LOW_WORD(arg);
}

static node_id lift_branch(struct lifter *lifter, size_t pc, struct held held)
{
    struct lifted *known = &lifter->known[pc];
    if (known->round == lifter->round && known->held.word == held.word &&
        known->held.mask == held.mask)
        return known->node;

    struct graph *graph = lifter->graph;
    const struct sock_filter jump = instruction_at(lifter->program, pc);
    const node_id taken = lift_from(lifter, pc + 1 + jump.jt, held);
    const node_id not_taken = lift_from(lifter, pc + 1 + jump.jf, held);
    const node_id pass = scb_graph_leaf(graph, HOLE_PASS);
    const node_id fail = scb_graph_leaf(graph, HOLE_FAIL);
    const node_id test =
        scb_graph_compare(graph, held.word, held.mask, jump.k, fail, jump.code == JGT ? fail : pass,
                          jump.code == JEQ ? fail : pass);
    const node_id node =
        scb_graph_fill(graph, scb_graph_fill(graph, test, pass, taken), fail, not_taken);
    *known = (struct lifted){lifter->round, held, node};
    return node;
}

/* Follows the tests of architecture and number, whose outcome is known, without building nodes. */
static node_id lift_from(struct lifter *lifter, size_t pc, struct held held)
{
    for (; !lifter->graph->error; pc++) {
        const struct sock_filter step = instruction_at(lifter->program, pc);
        if (step.code == JEQ || step.code == JGT || step.code == JGE) {
            if (held.word >= WORD_ARGS)
                return held.word == WORD_LEAF ? give_up(lifter) : lift_branch(lifter, pc, held);
            const uint32_t value = lifter->constants[held.word] & held.mask;
            pc += (value == step.k ? step.code != JGT : value > step.k && step.code != JEQ)
                      ? step.jt
                      : step.jf;
        } else if (step.code == LD) {
            held = (struct held){word_at(step.k, lifter->program->abi), UINT32_MAX};
        } else if (step.code == AND) {
            held.mask &= step.k;
        } else if (step.code == JA) {
            pc += step.k;
        } else {
            return step.code == RET ? scb_graph_leaf(lifter->graph, step.k) : give_up(lifter);
        }
    }
    return 0;
}

int scb_lift(struct graph *graph, const struct program *program, node_id *bodies)
{
    struct lifter lifter = {graph,
                            program,
                            NEW(graph->arena, struct lifted, program->length),
                            0,
                            {[WORD_ARCH] = program->abi->public.audit_arch}};
    if (!lifter.known)
        return -ENOMEM;
    const struct syscall_table table = table_of(program->abi);
    for (uint32_t slot = 0; slot < table.count; slot++) {
        lifter.round = slot + 1;
        lifter.constants[WORD_NUMBER] = table.rows[slot].number;
        bodies[slot] = lift_from(&lifter, 0, (struct held){WORD_ARCH, 0});
    }
    return graph->error;
}
