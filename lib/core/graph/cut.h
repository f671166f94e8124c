/*
 * Cuts a syscall's rules into groups whose diagrams stay small. One diagram for all can grow
 * exponentially, but a chain of groups grows only with the number of conditions.
 */
#pragma once

#include "graph/lower.h"

/* A group, lowered. Its diagram ends in HOLE_FAIL where the next piece takes over. */
struct piece {
    struct group group;
    node_id diagram;
    size_t length; /* about how many instructions it takes, with its inner pieces */
    /* The last of the pieces that the diagram's HOLE_PASS leads to, or NULL. The diagram is then
     * the test of one condition that all the rules share. */
    struct piece *inner;
    struct piece *previous;
};

enum cutting {
    CUT_WHERE_SHORTER, /* keeps one diagram unless a chain is shorter, though the proof may balk */
    CUT_ALWAYS,        /* keeps only those that are easy on the proof */
    CUT_NEVER,
};

struct cutter {
    struct graph *graph;
    enum cutting cutting;
    bool both_widths;   /* the filter has 64-bit and 32-bit ABIs */
    size_t spare_steps; /* for trying single diagrams where a chain is at hand */
};

/* Gives the last piece, or NULL with the graph's error set. */
struct piece *scb_cut(struct cutter *cutter, struct group group);

static inline size_t chain_length(const struct piece *last)
{
    size_t length = 0;
    for (; last; last = last->previous)
        length += last->length;
    return length;
}

static inline bool is_one_diagram(const struct piece *last)
{
    return !last->previous && !last->inner;
}
