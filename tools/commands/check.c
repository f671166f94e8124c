#include <stdlib.h>

#include "diagnostics.h"
#include "review.h"

/* To direct's result, engine checked adds only notes, and those take most of its time. */
static struct scbpf_filter *compile_without_notes(const struct review *review,
                                                  const struct input *input)
{
    const struct setup *setup = review->setup;
    struct scbpf_target target = setup->target;
    struct scbpf_filter *filter = NULL;
    if (target.engine != SCBPF_ENGINE_CHECKED || shows_notes(review))
        return NULL;
    target.engine = SCBPF_ENGINE_DIRECT;
    scbpf_compile_json(setup->context, input->data, input->size, &target, &filter);
    return filter;
}

static bool check_input(struct review *review, const struct input *input)
{
    struct scbpf_context *context = review->setup->context;
    SCOPED_FILTER filter = compile_without_notes(review, input);
    if (!filter)
        scbpf_compile_json(context, input->data, input->size, &review->setup->target, &filter);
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
