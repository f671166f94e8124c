/* Files and memory for tests and the benchmark. All of these abort when they fail. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Zeroed memory, or text, that lasts until the process ends. */
void *keep(size_t count, size_t size) __attribute__((returns_nonnull));
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* The contents end with a zero byte that `size`, which may be NULL, does not count. */
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *data, size_t size);

char *make_scratch_dir(void);
void remove_tree(const char *path);

/* SplitMix64, so that a seed gives the same numbers everywhere. */
uint64_t random_next(uint64_t *state);
uint32_t random_below(uint64_t *state, size_t bound);
