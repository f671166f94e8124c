/* Where two profiles differ in ways that a comparison for one target does not show. */
#pragma once

#include "names/syscalls.h"
#include "profile/target.h"

struct elsewhere {
    bool rules[TABLE_NAME_COUNT]; /* by name */
    bool abis[ABI_COUNT];         /* by target: the filters cover different ABIs */
};

/* Rules are compared as they are written, so two that only mean the same count as different. The
 * texts must be ones that scb_read_json() accepts for the target. */
int scb_differences_elsewhere(struct elsewhere *found, const struct span texts[2],
                              const struct target *target);
