/*
 * The decision graph. A node looks at one word of a call through a mask, and each of its edges
 * takes an interval of the result. Variables come in a fixed order and equal nodes are one node,
 * so graphs that decide alike are the same node however they were built.
 *
 * A link is a leaf that stands for another diagram, which starts the order of variables afresh.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/bits.h"
#include "bpf/outline.h"

typedef uint32_t node_id;

/* In the order in which whole words are tested: an argument's high one before its low one. Each
 * argument is there twice, so that it can be put after all the others. */
enum word { WORD_ARCH, WORD_NUMBER, WORD_ARGS, WORD_LINK = UINT8_MAX - 1, WORD_LEAF };
enum { DEFERRED = 6 }; /* added to an argument's index */

#define HIGH_WORD(arg) (WORD_ARGS + 2U * (arg))
#define LOW_WORD(arg) (HIGH_WORD(arg) + 1)

struct edge {
    uint32_t from; /* up to the next edge's */
    node_id to;
};

struct graph_node {
    uint32_t mask; /* in a leaf, the verdict; in a link, its diagram */
    uint32_t first_edge;
    uint32_t edge_count;
    uint32_t hash;
    uint32_t visit; /* the last walk that came here */
    uint8_t word;
    uint8_t depth;
    /* Both: itself, or further down. */
    bool tests_args;
    bool has_hole;
};

/* The emitter notes in `outline` where it puts the link. */
struct graph_link {
    node_id node;
    struct link *outline;
};

/* Leaves that stand in for a part that is still to come. No verdict has these values. */
#define HOLE_MATCH 0xfffffffcU
#define HOLE_EQUAL 0xfffffffdU
#define HOLE_PASS 0xfffffffeU
#define HOLE_FAIL 0xffffffffU

struct recent_leaf {
    uint32_t verdict;
    node_id leaf; /* or 0 */
};

struct graph {
    struct arena *arena;
    struct arena *results; /* for the program and its outline, which outlive the graph */
    VECTOR(struct graph_node) nodes;
    VECTOR(struct edge) edges;
    VECTOR(struct edge) pending;     /* a stack of the edges of unfinished nodes */
    VECTOR(struct graph_link) links; /* each leads only to earlier ones */
    node_id *index;
    struct recent_leaf recent[16]; /* by a hash of the verdict */
    struct filled *filled;
    size_t index_size;
    size_t steps, step_limit; /* a step is an edge */
    size_t edge_limit;        /* on those that are held at one time */
    uint32_t visits;
    bool without_jset; /* as in the policy */
    int error;         /* -ENOMEM or -E2BIG; sticky, and results mean nothing while it is set */
};

int scb_graph_init(struct graph *graph, struct arena *arena, struct arena *results);

/* Sets the error unless there is one, and gives a node that means nothing. */
node_id scb_graph_fail(struct graph *graph, int error);

/* Between these, running past `steps`, or a limit of depth or size, only fails the attempt. */
void scb_graph_begin_attempt(struct graph *graph, size_t steps);
bool scb_graph_end_attempt(struct graph *graph);

/* May free the nodes that were made since nodes.count was `mark`, but for the diagram `kept`, whose
 * new id it gives. None of them may be a link. */
node_id scb_graph_collect(struct graph *graph, size_t mark, node_id kept);

/* The leaf for a verdict. The second is quicker: a policy has the same few again and again. */
node_id scb_graph_find_leaf(struct graph *graph, uint32_t verdict);

static inline node_id scb_graph_leaf(struct graph *graph, uint32_t verdict)
{
    struct recent_leaf *recent = &graph->recent[verdict * 0xcc9e2d51U >> 28];
    if (recent->verdict != verdict || !recent->leaf)
        *recent = (struct recent_leaf){verdict, scb_graph_find_leaf(graph, verdict)};
    return recent->leaf;
}

node_id scb_graph_link(struct graph *graph, node_id diagram, struct link *outline);

/* To make a node: note pending.count, add edges in rising order from 0, then finish with that
 * mark. An edge replaces an earlier one that starts at the same value. */
static inline void scb_graph_edge(struct graph *graph, uint32_t from, node_id to)
{
    if (graph->steps == graph->step_limit) {
        scb_graph_fail(graph, -E2BIG);
        return;
    }
    graph->steps++;
    if (PUSH(graph->arena, &graph->pending, ((struct edge){from, to})) < 0)
        scb_graph_fail(graph, -ENOMEM);
}

node_id scb_graph_finish(struct graph *graph, size_t mark, unsigned word, uint32_t mask);

/* Goes one of three ways as (word & mask) is below, at or above `value`. The three may test only
 * later variables. */
node_id scb_graph_compare(struct graph *graph, unsigned word, uint32_t mask, uint32_t value,
                          node_id below, node_id at, node_id above);

/* `outer`, with every path that ends in the leaf `hole` going on to `inner`. */
node_id scb_graph_fill(struct graph *graph, node_id outer, node_id hole, node_id inner);

/* Two searches over the number without one of its bits, as one: `if_clear` and `if_set` say where
 * that bit leads. It is tested only where they differ. */
node_id scb_graph_by_bit(struct graph *graph, uint32_t bit, node_id if_clear, node_id if_set);

/* How many instructions a diagram would take if each node tried its edges one after another. */
size_t scb_graph_length(struct graph *graph, node_id id);

/* The same for what a diagram adds to the one that was measured last. */
size_t scb_graph_added_length(struct graph *graph, node_id id);

static inline const struct edge *edges_of(const struct graph *graph, const struct graph_node *node)
{
    return graph->edges.items + node->first_edge;
}

/* Whether only one value of the masked word takes this edge. */
static inline bool holds_one_value(const struct graph_node *node, const struct edge *edges,
                                   uint32_t i)
{
    uint64_t second;
    if (!next_match((uint64_t)edges[i].from + 1, ~(uint64_t)node->mask, 0, &second))
        return true;
    return i + 1 < node->edge_count && edges[i + 1].from == second;
}

/* Whether a node only asks if any bit of its mask is set. */
static inline bool is_bit_test(const struct graph_node *node, const struct edge *edges)
{
    const uint32_t lowest_bit = node->mask & -node->mask;
    return node->mask != UINT32_MAX && node->edge_count == 2 && edges[1].from == lowest_bit;
}
