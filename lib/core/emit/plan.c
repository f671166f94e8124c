#include "emit/plan.h"

enum {
    WIDEST_TRIED = 512,  /* loading tries each number once, but none far past an ABI's last */
    URGENT_WEIGHT = 128, /* a syscall whose arguments are tested walks its path on every call */
};

/* The cheapest way found to cover the edges before this one: its cost, and its last run. */
struct cut {
    uint64_t cost; /* 0 until one is found */
    node_id target;
    uint32_t first : 31;
    bool single : 1; /* this edge holds one value */
};

/* Offers each run that starts at `first` and has this target. */
static void extend(const struct graph_node *node, const struct edge *edges, struct cut *cuts,
                   uint32_t first, node_id target, uint32_t longest_chain)
{
    /* Against 1 for each step down a chain, an instruction costs more than the longest. */
    const uint64_t instruction = (uint64_t)(longest_chain + 2) * (longest_chain + 2);
    uint64_t cost = cuts[first].cost + instruction;
    uint32_t chain = 0;
    for (uint32_t i = first; i < node->edge_count; i++) {
        if (edges[i].to != target) {
            if (++chain > longest_chain || !cuts[i].single)
                return;
            cost += instruction + chain;
        }
        if (!cuts[i + 1].cost || cost < cuts[i + 1].cost)
            cuts[i + 1] = (struct cut){cost, target, first & INT32_MAX, cuts[i + 1].single};
    }
}

static void weigh(struct run *run, const struct graph *graph, const struct graph_node *node)
{
    const struct edge *edges = edges_of(graph, node);
    for (uint32_t i = run->first; i < run->end; i++) {
        const bool urgent = graph->nodes.items[edges[i].to].tests_args;
        run->urgent += urgent;
        run->weight++;
        if (node->word != WORD_NUMBER)
            continue;
        if (urgent)
            run->weight += URGENT_WEIGHT;
        const bool is_last = i + 1 == node->edge_count;
        if (!is_last && edges[i + 1].from - edges[i].from <= WIDEST_TRIED)
            run->weight += edges[i + 1].from - edges[i].from;
    }
}

struct run *scb_plan_runs(const struct graph *graph, const struct graph_node *node,
                          uint32_t longest_chain, struct arena *arena, size_t *count)
{
    const struct edge *edges = edges_of(graph, node);
    SCOPED_ARENA scratch = {0};
    struct cut *cuts = NEW(&scratch, struct cut, node->edge_count + 1);
    if (!cuts)
        return NULL;
    for (uint32_t i = 0; i < node->edge_count; i++)
        cuts[i].single = holds_one_value(node, edges, i);
    for (uint32_t first = 0; first < node->edge_count; first++) {
        /* A run's target is that of one of its edges, with only single values before it. */
        for (uint32_t i = first; i < node->edge_count && i <= first + USUAL_CHAIN; i++) {
            const bool tried = i >= first + 2 && edges[i].to == edges[i - 2].to;
            if (!tried)
                extend(node, edges, cuts, first, edges[i].to, longest_chain);
            if (!cuts[i].single)
                break;
        }
    }

    /* The cheapest runs are found by walking back from the end. */
    *count = 0;
    for (uint32_t end = node->edge_count; end; end = cuts[end].first)
        ++*count;
    struct run *runs = NEW(arena, struct run, *count);
    size_t at = *count;
    for (uint32_t end = node->edge_count; runs && end; end = cuts[end].first) {
        runs[--at] = (struct run){cuts[end].first, end, cuts[end].target, 0, 0};
        weigh(&runs[at], graph, node);
    }
    return runs;
}
