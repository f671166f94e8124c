/* What a string holds: its own text, or what its base64, data: URL and gzip stand for. */
#pragma once

#include "input/origin.h"

struct content {
    struct span text;     /* followed by a zero byte */
    struct origin origin; /* for a source of that text */
    bool is_option;       /* it follows "seccomp=", as in Docker's options */
    bool is_packed;       /* still: its gzip is damaged, or holds too much */
};

/* What is decoded is taken from `*room`, as far as that goes. */
struct content content_of(const struct node *string, size_t *room);
