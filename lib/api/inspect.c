/* Asking what a profile or a program means. */
#include "api/job.h"
#include "bpf/validate.h"
#include "diff/diff.h"
#include "explain/explain.h"
#include "resolve/resolve.h"
#include "stack/stack.h"

static int resolve_and_explain(const struct request *request, const struct question *question,
                               struct report *report)
{
    if (!question->call || !question->each)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "call and each must not be NULL");
    struct target target;
    const struct document *document;
    struct profile profile;
    TRY(scb_target_resolve(&target, request->target, true, report));
    TRY(scb_request_document(request, report, &document));
    TRY(scb_resolve(&profile, document, &target, report));
    return scb_explain(&profile, &target, question, report);
}

int scb_explain_request(struct scbpf_context *context, const struct request *request,
                        const struct question *question)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    return scb_call_end(context, &report, resolve_and_explain(request, question, &report));
}

int scbpf_explain(struct scbpf_context *context, const char *json, size_t length,
                  const struct scbpf_target *target, const struct scbpf_call *call, bool with_args,
                  void (*each)(void *data, const struct scbpf_case *item), void *data)
{
    return scb_explain_request(context, &(struct request){.json = {json, length}, .target = target},
                               &(struct question){call, with_args, each, data});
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

static int find_factors(const struct request sides[2],
                        void (*each)(void *data, const struct scbpf_factor *factor), void *data,
                        struct report *report)
{
    if (!each)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "each must not be NULL");
    struct target target;
    const struct document *documents[2];
    TRY(scb_target_resolve(&target, sides->target, true, report));
    for (size_t i = 0; i < 2; i++)
        TRY(scb_request_document(&sides[i], report, &documents[i]));
    return scb_diff_factors(documents, &target, each, data, report);
}

int scb_request_factors(struct scbpf_context *context, const struct request sides[2],
                        void (*each)(void *data, const struct scbpf_factor *factor), void *data)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    return scb_call_end(context, &report, find_factors(sides, each, data, &report));
}

int scbpf_diff_factors(struct scbpf_context *context, const char *json_a, size_t length_a,
                       const char *json_b, size_t length_b, const struct scbpf_target *target,
                       void (*each)(void *data, const struct scbpf_factor *factor), void *data)
{
    const struct request sides[] = {{.json = {json_a, length_a}, .target = target},
                                    {.json = {json_b, length_b}}};
    return scb_request_factors(context, sides, each, data);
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
