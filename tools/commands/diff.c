#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "comparison/drift.h"
#include "comparison/phrase.h"
#include "comparison/report.h"

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

static void mention_loading(const struct scbpf_filter *a, const struct scbpf_filter *b)
{
    if ((scbpf_filter_flags(a) ^ scbpf_filter_flags(b)) & ~SCBPF_FLAG_NEW_LISTENER)
        complain("the profiles also have different load flags, which are no part of a filter");
    if (!is_same_text(scbpf_filter_listener_path(a), scbpf_filter_listener_path(b)) ||
        !is_same_text(scbpf_filter_listener_metadata(a), scbpf_filter_listener_metadata(b)))
        complain("the profiles also have different listeners, which are no part of a filter");
}

static bool fails_on(const struct arguments *arguments, const char *change)
{
    return is_same_text(value_of(arguments, OPT_FAIL_ON), change);
}

static int compare(const struct setup *setup, const struct subject *const sides[2])
{
    const struct subject *a = sides[0];
    const struct subject *b = sides[1];
    SCOPED_TARGETS targets = {0};
    SCOPED_COMPARISON comparison = {0};
    if (!plan_targets(&targets, setup, sides) ||
        !compare_sides(&comparison, setup, &targets, sides))
        return EXIT_TROUBLE;
    if (a->filter && b->filter)
        mention_loading(a->filter, b->filter);
    json_object *json = given(setup->arguments, OPT_JSON) ? new_object() : NULL;
    for (size_t i = 0; i < 2; i++) {
        const struct text origin = filter_origin(setup, &sides[i]->input, json);
        if (origin.length && !json) {
            show(stdout, PLAIN, "%s stands for %s", sides[i]->name, origin.chars);
            putchar('\n');
        }
    }
    if (json) {
        put_report(json, &comparison, setup);
        print_json(json);
    } else {
        print_report(&comparison, setup, sides);
    }
    if (comparison.directions && has_process(sides) && (a->filter || b->filter)) {
        fflush(stdout);
        mention_runtime(setup, a->filter ? a : b, a->filter ? b : a);
    }
    const unsigned failing = fails_on(setup->arguments, "looser") ? LOOSER : ~0U;
    return comparison.directions & failing ? EXIT_DIFFERENT : EXIT_SUCCESS;
}

/* Read with the default capabilities, a container that has gained one would seem unchanged. */
static bool has_known_capabilities(const struct subject *side)
{
    for (const struct scbpf_diagnostic *each = side->input.findings.first; each;
         each = each->next) {
        if (strcmp(each->code, "container-capabilities") == 0) {
            complain("%s cannot be compared without --caps", side->name);
            return false;
        }
    }
    return true;
}

static int diff(const struct arguments *arguments)
{
    const char **paths = arguments->operands.items;
    SCOPED_SETUP setup;
    const int status = open_setup(&setup, arguments);
    if (status)
        return status;
    if (given(arguments, OPT_FAIL_ON) && !fails_on(arguments, "any") &&
        !fails_on(arguments, "looser"))
        return misuse(arguments, "--fail-on takes any or looser, not \"%s\"",
                      value_of(arguments, OPT_FAIL_ON));
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return misuse(arguments, "only one side can be standard input");
    SCOPED_SUBJECT a = {0};
    SCOPED_SUBJECT b = {0};
    if (!read_subject(&setup, paths[0], SCBPF_ERROR, &a) ||
        !read_subject(&setup, paths[1], SCBPF_ERROR, &b) || !has_known_capabilities(&a) ||
        !has_known_capabilities(&b))
        return EXIT_TROUBLE;
    if (given(arguments, OPT_ALL_TARGETS) && (!a.filter || !b.filter))
        return misuse(arguments, "--all-targets needs two profiles, and %s is for one target",
                      a.filter ? b.name : a.name);
    return compare(&setup, (const struct subject *const[]){&a, &b});
}

const struct command diff_command = {
    .name = "diff",
    .operands = "A B",
    .summary = "Compare what two profiles, programs or processes mean",
    .details =
        "A and B are profiles, raw programs, or pid:N for a running process.\n"
        "A name alone differs for all arguments; otherwise the conditions say for which. Exits 0\n"
        "if they are equivalent, 1 if not, and 2 on trouble.\n",
    .example = "scbpf diff old.json new.json",
    .options = WITH_ONE_PROFILE | WITH_TARGET | WITH(LIBSECCOMP) | WITH(ALL_TARGETS) |
               WITH(FAIL_ON) | WITH(JSON),
    .repeatable = WITH(NAME),
    .least_operands = 2,
    .most_operands = 2,
    .trouble_status = EXIT_TROUBLE,
    .run = diff,
};
