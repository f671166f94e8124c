/* Compares two stacks of programs that come from anywhere. */
#pragma once

#include "resolve/resolve.h"

int scb_diff(const struct scbpf_stack *const given[2], uint32_t flags,
             void (*each)(void *data, const struct scbpf_difference *difference), void *data,
             struct report *report);

/* What makes the comparison of two templates depend on the target. */
int scb_diff_factors(const struct document *const documents[2], const struct target *target,
                     void (*each)(void *data, const struct scbpf_factor *factor), void *data,
                     struct report *report);
