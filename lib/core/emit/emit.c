#include "emit/emit.h"

#include <errno.h>
#include <linux/seccomp.h>

#include "emit/assembler.h"
#include "emit/plan.h"

enum { DEEPEST_IN_LINE = 12 };

struct emitter {
    const struct graph *graph;
    const struct abi *abi;
    uint32_t longest_chain;
    struct assembler assembler;
    label *labels; /* by node, plus one; 0 until it is emitted */
};

static uint32_t offset_of_word(unsigned word, const struct abi *abi)
{
    if (word == WORD_ARCH)
        return offsetof(struct seccomp_data, arch);
    if (word == WORD_NUMBER)
        return offsetof(struct seccomp_data, nr);
    const unsigned arg = (word - WORD_ARGS) / 2 % DEFERRED;
    const bool is_high = (word - WORD_ARGS) % 2 == 0;
    const bool comes_first = is_high == abi->public.big_endian;
    return (uint32_t)offsetof(struct seccomp_data, args) + arg * 8 + (comes_first ? 0 : 4);
}

/* Code is written backwards, so whatever is emitted last before a jump is its fall-through. */
static label emit_node(struct emitter *emitter, node_id id);

/* Values that lead to argument tests are tried first, since the kernel cannot cache those calls.
 * Otherwise higher values are, which puts a 64-bit architecture before its 32-bit one. */
static label emit_run(struct emitter *emitter, const struct edge *edges, const struct run *run)
{
    label next = emit_node(emitter, run->target);
    const bool has_urgent = run[1].urgent > run->urgent;
    for (int urgent = 0; urgent <= has_urgent; urgent++)
        for (uint32_t i = run->first; i < run->end; i++)
            if (edges[i].to != run->target &&
                emitter->graph->nodes.items[edges[i].to].tests_args == urgent)
                next = scb_asm_branch(&emitter->assembler, JEQ, edges[i].from,
                                      emit_node(emitter, edges[i].to), next);
    return next;
}

/* The first run of the upper half, by weight. Each half has at least one. */
static size_t balance(const struct run *runs, size_t count)
{
    const uint32_t ends = runs[0].weight + runs[count].weight;
    size_t split = 1;
    while (split + 1 < count && runs[split].weight + runs[split + 1].weight < ends)
        split++;
    return split;
}

/* A binary search over the runs. The half with more argument tests falls through. */
static label emit_search(struct emitter *emitter, const struct edge *edges, const struct run *runs,
                         size_t count)
{
    if (count == 1)
        return emit_run(emitter, edges, runs);
    const size_t split = balance(runs, count);
    label low;
    label high;
    if (runs[count].urgent - runs[split].urgent > runs[split].urgent - runs[0].urgent) {
        low = emit_search(emitter, edges, runs, split);
        high = emit_search(emitter, edges, runs + split, count - split);
    } else {
        high = emit_search(emitter, edges, runs + split, count - split);
        low = emit_search(emitter, edges, runs, split);
    }
    return scb_asm_branch(&emitter->assembler, JGE, edges[runs[split].first].from, high, low);
}

/* What follows the load of the node's word. */
static label emit_tests(struct emitter *emitter, const struct graph_node *node)
{
    struct assembler *assembler = &emitter->assembler;
    const struct edge *edges = edges_of(emitter->graph, node);
    /* Placing nodes inside their parent's search nests deeply, so only shallow graphs get that. */
    for (uint32_t i = 0; node->depth > DEEPEST_IN_LINE && i < node->edge_count; i++)
        emit_node(emitter, edges[i].to);
    if (is_bit_test(node, edges) && !emitter->graph->without_jset) {
        const label if_set = emit_node(emitter, edges[1].to);
        return scb_asm_branch(assembler, JSET, node->mask, if_set, emit_node(emitter, edges[0].to));
    }
    if (node->edge_count > MOST_EDGES && !assembler->error)
        assembler->error = -E2BIG;
    if (assembler->error)
        return 0;
    size_t count;
    const struct run *runs =
        scb_plan_runs(emitter->graph, node, emitter->longest_chain, assembler->arena, &count);
    if (!runs) {
        assembler->error = -ENOMEM;
        return 0;
    }
    const label search = emit_search(emitter, edges, runs, count);
    if (node->mask == UINT32_MAX)
        return search;
    return scb_asm_step(assembler, AND, node->mask, search);
}

/* The proof stops at the start of each link, so that is a load of its own. A diagram that tests
 * nothing gets an idle one. */
static label emit_link(struct emitter *emitter, node_id diagram)
{
    const struct graph_node *node = &emitter->graph->nodes.items[diagram];
    if (!node->edge_count)
        return scb_asm_landmark(&emitter->assembler, offset_of_word(WORD_ARGS, emitter->abi),
                                emit_node(emitter, diagram));
    return scb_asm_landmark(&emitter->assembler, offset_of_word(node->word, emitter->abi),
                            emit_tests(emitter, node));
}

static label emit_node(struct emitter *emitter, node_id id)
{
    struct assembler *assembler = &emitter->assembler;
    if (emitter->labels[id] || assembler->error)
        return emitter->labels[id] - 1;
    const struct graph_node *node = &emitter->graph->nodes.items[id];
    label start;
    if (node->word == WORD_LEAF)
        start = scb_asm_return(assembler, node->mask);
    else if (node->word == WORD_LINK)
        start = emit_link(emitter, node->mask);
    else
        start = scb_asm_step(assembler, LD, offset_of_word(node->word, emitter->abi),
                             emit_tests(emitter, node));
    emitter->labels[id] = start + 1;
    return start;
}

static int emit_graph(const struct graph *graph, node_id root, const struct abi *abi,
                      uint32_t longest_chain, struct program *program)
{
    SCOPED_ARENA scratch = {0};
    struct emitter *emitter = NEW(&scratch, struct emitter, 1);
    label *labels = NEW(&scratch, label, graph->nodes.count);
    if (!emitter || !labels)
        return -ENOMEM;
    *emitter = (struct emitter){.graph = graph,
                                .abi = abi,
                                .longest_chain = longest_chain,
                                .assembler.arena = &scratch,
                                .labels = labels};
    /* Each link finds its successors emitted, so a long chain causes no deep recursion. */
    for (size_t i = 0; i < graph->links.count; i++)
        emit_node(emitter, graph->links.items[i].node);
    TRY(scb_asm_finish(&emitter->assembler, emit_node(emitter, root), abi, graph->results,
                       program));
    for (size_t i = 0; i < graph->links.count; i++) {
        const struct graph_link *link = &graph->links.items[i];
        link->outline->pc = (uint32_t)program->length - labels[link->node];
    }
    return 0;
}

int scb_emit(const struct graph *graph, node_id root, const struct abi *abi,
             struct program *program)
{
    /* A program that does not fit gives up speed for room. */
    static const uint16_t longest_chains[] = {USUAL_CHAIN, 24, 96, 1024};
    int result = -E2BIG;
    for (size_t i = 0; result == -E2BIG && i < COUNT_OF(longest_chains); i++)
        result = emit_graph(graph, root, abi, longest_chains[i], program);
    return result;
}
