/* Compares two stacks of programs that come from anywhere. */
#pragma once

#include "base/report.h"

int scb_diff(const struct scbpf_stack *const given[2], uint32_t flags,
             void (*each)(void *data, const struct scbpf_difference *difference), void *data,
             struct report *report);
