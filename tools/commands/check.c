#include <stdlib.h>

#include "diagnostics.h"
#include "review.h"

static bool check_file(struct review *review, const char *path)
{
    struct scbpf_context *context = review->setup->context;
    SCOPED_INPUT input;
    SCOPED_FILTER filter = NULL;
    const bool read = read_input(&input, path);
    review_input(review, input.name);
    if (!read)
        return false;
    scbpf_compile_json(context, input.data, input.size, &review->setup->target, &filter);
    review_diagnostics(review,
                       filter ? diagnostics_of(filter) : scbpf_context_diagnostics(context));
    return filter != NULL;
}

static int check(const struct arguments *arguments)
{
    size_t counts[SCBPF_ERROR + 1];
    const int status = run_review(arguments, check_file, counts);
    if (status)
        return status;
    const bool failed =
        counts[SCBPF_ERROR] || (counts[SCBPF_WARNING] && given(arguments, OPT_STRICT));
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command check_command = {
    .name = "check",
    .operands = "PROFILE...",
    .summary = "Report what is wrong or surprising in profiles",
    .details = "Prints nothing for a clean profile. Exits 1 on an error, and with --strict on a\n"
               "warning too.\n",
    .example = "scbpf check --strict --ignore unknown-key profiles/*.json",
    .options = WITH(IGNORE) | WITH_TARGET | WITH(JSON) | WITH(VERBOSE),
    .repeatable = WITH(IGNORE),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = check,
};
