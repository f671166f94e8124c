/* The warning value-too-wide: the second reading stops a call that a rule was written to let by. */
#pragma once

#include "policy/narrow.h"

struct width_check {
    const struct profile *profile;
    struct report *report;
    size_t work; /* so far; past LIMIT_LINT_WORK the result is -E2BIG */
};

/* Looks at one entry's rules among those of a syscall, and gives at most one warning. */
int scb_check_widths(struct width_check *check, struct rule_list list, struct callee callee,
                     uint32_t entry, const struct path *path);
