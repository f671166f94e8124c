/*
 * Plans the search over one node's edges. They are cut into runs: within a run, every edge either
 * goes to the run's target or holds a single value, which costs one jeq and no boundary.
 */
#pragma once

#include "bpf/program.h"
#include "graph/graph.h"

/* A run's jeq are a chain, which a call goes down one by one. Longer chains save boundaries. */
enum { USUAL_CHAIN = 6 };

struct run {
    uint32_t first, end; /* edges of the node */
    node_id target;
    /* Sums over the runs before this one. */
    uint32_t urgent; /* how many edges lead to argument tests */
    uint32_t weight; /* how often the kernel is expected to come that way */
};

/* A jump makes at most two boundaries, so a node with more edges fits in no program. */
enum { MOST_EDGES = 2 * BPF_MAXINSNS };

/* Gives the runs that need the fewest instructions, and behind them an empty one with the sums of
 * all. NULL when memory runs out. */
struct run *scb_plan_runs(const struct graph *graph, const struct graph_node *node,
                          uint32_t longest_chain, struct arena *arena, size_t *count);
