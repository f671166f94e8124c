/* Runs programs on one call, with every instruction that the kernel accepts. */
#pragma once

#include "stack/stack.h"

struct scbpf_outcome scb_stack_run(const struct stack *stack, const struct scbpf_call *call);
