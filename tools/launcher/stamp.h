/* Tells in a few microseconds whether a file is still the one that it was. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "store/hash.h"

struct stamped_file {
    char path[PATH_MAX];
    struct hash stamp;
};

/* False, with errno, if the file cannot be read. */
bool take_stamp(const char *path, struct hash *stamp);

bool is_unchanged(const struct stamped_file *file);
