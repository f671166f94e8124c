/* Large rule sets of many shapes, for the tests and the benchmark. */
#pragma once

#include <stdint.h>

/* An OCI profile as JSON; the same seed gives the same one. Its first architecture is the target.
 * It names no call that a multiplexer makes, and only rules of EQ conditions differ in errno. */
char *shape_json(uint64_t seed);
