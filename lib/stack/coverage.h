/* Whether a stack is for an ABI at all. */
#pragma once

#include "base/report.h"

int scb_stack_covers(const struct scbpf_stack *given, const struct scbpf_abi *abi, bool *covers,
                     struct report *report);
