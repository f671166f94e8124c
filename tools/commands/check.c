#include <stdlib.h>

#include "api/filter.h"
#include "report/diagnostics.h"
#include "report/review.h"
#include "stock/faults.h"

static bool check_stock_filter(struct review *review, const struct runtime *runtime,
                               const struct profile *profile)
{
    SCOPED_ARENA arena = {0};
    struct report report = {.arena = &arena};
    const struct stock stock = {*runtime, &review->setup->libseccomp};
    struct stock_filter filter;
    const bool loads = load_stock_filter(&stock, profile, &filter, &report) == 0;
    if (loads)
        find_stock_faults(review->setup->context, &stock, profile, &filter, ALL_FAULTS, &report);
    review_stock_findings(review, report.first);
    return loads;
}

static bool check_for(struct review *review, const struct input *input,
                      const struct runtime *runtime)
{
    const struct setup *setup = review->setup;
    SCOPED_FILTER filter = try_compile(setup, input, &setup->target);
    review_diagnostics(review,
                       filter ? diagnostics_of(filter) : scbpf_context_diagnostics(setup->context));
    if (filter && !input->failure && is_made_by(setup, input, runtime, setup->abi))
        return check_stock_filter(review, runtime, &filter->profile);
    return filter != NULL;
}

static bool check_input(struct review *review, const struct input *input)
{
    bool valid = true;
    for (size_t i = 0; i < review->fleet.runtime_count; i++)
        valid &= check_for(review, input, review_runtime(review, i));
    return valid;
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
    .repeatable = REPEATABLE_IN_REVIEW,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = check,
};
