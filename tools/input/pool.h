/* Memory that is freed all at once. These exit if memory runs out. */
#pragma once

#include <stddef.h>

/* Start it as {0}. */
struct pool {
    struct block *blocks;
    char *free;
    size_t room;
};

#define SCOPED_POOL __attribute__((cleanup(free_pool))) struct pool

/* The memory is zeroed. */
void *take(struct pool *pool, size_t size);
/* The copy is followed by a zero byte. */
void *take_copy(struct pool *pool, const void *data, size_t size);
char *take_text(struct pool *pool, const char *format, ...) __attribute__((format(printf, 2, 3)));
void free_pool(struct pool *pool);
