/* Where a text comes from, and so where its values stand in a file. */
#pragma once

#include "cli/memory.h"
#include "text/node.h"

struct origin {
    struct arena *arena;
    const char *file;
    const struct node *string; /* that holds the text; NULL for the file's own */
    size_t skipped;            /* characters of that string, all visible, before the text */
    bool is_encoded;           /* so all of the text stands where the string starts */
    uint32_t *outer_offsets;   /* made on first use */
};

struct location {
    const char *file;
    uint32_t line, column; /* 0 where there is no text to point at */
};

/* A zero byte must follow the text. */
struct source *new_source(struct span text, struct origin origin);

/* The file is NULL for a text that the library has parsed. */
struct location location_of(const struct node *node);

/* Reports at a node, which may be NULL. An empty remedy leaves the code's own. */
void add_finding(struct report *report, enum code code, const struct node *node, const char *remedy,
                 const char *format, ...) PRINTF_LIKE(5, 6);

/* A node that only marks a place. */
const struct node *place_at(struct source *source, size_t offset);
