#include <stdlib.h>

#include "report/diagnostics.h"
#include "report/review.h"

static bool check_input(struct review *review, const struct input *input)
{
    struct scbpf_context *context = review->setup->context;
    SCOPED_FILTER filter = try_compile(review->setup, input, &review->setup->target);
    review_diagnostics(review,
                       filter ? diagnostics_of(filter) : scbpf_context_diagnostics(context));
    return filter != NULL;
}

static int check(const struct arguments *arguments)
{
    size_t counts[SCBPF_ERROR + 1];
    const int status = run_review(arguments, 0, check_input, counts);
    if (status)
        return status;
    const bool failed =
        counts[SCBPF_ERROR] || (counts[SCBPF_WARNING] && given(arguments, OPT_STRICT));
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command check_command = {
    .name = "check",
    .operands = "PROFILE|DIR...",
    .summary = "Report what is wrong or surprising in profiles",
    .details = "Prints nothing for a clean profile. Exits 1 on an error, and with --strict on a\n"
               "warning too. A directory stands for the .json, .yaml and .yml files below it.\n",
    .example = "scbpf check --strict --ignore unknown-key profiles/",
    .options = WITH_REVIEW,
    .repeatable = WITH(IGNORE) | WITH(ACCEPT),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = check,
};
