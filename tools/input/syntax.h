/* Between text and trees. */
#pragma once

#include "input/node.h"

struct flaw {
    const char *message; /* NULL if there is none */
    size_t offset;
    bool is_limit;
};

/* Both give an array of the text's documents, or NULL with the flaw. The scanner checks JSON's
 * structure, and leaves numbers and words for the library to judge. */
struct node *scan_json(struct source *source, struct flaw *flaw);
struct node *parse_yaml(struct source *source, struct flaw *flaw);

/* Gives a YAML scalar without quotes, whose node is a string so far, the type that Kubernetes gives
 * it. Returns false for infinity and NaN, which Kubernetes refuses. */
bool resolve_scalar(struct node *node);

/* Calls `overridden` with each key that it leaves out. Stops soon after the library's limit on
 * size is passed. The caller frees the text. */
char *write_json(const struct node *root, size_t *size,
                 void (*overridden)(void *data, const struct node *key), void *data);
