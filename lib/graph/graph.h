/*
 * The decision graph. A node looks at one word of a call through a mask, and each of its edges
 * takes an interval of the result. Variables come in a fixed order and equal nodes are one node,
 * so graphs that decide alike are the same node however they were built.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef uint32_t node_id;

/* In the order in which whole words are tested: an argument's high one before its low one. */
enum word { WORD_ARCH, WORD_NUMBER, WORD_ARGS, WORD_LEAF = UINT8_MAX };

#define HIGH_WORD(arg) (WORD_ARGS + 2U * (arg))
#define LOW_WORD(arg) (HIGH_WORD(arg) + 1)

struct edge {
    uint32_t from; /* up to the next edge's */
    node_id to;
};

struct node {
    uint32_t mask; /* in a leaf, the verdict */
    uint32_t first_edge;
    uint32_t edge_count;
    uint32_t hash;
    uint8_t word;
    bool tests_args; /* itself, or further down */
    uint16_t depth;
};

/* Leaves that stand in for a part that is still to come. No verdict has these values. */
#define HOLE_PASS 0xfffffffeU
#define HOLE_FAIL 0xffffffffU

struct graph {
    struct arena *arena;
    VECTOR(struct node) nodes;
    VECTOR(struct edge) edges;
    VECTOR(struct edge) pending; /* a stack of the edges of unfinished nodes */
    node_id *index;
    struct filled *filled;
    size_t index_size;
    size_t steps;
    int error; /* -ENOMEM or -E2BIG; sticky, and results mean nothing while it is set */
};

int scb_graph_init(struct graph *graph, struct arena *arena);

node_id scb_graph_leaf(struct graph *graph, uint32_t verdict);

/* To make a node: note pending.count, add edges in rising order from 0, then finish with that
 * mark. An edge replaces an earlier one that starts at the same value. */
void scb_graph_edge(struct graph *graph, uint32_t from, node_id to);
node_id scb_graph_finish(struct graph *graph, size_t mark, unsigned word, uint32_t mask);

/* Goes one of three ways as (word & mask) is below, at or above `value`. The three may test only
 * later variables. */
node_id scb_graph_compare(struct graph *graph, unsigned word, uint32_t mask, uint32_t value,
                          node_id below, node_id at, node_id above);

/* `outer`, with every path that ends in the leaf `hole` going on to `inner`. */
node_id scb_graph_fill(struct graph *graph, node_id outer, node_id hole, node_id inner);
