/* The limits on a file that docs/limits.md states. Each profile in it also has the library's. */
#pragma once

enum {
    FILE_SIZE_LIMIT = 16 << 20,
    FILE_NESTING_LIMIT = 100,
    FILE_VALUE_LIMIT = 1 << 21, /* keys too */
    FILE_ALIAS_LIMIT = 8 << 20, /* bytes that all aliases together stand for */
    FILE_DIRECTIVE_LIMIT = 100,
    FILE_PROFILE_LIMIT = 10000,
    BASE_LIMIT = 14,             /* the operator's, in one chain */
    MERGE_WORK_LIMIT = 10000000, /* comparisons of conditions */
    FINDING_LIMIT = 100,         /* warnings about one profile's YAML and bases */
};
