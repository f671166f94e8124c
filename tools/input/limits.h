/* The limits on a file that docs/limits.md states, beside those of the library. */
#pragma once

#include "base/limits.h"

enum {
    FILE_SIZE_LIMIT = 16 << 20,
    FILE_ALIAS_LIMIT = 8 << 20,    /* bytes that all aliases together stand for */
    FILE_CONTENT_LIMIT = 32 << 20, /* bytes that are decoded or parsed from its strings */
    LEAST_CONTENT = 512,           /* what a shorter text counts as, since each takes memory */
    FILE_LAYER_LIMIT = 8,          /* texts inside each other's strings */
    FILE_DIRECTIVE_LIMIT = 100,
    FILE_PROFILE_LIMIT = 10000,
    NAME_LIMIT = 1024,
    BASE_LIMIT = 14,             /* the operator's, in one chain */
    MERGE_WORK_LIMIT = 10000000, /* rules, names and comparisons of conditions */
};
