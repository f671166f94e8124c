/* YAML, as Kubernetes reads it. */
#pragma once

#include "input/origin.h"

/* Appends the text's documents, or reports why it cannot. */
bool parse_yaml(struct source *source, node_list *documents, struct report *report);

/* Gives a scalar without quotes, whose node is a string so far, the type that Kubernetes gives it.
 * Returns false for infinity and NaN, which Kubernetes refuses. */
bool resolve_scalar(struct node *node);
