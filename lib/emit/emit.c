#include "emit/emit.h"

#include <errno.h>
#include <linux/seccomp.h>

#include "emit/assembler.h"
#include "emit/plan.h"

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

static label label_of(const struct emitter *emitter, node_id id)
{
    return emitter->labels[id] - 1;
}

static bool is_urgent(const struct emitter *emitter, node_id id)
{
    const uint8_t word = emitter->graph->nodes.items[id].word;
    return word >= WORD_ARGS && word != WORD_LEAF;
}

/* Values that lead to argument tests are tried first, since the kernel cannot cache those calls.
 * Otherwise higher values are, which puts a 64-bit architecture before its 32-bit one. */
static label emit_run(struct emitter *emitter, const struct edge *edges, const struct run *run)
{
    label next = label_of(emitter, run->target);
    for (int urgent = 0; urgent <= 1; urgent++)
        for (uint32_t i = run->first; i < run->end; i++)
            if (edges[i].to != run->target && is_urgent(emitter, edges[i].to) == urgent)
                next = scb_asm_branch(&emitter->assembler, JEQ, edges[i].from,
                                      label_of(emitter, edges[i].to), next);
    return next;
}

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
    const label high = emit_search(emitter, edges, runs + split, count - split);
    const label low = emit_search(emitter, edges, runs, split);
    return scb_asm_branch(&emitter->assembler, JGE, edges[runs[split].first].from, high, low);
}

/* What follows the load of the node's word. */
static label emit_tests(struct emitter *emitter, const struct node *node, const struct edge *edges)
{
    struct assembler *assembler = &emitter->assembler;
    const bool masked = node->mask != UINT32_MAX;
    if (masked && node->edge_count == 2 && edges[1].from == (node->mask & -node->mask))
        return scb_asm_branch(assembler, JSET, node->mask, label_of(emitter, edges[1].to),
                              label_of(emitter, edges[0].to));
    size_t count;
    const struct run *runs = scb_plan_runs(emitter->graph, node, &count);
    if (!runs) {
        assembler->error = -ENOMEM;
        return 0;
    }
    const label search = emit_search(emitter, edges, runs, count);
    return masked ? scb_asm_step(assembler, AND, node->mask, search) : search;
}

static void emit_node(struct emitter *emitter, node_id id)
{
    struct assembler *assembler = &emitter->assembler;
    if (emitter->labels[id] || assembler->error)
        return;
    const struct node *node = &emitter->graph->nodes.items[id];
    if (node->word == WORD_LEAF) {
        emitter->labels[id] = scb_asm_return(assembler, node->mask) + 1;
        return;
    }
    const struct edge *edges = emitter->graph->edges.items + node->first_edge;
    for (uint32_t i = 0; i < node->edge_count; i++)
        emit_node(emitter, edges[i].to);
    if (assembler->error)
        return;
    const label tests = emit_tests(emitter, node, edges);
    emitter->labels[id] =
        scb_asm_step(assembler, LD, offset_of_word(node->word, emitter->abi), tests) + 1;
}

int scb_emit(const struct graph *graph, node_id root, const struct abi *abi,
             struct program *program)
{
    struct emitter emitter = {
        graph, abi, {.arena = graph->arena}, NEW(graph->arena, label, graph->nodes.count)};
    if (!emitter.labels)
        return -ENOMEM;
    emit_node(&emitter, root);
    return scb_asm_finish(&emitter.assembler, label_of(&emitter, root), abi, program);
}
