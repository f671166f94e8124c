#include <stdlib.h>

#include "review.h"
#include "subject.h"

enum { EXIT_TROUBLE = 2 };

static bool audit_operand(struct review *review, const char *operand)
{
    const struct setup *setup = review->setup;
    SCOPED_SUBJECT subject = {0};
    const bool read = fetch_subject(setup, operand, &subject);
    review_input(review, subject.name ? subject.name : operand);
    if (!read)
        return false;
    const int result =
        subject.kind == SUBJECT_PROFILE
            ? scbpf_audit_json(setup->context, subject.input.data, subject.input.size,
                               &setup->target, review_diagnostic, review)
            : scbpf_stack_audit(setup->context, &subject.stack, &setup->target, review_diagnostic,
                                review);
    if (result < 0)
        review_diagnostics(review, scbpf_context_diagnostics(setup->context));
    return result == 0;
}

static int audit(const struct arguments *arguments)
{
    size_t counts[SCBPF_ERROR + 1];
    if (run_review(arguments, audit_operand, counts) || counts[SCBPF_ERROR])
        return EXIT_TROUBLE;
    return counts[SCBPF_WARNING] ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command audit_command = {
    .name = "audit",
    .operands = "PROFILE|PROGRAM|pid:N...",
    .summary = "Find ways round a filter, and denials that break programs",
    .details = "Exits 0 with no warning, 1 with one, and 2 on trouble. --verbose also lists the\n"
               "dangerous calls that are allowed.\n",
    .example = "scbpf audit --for docker,runc profile.json",
    .options = WITH(IGNORE) | WITH_TARGET | WITH(JSON) | WITH(VERBOSE),
    .repeatable = WITH(IGNORE),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .trouble_status = EXIT_TROUBLE,
    .run = audit,
};
