/* What makes the comparison of two templates depend on the target. */
#pragma once

#include "resolve/resolve.h"

int scb_diff_factors(const struct document *const documents[2], const struct target *target,
                     void (*each)(void *data, const struct scbpf_factor *factor), void *data,
                     struct report *report);
