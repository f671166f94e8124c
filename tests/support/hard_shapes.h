/* Rule sets that libseccomp fits in a program, and that each need something special of a compiler.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct shape_writer;

struct hard_shape {
    const char *name;
    unsigned rules; /* about as many as are hard */
    void (*write)(struct shape_writer *writer);
};

enum { HARD_SHAPE_COUNT = 6 };
extern const struct hard_shape hard_shapes[HARD_SHAPE_COUNT];

const struct hard_shape *hard_shape_named(const char *name);

/* An OCI profile as JSON, for x86_64 alone or with x86 and x32. */
char *hard_shape_json(const struct hard_shape *shape, unsigned rules, bool three_abis,
                      uint64_t seed);
