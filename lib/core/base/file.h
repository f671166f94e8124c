/* Whole reads and writes: 0, or a negative errno. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

int scb_read_at(int fd, void *buffer, size_t size, off_t offset); /* -ENODATA if it ends early */
int scb_write(int fd, const void *buffer, size_t size);
int scb_write_at(int fd, const void *buffer, size_t size, off_t offset);

/* Whether a file may grow to this size. Past RLIMIT_FSIZE, a write kills the caller. */
bool scb_may_write(size_t size);
