#include "emit/emit.h"

#include <errno.h>
#include <linux/seccomp.h>

#include "emit/assembler.h"
#include "emit/plan.h"

enum { DEEPEST_IN_LINE = 12 };

struct emitter {
    const struct graph *graph;
    const struct abi *abi;
    struct assembler assembler;
    label *labels; /* by node, plus one */
};

static uint32_t offset_of_word(unsigned word, const struct abi *abi)
{
    if (word == WORD_ARCH)
        return offsetof(struct seccomp_data, arch);
    if (word == WORD_NUMBER)
        return offsetof(struct seccomp_data, nr);
    const unsigned arg = (word - WORD_ARGS) / 2;
    const bool comes_first = (word == HIGH_WORD(arg)) == abi->public.big_endian;
    return (uint32_t)offsetof(struct seccomp_data, args) + arg * 8 + (comes_first ? 0 : 4);
}

/* Code is written backwards, so whatever is emitted last before a jump is its fall-through. */
static label emit_node(struct emitter *emitter, node_id id);

/* Values that lead to argument tests are tried first, since the kernel cannot cache those calls.
 * Otherwise higher values are, which puts a 64-bit architecture before its 32-bit one. */
static label emit_run(struct emitter *emitter, const struct edge *edges, const struct run *run)
{
    label next = emit_node(emitter, run->target);
    for (int urgent = 0; urgent <= 1; urgent++)
        for (uint32_t i = run->first; i < run->end; i++)
            if (edges[i].to != run->target &&
                emitter->graph->nodes.items[edges[i].to].tests_args == urgent)
                next = scb_asm_branch(&emitter->assembler, JEQ, edges[i].from,
                                      emit_node(emitter, edges[i].to), next);
    return next;
}

/* Splits where the weight is halved. The side with more argument tests falls through. */
static label emit_search(struct emitter *emitter, const struct edge *edges, const struct run *runs,
                         size_t count)
{
    if (count == 1)
        return emit_run(emitter, edges, runs);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += runs[i].weight;
    size_t split = 1;
    for (uint64_t left = runs[0].weight;
         split + 1 < count && 2 * left + runs[split].weight < total;)
        left += runs[split++].weight;
    int lean = 0;
    for (size_t i = 0; i < count; i++)
        lean += i < split ? -runs[i].urgent : runs[i].urgent;

    label low = lean > 0 ? emit_search(emitter, edges, runs, split) : 0;
    const label high = emit_search(emitter, edges, runs + split, count - split);
    if (lean <= 0)
        low = emit_search(emitter, edges, runs, split);
    return scb_asm_branch(&emitter->assembler, JGE, edges[runs[split].first].from, high, low);
}

/* What follows the load of the node's word. */
static label emit_tests(struct emitter *emitter, const struct node *node, const struct edge *edges)
{
    struct assembler *assembler = &emitter->assembler;
    const bool masked = node->mask != UINT32_MAX;
    if (masked && node->edge_count == 2 && edges[1].from == (node->mask & -node->mask)) {
        const label if_set = emit_node(emitter, edges[1].to);
        return scb_asm_branch(assembler, JSET, node->mask, if_set, emit_node(emitter, edges[0].to));
    }
    size_t count;
    const struct run *runs = scb_plan_runs(emitter->graph, node, &count);
    if (!runs) {
        assembler->error = -ENOMEM;
        return 0;
    }
    const label search = emit_search(emitter, edges, runs, count);
    return masked ? scb_asm_step(assembler, AND, node->mask, search) : search;
}

static label emit_node(struct emitter *emitter, node_id id)
{
    struct assembler *assembler = &emitter->assembler;
    if (emitter->labels[id] || assembler->error)
        return emitter->labels[id] - 1;
    const struct node *node = &emitter->graph->nodes.items[id];
    const struct edge *edges = emitter->graph->edges.items + node->first_edge;
    /* Placing nodes inside their parent's search nests deeply, so only shallow graphs get that. */
    for (uint32_t i = 0; node->depth > DEEPEST_IN_LINE && i < node->edge_count; i++)
        emit_node(emitter, edges[i].to);
    const label start = node->word == WORD_LEAF
                            ? scb_asm_return(assembler, node->mask)
                            : scb_asm_step(assembler, LD, offset_of_word(node->word, emitter->abi),
                                           emit_tests(emitter, node, edges));
    emitter->labels[id] = start + 1;
    return start;
}

int scb_emit(const struct graph *graph, node_id root, const struct abi *abi,
             struct program *program)
{
    struct emitter emitter = {
        graph, abi, {.arena = graph->arena}, NEW(graph->arena, label, graph->nodes.count)};
    if (!emitter.labels)
        return -ENOMEM;
    return scb_asm_finish(&emitter.assembler, emit_node(&emitter, root), abi, program);
}
