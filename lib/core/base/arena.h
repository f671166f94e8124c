/* Memory that is freed all at once. A zeroed arena is empty. */
#pragma once

#include <stdarg.h>

#include "base/util.h"

struct arena {
    struct chunk *chunks;
    char *next;
    size_t left;
};

/* All of these give NULL, or -ENOMEM, when memory runs out. */
void *scb_alloc(struct arena *arena, size_t count, size_t size); /* zeroed */
void *scb_copy(struct arena *arena, const void *data, size_t size);
char *scb_copy_text(struct arena *arena, const char *text, size_t length);
char *scb_vformat(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
char *scb_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
int scb_grow(struct arena *arena, void *items, size_t *capacity, size_t needed, size_t size);
int scb_regrow(struct arena *arena, void *items, size_t *capacity, size_t needed, size_t size);

/* Frees a block of this size ahead of the rest, if it is large. */
void scb_release(struct arena *arena, const void *block, size_t size);

void scb_arena_free(struct arena *arena);

#define SCOPED_ARENA __attribute__((cleanup(scb_arena_free))) struct arena
#define NEW(arena, type, count) ((type *)scb_alloc(arena, count, sizeof(type)))

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define RESERVE_WITH(grow, arena, vector, more)                                                    \
    ((vector)->count + (more) <= (vector)->capacity                                                \
         ? 0                                                                                       \
         : grow(arena, &(vector)->items, &(vector)->capacity, (vector)->count + (more),            \
                sizeof(*(vector)->items))) /* NOLINT(bugprone-sizeof-expression) */

/* Makes room for `more` items in a VECTOR, which may move them. */
#define RESERVE(arena, vector, more) RESERVE_WITH(scb_grow, arena, vector, more)

/* The same, and frees their old place: no pointer to an item may be in use. */
#define RESERVE_AND_FREE(arena, vector, more) RESERVE_WITH(scb_regrow, arena, vector, more)

/* Appends to a VECTOR: 0 or -ENOMEM. */
#define PUSH(arena, vector, item)                                                                  \
    (RESERVE(arena, vector, 1) < 0 ? -ENOMEM : ((vector)->items[(vector)->count++] = (item), 0))
