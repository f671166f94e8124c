/* A text that profiles are read from, and the lines and columns of its bytes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
enum { MARK_SIZE = sizeof BYTE_ORDER_MARK - 1 };

/* From 1. Columns count characters. */
struct position {
    uint32_t line, column;
};

struct source {
    const char *text; /* after any byte order mark, and followed by a zero byte */
    size_t size;
    bool has_mark;
    bool is_yaml;
    const char *laxity; /* the first thing in it that is not standard JSON, or NULL */
    size_t laxity_offset;
    size_t values; /* parsed so far, keys included */

    struct position *milestones; /* at even distances, so that no look-up counts from the start */
    struct origin *origin;       /* where the command got it; the library has none */
};

/* Points into `text`, which a zero byte must follow. NULL when memory runs out. */
struct source *scb_source_new(struct span text, struct arena *arena);

struct position scb_source_position(struct source *source, size_t offset);

/* The first character that is not white space. */
const char *scb_skip_space(const char *text);

bool scb_source_mentions(const struct source *source, const char *word);

static inline bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}
