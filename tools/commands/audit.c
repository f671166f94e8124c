#include <stdlib.h>

#include "api/filter.h"
#include "filter/subject.h"
#include "report/review.h"
#include "resolve/resolve.h"
#include "stock/faults.h"

enum { EXIT_TROUBLE = 2 };

/* `profile` may be NULL. */
static bool audit_stack(struct review *review, const struct scbpf_stack *stack,
                        const struct profile *profile)
{
    const struct setup *setup = review->setup;
    const int result = scb_audit_with_profile(setup->context, stack, profile, &setup->target,
                                              review_diagnostic, review);
    if (result < 0)
        review_diagnostics(review, scbpf_context_diagnostics(setup->context));
    return result == 0;
}

static bool audit_own_filter(struct review *review, const struct input *input)
{
    const struct setup *setup = review->setup;
    SCOPED_FILTER filter = try_compile(setup, input, &setup->target);
    if (!filter) {
        review_diagnostics(review, scbpf_context_diagnostics(setup->context));
        return false;
    }
    const struct scbpf_program program = {filter->program.filter, size_of_program(filter)};
    return audit_stack(review, &(struct scbpf_stack){setup->abi, &program, 1}, &filter->profile);
}

/* scbpf's own compiler has no say in what a runtime makes of a profile. */
static bool resolve_input(struct review *review, const struct input *input, struct profile *profile,
                          struct arena *arena)
{
    struct report report = {.arena = arena};
    struct target target;
    must(scb_target_resolve(&target, &review->setup->target, true, &report));
    target.reading = READING_REGISTERS;
    if (must(scb_resolve(profile, input->document, &target, &report)) == 0)
        return true;
    review_diagnostics(review, report.first);
    return false;
}

static bool audit_stock_filter(struct review *review, const struct input *input,
                               struct stock_job *job, struct arena *arena)
{
    const struct setup *setup = review->setup;
    struct report report = {.arena = arena};
    struct stock_filter filter;
    if (finish_stock_job(job, &filter, &report) < 0) {
        /* With no runtime named, the profile may be meant for scbpf alone. */
        if (!setup->runtime_count)
            report.first->severity = SCBPF_WARNING;
        review_stock_findings(review, report.first);
        return !setup->runtime_count && audit_own_filter(review, input);
    }
    find_stock_faults(setup->context, &job->stock, job->profile, &filter, LOST_RULES, &report);
    review_stock_findings(review, report.first);
    return audit_stack(review, &(struct scbpf_stack){setup->abi, &filter.program, 1}, job->profile);
}

/* libseccomp takes most of the time, so all children start before the first is awaited. */
static bool audit_profile(struct review *review, const struct input *input)
{
    const struct setup *setup = review->setup;
    SCOPED_ARENA arena = {0};
    struct profile profiles[MOST_RUNTIMES];
    struct stock_job jobs[MOST_RUNTIMES] = {0};
    bool valid = true;
    for (size_t i = 0; i < review->fleet.runtime_count; i++) {
        const struct stock stock = {*review_runtime(review, i), &setup->libseccomp};
        if (!is_made_by(setup, input, &stock.runtime, setup->abi))
            valid &= audit_own_filter(review, input);
        else if (resolve_input(review, input, &profiles[i], &arena))
            jobs[i] = start_stock_job(&stock, &profiles[i]);
        else
            valid = false;
    }
    for (size_t i = 0; i < review->fleet.runtime_count; i++) {
        review_runtime(review, i);
        if (jobs[i].profile)
            valid &= audit_stock_filter(review, input, &jobs[i], &arena);
    }
    return valid;
}

static bool audit_programs(struct review *review, const struct scbpf_stack *stack)
{
    bool valid = true;
    for (size_t i = 0; i < review->fleet.runtime_count; i++) {
        review_runtime(review, i);
        valid &= audit_stack(review, stack, NULL);
    }
    return valid;
}

static bool audit_input(struct review *review, const struct input *input)
{
    const struct setup *setup = review->setup;
    /* Without its base, a profile would seem to deny what it does not. */
    if (input->failure)
        return false;
    if (input->kind == INPUT_PROCESS) {
        SCOPED_SUBJECT process = {0};
        return fetch_subject(setup, input->name, &process) &&
               audit_programs(review, &process.stack);
    }
    if (input->kind == INPUT_PROGRAM) {
        const struct scbpf_program program = {input->bytes.data, input->bytes.size};
        return audit_programs(review, &(struct scbpf_stack){setup->abi, &program, 1});
    }
    /* With no runtime named, a profile may meet either. */
    if (!setup->runtime_count && !asks_for_own_filter(setup->arguments)) {
        review->fleet.runtimes[0] = runtime_named("crun");
        review->fleet.runtimes[1] = runtime_named("runc");
        review->fleet.runtime_count = 2;
    }
    return audit_profile(review, input);
}

static int audit(const struct arguments *arguments)
{
    size_t counts[SCBPF_ERROR + 1];
    if (run_review(arguments, WITH_PROGRAMS, audit_input, counts) || counts[SCBPF_ERROR])
        return EXIT_TROUBLE;
    return counts[SCBPF_WARNING] ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command audit_command = {
    .name = "audit",
    .operands = "PROFILE|DIR|PROGRAM|pid:N...",
    .summary = "Find ways round a filter, and denials that break programs",
    .details = "Exits 0 with no warning, 1 with one, and 2 on trouble. --verbose also lists the\n"
               "dangerous calls that are allowed.\n",
    .example = "scbpf audit --for docker,runc profile.json",
    .options = WITH_REVIEW,
    .repeatable = REPEATABLE_IN_REVIEW,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .trouble_status = EXIT_TROUBLE,
    .run = audit,
};
