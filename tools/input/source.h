/* A text that profiles are read from, and the lines and columns of its bytes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "input/pool.h"

struct position {
    const char *file;
    uint32_t line, column; /* from 1, in characters; 0 where there is no text to point at */
};

enum quoting { UNQUOTED, SINGLE_QUOTED, DOUBLE_QUOTED, BLOCK_QUOTED };

struct source {
    struct pool *pool;
    const char *file;
    const char *text; /* without a byte order mark, and followed by a zero byte */
    size_t size;

    /* For the content of a string: how that is written in the file, and where. */
    struct source *outer;
    size_t start;
    size_t skipped; /* characters of the string, all visible, that come before this text */
    enum quoting quoting;

    /* Each is made on first use, in one pass. */
    struct position *milestones;
    uint32_t *outer_offsets;
};

struct source *new_source(struct pool *pool, const char *file, const char *text, size_t size);

/* The position is in the file, also for the content of a string. */
struct position position_at(struct source *source, size_t offset);

/* The line and column are the source's own, as the library counts them. */
size_t offset_at(const struct source *source, uint32_t line, uint32_t column);

/* The first character that is not white space. */
const char *opening_of(const char *text);

bool mentions(const struct source *source, const char *word);
