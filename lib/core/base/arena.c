#include "base/arena.h"

#include <errno.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Small enough for malloc to find room among what the caller has freed, where no page fault is
 * due. Sanitizer and fault-injection builds set this to 0, so that each allocation stands alone. */
#ifndef ARENA_CHUNK_SIZE
#define ARENA_CHUNK_SIZE 2048
#endif

struct chunk {
    struct chunk *previous;
    alignas(uint64_t) char bytes[];
};

static char *add_chunk(struct arena *arena, size_t size)
{
    struct chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        return NULL;
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

/* Leaves the memory untouched: in a fresh process, page faults cost more than the work. */
static void *take(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    const size_t rounded = (bytes + 8) & ~(size_t)7;
    if (rounded > arena->left) {
        if (rounded > ARENA_CHUNK_SIZE / 2)
            return add_chunk(arena, bytes);
        char *fresh = add_chunk(arena, ARENA_CHUNK_SIZE);
        if (!fresh)
            return NULL;
        arena->next = fresh;
        arena->left = ARENA_CHUNK_SIZE;
    }
    arena->next += rounded;
    arena->left -= rounded;
    return arena->next - rounded;
}

void *scb_alloc(struct arena *arena, size_t count, size_t size)
{
    void *memory = take(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *scb_copy(struct arena *arena, const void *data, size_t size)
{
    void *memory = take(arena, size, 1);
    return memory && size ? memcpy(memory, data, size) : memory;
}

char *scb_copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    if (!copy)
        return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *scb_vformat(struct arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length < 0 ? NULL : take(arena, (size_t)length + 1, 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *scb_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = scb_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

int scb_grow(struct arena *arena, void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t wanted = *capacity ? *capacity * 2 : 4;
    if (wanted < needed)
        wanted = needed;
    void *grown = take(arena, wanted, size);
    if (!grown)
        return -ENOMEM;
    void *old;
    memcpy(&old, items, sizeof old);
    if (old)
        memcpy(grown, old, *capacity * size);
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return 0;
}

int scb_regrow(struct arena *arena, void *items, size_t *capacity, size_t needed, size_t size)
{
    void *old;
    memcpy(&old, items, sizeof old);
    const size_t old_size = *capacity * size;
    TRY(scb_grow(arena, items, capacity, needed, size));
    scb_release(arena, old, old_size);
    return 0;
}

/* A large block that starts a chunk has it to itself. */
void scb_release(struct arena *arena, const void *block, size_t size)
{
    if (size <= ARENA_CHUNK_SIZE / 2)
        return;
    for (struct chunk **link = &arena->chunks; *link; link = &(*link)->previous) {
        struct chunk *chunk = *link;
        if (chunk->bytes == block) {
            *link = chunk->previous;
            free(chunk);
            return;
        }
    }
}

void scb_arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    *arena = (struct arena){0};
}
