/* What lies behind an input: where its values are written, and what reading it found. */
#pragma once

#include "files.h"
#include "input/node.h"

struct origin {
    struct pool *pool;
    struct source *source;   /* if the input is this very text; otherwise NULL */
    const struct node *root; /* with a source, NULL until a position is asked for */
    bool scanned;
    struct finding *first, *last;
    size_t warnings;
};

/* The reader's own diagnostics. Their codes are the library's, as --ignore needs. */
struct finding_kind {
    enum scbpf_severity severity;
    const char *code, *remedy;
};

/* The input's memory comes from the pool. */
void start_input(struct input *input, struct pool *pool, const char *file);

/* An error also becomes the input's failure. --accept knows a warning by the word, or NULL. */
void add_finding(struct input *input, const struct finding_kind *kind, struct position position,
                 const char *word, const char *message);

/* Turns the input's warnings into errors, for --strict. */
void fail_on_findings(struct input *input);
