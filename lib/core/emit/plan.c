#include "emit/plan.h"

enum {
    WIDEST_TRIED = 512,  /* loading tries each number once, but none far past an ABI's last */
    URGENT_WEIGHT = 128, /* a syscall whose arguments are tested walks its path on every call */
};

/* A way to cover the edges before some edge: its cost, and the first edge of its last run. They
 * share a word, so that taking the better of two needs no branch. */
typedef uint64_t cut;

enum { COST_SHIFT = 16 };
_Static_assert(MOST_EDGES <= UINT16_MAX, "an edge's index fits");

static uint32_t first_of(cut way)
{
    return (uint16_t)way;
}

/* Offers each run that starts at `first`. Its target is that edge's: a single value in front is
 * cheaper as a run of its own. */
static void extend(const struct graph_node *node, const struct edge *edges, cut *best,
                   uint32_t first, uint64_t longest_chain)
{
    /* Against 1 for each step down a chain, an instruction costs more than the longest. */
    const uint64_t instruction = (longest_chain + 2) * (longest_chain + 2);
    uint64_t cost = (best[first] >> COST_SHIFT) + instruction;
    uint64_t chain = 0;
    for (uint32_t i = first; i < node->edge_count; i++) {
        if (edges[i].to == edges[first].to) {
            const cut way = cost << COST_SHIFT | first;
            best[i + 1] = way < best[i + 1] ? way : best[i + 1];
        } else if (++chain <= longest_chain && holds_one_value(node, edges, i)) {
            cost += instruction + chain;
        } else {
            return;
        }
    }
}

static void weigh(struct run *runs, const struct graph *graph, const struct graph_node *node)
{
    const struct edge *edges = edges_of(graph, node);
    uint32_t urgent = 0;
    uint32_t weight = 0;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const bool is_urgent = graph->nodes.items[edges[i].to].tests_args;
        urgent += is_urgent;
        weight++;
        if (node->word == WORD_NUMBER) {
            const bool is_last = i + 1 == node->edge_count;
            const uint32_t width = is_last ? 0 : edges[i + 1].from - edges[i].from;
            weight += is_urgent * (uint32_t)URGENT_WEIGHT + (width <= WIDEST_TRIED ? width : 0);
        }
        runs[1].urgent = urgent;
        runs[1].weight = weight;
        runs += i + 1 == runs->end;
    }
}

struct run *scb_plan_runs(const struct graph *graph, const struct graph_node *node,
                          uint32_t longest_chain, struct arena *arena, size_t *count)
{
    const struct edge *edges = edges_of(graph, node);
    SCOPED_ARENA scratch = {0};
    cut *best = NEW(&scratch, cut, node->edge_count + 1);
    if (!best)
        return NULL;
    memset(best + 1, 0xff, node->edge_count * sizeof *best);
    for (uint32_t first = 0; first < node->edge_count; first++)
        extend(node, edges, best, first, longest_chain);

    /* The cheapest runs are found by walking back from the end. */
    *count = 0;
    for (uint32_t end = node->edge_count; end; end = first_of(best[end]))
        ++*count;
    struct run *runs = NEW(arena, struct run, *count + 1);
    if (!runs)
        return NULL;
    size_t at = *count;
    for (uint32_t end = node->edge_count; end; end = first_of(best[end]))
        runs[--at] = (struct run){first_of(best[end]), end, edges[first_of(best[end])].to, 0, 0};
    weigh(runs, graph, node);
    return runs;
}
