/* Auditing a profile, or a stack of programs. */
#include "audit/audit.h"

#include "api/job.h"

struct listener {
    void (*each)(void *data, const struct scbpf_diagnostic *finding);
    void *data;
};

/* The listener hears of the findings only once all are known, so that a failure reports none. */
static int audit(struct stack *stack, const struct profile *profile, const struct target *target,
                 const struct listener *listener, struct report *report)
{
    if (!listener->each)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "each must not be NULL");
    struct report findings = {.arena = report->arena};
    const int result = scb_audit(stack, profile, target->receivers.runtime, &findings);
    if (result < 0) {
        scb_report_move(report, &findings);
        return result;
    }
    scb_locate(&findings);
    for (const struct scbpf_diagnostic *each = findings.first; each; each = each->next)
        listener->each(listener->data, each);
    return 0;
}

/* The library may not fork, so it cannot run libseccomp as a runtime does. It comes as near to that
 * filter as its own compiler can. */
static int compile_and_audit(struct job *job, void *listener)
{
    struct scbpf_filter *filter = job->filter;
    const struct software *runtime = job->target.receivers.runtime;
    if (runtime && runtime->adds_enosys && job->target.engine != SCBPF_ENGINE_LIBSECCOMP)
        job->target.enosys = true;
    if (job->target.reading == READING_BOTH)
        job->target.reading = READING_REGISTERS;
    TRY(scb_job_read(job));
    TRY(scb_job_make_policy(job));
    TRY(scb_job_generate(job));
    struct program program = {filter->program.filter, filter->program.len, filter->abi};
    struct stack stack = {.abi = filter->abi, .programs = &program, .count = 1};
    return audit(&stack, &filter->profile, &job->target, listener, &filter->of_input);
}

int scbpf_audit_json(struct scbpf_context *context, const char *json, size_t length,
                     const struct scbpf_target *target,
                     void (*each)(void *data, const struct scbpf_diagnostic *finding), void *data)
{
    const struct request request = {.json = {json, length}, .target = target};
    struct scbpf_filter *filter;
    const int result =
        scb_job_run(context, &request, compile_and_audit, &(struct listener){each, data}, &filter);
    scbpf_filter_free(filter);
    return result;
}

static int open_and_audit(const struct scbpf_stack *given, const struct profile *profile,
                          const struct scbpf_target *wanted, const struct listener *listener,
                          struct report *report)
{
    struct target target;
    struct stack stack;
    TRY(scb_target_resolve(&target, wanted, false, report));
    TRY(scb_stack_open(&stack, given, report));
    return audit(&stack, profile, &target, listener, report);
}

int scb_audit_with_profile(struct scbpf_context *context, const struct scbpf_stack *stack,
                           const struct profile *profile, const struct scbpf_target *target,
                           void (*each)(void *data, const struct scbpf_diagnostic *finding),
                           void *data)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    return scb_call_end(
        context, &report,
        open_and_audit(stack, profile, target, &(struct listener){each, data}, &report));
}

int scbpf_stack_audit(struct scbpf_context *context, const struct scbpf_stack *stack,
                      const struct scbpf_target *target,
                      void (*each)(void *data, const struct scbpf_diagnostic *finding), void *data)
{
    return scb_audit_with_profile(context, stack, NULL, target, each, data);
}
