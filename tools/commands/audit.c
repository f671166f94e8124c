#include <stdlib.h>

#include "filter/subject.h"
#include "report/review.h"

enum { EXIT_TROUBLE = 2 };

static bool conclude(struct review *review, int result)
{
    if (result < 0)
        review_diagnostics(review, scbpf_context_diagnostics(review->setup->context));
    return result == 0;
}

static bool audit_stack(struct review *review, const struct scbpf_stack *stack)
{
    const struct setup *setup = review->setup;
    return conclude(review, scbpf_stack_audit(setup->context, stack, &setup->target,
                                              review_diagnostic, review));
}

static bool audit_input(struct review *review, const struct input *input)
{
    const struct setup *setup = review->setup;
    /* Without its base, a profile would seem to deny what it does not. */
    if (input->failure)
        return false;
    if (input->kind == INPUT_PROCESS) {
        SCOPED_SUBJECT process = {0};
        return fetch_subject(setup, input->name, &process) && audit_stack(review, &process.stack);
    }
    if (input->kind == INPUT_PROGRAM) {
        const struct scbpf_program program = {input->bytes.data, input->bytes.size};
        return audit_stack(review, &(struct scbpf_stack){setup->abi, &program, 1});
    }
    const struct request request = request_for(input, &setup->target);
    return conclude(review, scb_audit_request(setup->context, &request, review_diagnostic, review));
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
    .repeatable = WITH(IGNORE) | WITH(ACCEPT),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .trouble_status = EXIT_TROUBLE,
    .run = audit,
};
