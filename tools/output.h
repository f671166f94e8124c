/* Writing files. These complain when they return false. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A regular file is replaced whole or not at all, and keeps its mode and owner. Links are followed.
 * A device, a pipe or a descriptor's name is written in place. */
bool rewrite_file(const char *path, const void *data, size_t size);

/* The same, except that "-" is standard output, and that a descriptor which is standard output,
 * standard error or open for appending keeps what it holds. */
bool write_output(const char *path, const void *data, size_t size);
