/* Reading files. */
#pragma once

#include <stdbool.h>

#include "cli/memory.h"

/* "-" is standard input. */
const char *name_of_file(const char *path);

/* Reads no more than it takes to see that the limit is passed, and adds a zero byte. Complains when
 * it returns NULL. */
char *load_file(struct arena *arena, const char *path, size_t limit, size_t *size);

/* Whether an operand is pid:N, and so no file. */
#define PROCESS_PREFIX "pid:"
bool names_process(const char *operand);
