/* Asking what a profile or a program means. */
#include "api/context.h"
#include "bpf/validate.h"
#include "inspect/coverage.h"
#include "inspect/diff.h"
#include "inspect/explain.h"
#include "inspect/factors.h"
#include "inspect/run.h"
#include "json/read.h"

static int read_and_explain(struct span json, const struct scbpf_target *given,
                            const struct question *question, struct report *report)
{
    if (!json.data || !question->call || !question->each)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "json, call and each must not be NULL");
    struct target target;
    struct profile profile;
    TRY(scb_target_resolve(&target, given, true, report));
    TRY(scb_read_json(&profile, json, &target, report));
    return scb_explain(&profile, &target, question, report);
}

int scbpf_explain(struct scbpf_context *context, const char *json, size_t length,
                  const struct scbpf_target *target, const struct scbpf_call *call, bool with_args,
                  void (*each)(void *data, const struct scbpf_case *item), void *data)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    const struct question question = {call, with_args, each, data};
    return scb_call_end(context, &report,
                        read_and_explain((struct span){json, length}, target, &question, &report));
}

int scbpf_validate(struct scbpf_context *context, const struct scbpf_abi *abi, const void *program,
                   size_t size)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    struct program opened;
    return scb_call_end(
        context, &report,
        scb_program_open(&opened, abi_or_native(abi), (struct span){program, size}, &report));
}

int scbpf_diff(struct scbpf_context *context, const struct scbpf_abi *abi, const void *program_a,
               size_t size_a, const void *program_b, size_t size_b,
               void (*each)(void *data, const struct scbpf_difference *difference), void *data)
{
    const struct scbpf_stack a = {abi, &(struct scbpf_program){program_a, size_a}, 1};
    const struct scbpf_stack b = {abi, &(struct scbpf_program){program_b, size_b}, 1};
    return scbpf_stack_diff(context, &a, &b, 0, each, data);
}

int scbpf_stack_diff(struct scbpf_context *context, const struct scbpf_stack *a,
                     const struct scbpf_stack *b, uint32_t flags,
                     void (*each)(void *data, const struct scbpf_difference *difference),
                     void *data)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    const struct scbpf_stack *const stacks[] = {a, b};
    return scb_call_end(context, &report, scb_diff(stacks, flags, each, data, &report));
}

int scbpf_stack_covers(struct scbpf_context *context, const struct scbpf_stack *stack,
                       const struct scbpf_abi *abi, bool *covers)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    return scb_call_end(context, &report, scb_stack_covers(stack, abi, covers, &report));
}

static int resolve_and_survey(const struct span texts[2], const struct scbpf_target *given,
                              void (*each)(void *data, const struct scbpf_factor *factor),
                              void *data, struct report *report)
{
    if (!texts[0].data || !texts[1].data || !each)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "json_a, json_b and each must not be NULL");
    struct target target;
    TRY(scb_target_resolve(&target, given, true, report));
    return scb_diff_factors(texts, &target, each, data, report);
}

int scbpf_diff_factors(struct scbpf_context *context, const char *json_a, size_t length_a,
                       const char *json_b, size_t length_b, const struct scbpf_target *target,
                       void (*each)(void *data, const struct scbpf_factor *factor), void *data)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    const struct span texts[] = {{json_a, length_a}, {json_b, length_b}};
    return scb_call_end(context, &report, resolve_and_survey(texts, target, each, data, &report));
}

static int open_and_run(const struct scbpf_stack *given, const struct scbpf_call *call,
                        struct scbpf_outcome *outcome, struct report *report)
{
    if (!call || !outcome)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "call and outcome must not be NULL");
    struct stack stack;
    TRY(scb_stack_open(&stack, given, report));
    *outcome = scb_stack_run(&stack, call);
    return 0;
}

int scbpf_stack_run(struct scbpf_context *context, const struct scbpf_stack *stack,
                    const struct scbpf_call *call, struct scbpf_outcome *outcome)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    return scb_call_end(context, &report, open_and_run(stack, call, outcome, &report));
}
