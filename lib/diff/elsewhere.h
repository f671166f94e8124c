/* Where two profiles differ in ways that a comparison for one target does not show. */
#pragma once

#include "names/syscalls.h"
#include "resolve/resolve.h"

struct elsewhere {
    bool rules[TABLE_NAME_COUNT]; /* by name */
    bool abis[ABI_COUNT];         /* by target: the filters cover different ABIs */
};

/* Rules are compared as they are written, so two that only mean the same count as different. The
 * documents must resolve for the target. */
int scb_differences_elsewhere(struct elsewhere *found, const struct document *const documents[2],
                              const struct target *target);
