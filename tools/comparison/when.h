/* Turns the points at which a change shows into the capabilities and kernels that it needs. */
#pragma once

#include "comparison/targets.h"

/* `points` is by point, and read only where no switch but those of `capabilities` is on. Gives an
 * array of alternatives, each with `with`, `without`, `kernel_from` and `kernel_before`. */
json_object *when_of(const struct targets *targets, const bool *points, uint64_t capabilities);

/* Such as " with CAP_BPF without CAP_SYS_ADMIN", or "" for always. The caller frees it. */
char *when_text(json_object *when);
