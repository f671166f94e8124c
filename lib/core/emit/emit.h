/* From the graph to a program. */
#pragma once

#include "bpf/program.h"
#include "graph/graph.h"

/* The bytes depend on the graph's shape alone. -E2BIG if the kernel would refuse their length.
 * Each link's outline gets its place in the program. */
int scb_emit(const struct graph *graph, node_id root, const struct abi *abi,
             struct program *program);
