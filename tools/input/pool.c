#include "input/pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "terminal.h"

struct block {
    struct block *next;
    max_align_t data[];
};

static void *add_block(struct pool *pool, size_t size)
{
    struct block *block = need(calloc(1, sizeof *block + size));
    block->next = pool->blocks;
    pool->blocks = block;
    return block->data;
}

void *take(struct pool *pool, size_t size)
{
    enum { BLOCK_SIZE = 16384, ALIGNMENT = alignof(uint64_t) };
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > BLOCK_SIZE / 8)
        return add_block(pool, size);
    if (size >= pool->room) {
        pool->free = add_block(pool, BLOCK_SIZE);
        pool->room = BLOCK_SIZE;
    }
    pool->room -= size;
    pool->free += size;
    return pool->free - size;
}

void *take_copy(struct pool *pool, const void *data, size_t size)
{
    void *copy = take(pool, size + 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *take_text(struct pool *pool, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = vtext_of(format, values);
    va_end(values);
    char *copy = take_copy(pool, text, strlen(text));
    free(text);
    return copy;
}

void free_pool(struct pool *pool)
{
    while (pool->blocks) {
        struct block *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
    *pool = (struct pool){0};
}
