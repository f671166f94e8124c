#include "support/scratch.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

_Noreturn static void die(const char *what)
{
    perror(what);
    abort();
}

void *keep(size_t count, size_t size)
{
    /* Chained, so that a leak checker sees only what the library loses. */
    static _Thread_local struct block {
        struct block *previous;
        max_align_t data[];
    } * blocks;
    struct block *block = calloc(1, sizeof *block + count * size);
    if (!block)
        die("calloc");
    block->previous = blocks;
    blocks = block;
    return block->data;
}

char *format(const char *pattern, ...)
{
    va_list values;
    va_start(values, pattern);
    const size_t size = (size_t)vsnprintf(NULL, 0, pattern, values) + 1;
    va_end(values);
    char *text = keep(size, 1);
    va_start(values, pattern);
    vsnprintf(text, size, pattern, values);
    va_end(values);
    return text;
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rbe");
    const long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (length < 0)
        die(path);
    char *data = keep((size_t)length + 1, 1);
    rewind(file);
    if (fread(data, 1, (size_t)length, file) != (size_t)length || fclose(file) != 0)
        die(path);
    if (size)
        *size = (size_t)length;
    return data;
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wbe");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        die(path);
}

char *make_scratch_dir(void)
{
    char *path = format("%s/scbpf-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(path))
        die(path);
    return path;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    if (remove(path) < 0)
        die(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

uint64_t random_next(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

uint32_t random_below(uint64_t *state, size_t bound)
{
    return (uint32_t)(random_next(state) % bound);
}
