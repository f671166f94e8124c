/* The filters of one thread, and what the kernel makes of them together. */
#pragma once

#include "base/report.h"
#include "proof/machine.h"

struct stack {
    const struct abi *abi;
    struct program *programs; /* the oldest first */
    size_t count;
    struct machine *machines; /* from scb_stack_subject() */
};

/* Takes a caller's stack, if the kernel would. It lives in the report's arena. */
int scb_stack_open(struct stack *stack, const struct scbpf_stack *given, struct report *report);

/* Fails unless a machine can run every program. `name` is such as "the first program". */
int scb_stack_analysable(const struct stack *stack, const char *name, struct report *report);

/* Adds to the counts that scb_bdds_order() takes. */
void scb_stack_count_masks(const struct stack *stack, size_t masks[OPERAND_COUNT]);

/* The stack must be analysable, and last as long as the subject. */
int scb_stack_subject(struct stack *stack, struct bdds *bdds, struct subject *subject);

/* Runs the programs on one call, with every instruction that the kernel accepts. */
struct scbpf_outcome scb_stack_run(const struct stack *stack, const struct scbpf_call *call);

/* Whether a stack is for an ABI at all. */
int scb_stack_covers(const struct scbpf_stack *given, const struct scbpf_abi *abi, bool *covers,
                     struct report *report);
