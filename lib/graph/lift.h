/* From libseccomp's program to the graph. */
#pragma once

#include "bpf/program.h"
#include "graph/graph.h"

/* Gives, by slot, what a valid program decides for each syscall of its ABI. -EOPNOTSUPP if it
 * does something that libseccomp's programs do not. */
int scb_lift(struct graph *graph, const struct program *program, node_id *bodies);
