/* Writing files, and never over an input. These complain when they return false. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "cli/options.h"

/* Notes where the command writes: -o, standard output and standard error. */
void note_outputs(const struct arguments *arguments);

/* Every input passes here before it is read. Exits, as for a misuse, if it is also an output. */
void protect_input(FILE *input, const char *name);

/* A regular file is replaced whole or not at all, and keeps its mode and owner. Links are followed.
 * A device, a pipe or a descriptor's name is written in place. */
bool rewrite_file(const char *path, const void *data, size_t size);

/* The same, except that "-" is standard output, and that a descriptor which is standard output,
 * standard error or open for appending keeps what it holds. */
bool write_output(const char *path, const void *data, size_t size);
