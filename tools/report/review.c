#include "report/review.h"

#include <string.h>

#include "bundle/annotation.h"
#include "cli/terminal.h"
#include "report/diagnostics.h"
#include "report/sarif.h"

static int read_style(const struct arguments *arguments, enum report_style *style)
{
    static const char *const names[] = {
        [STYLE_TEXT] = "text", [STYLE_JSON] = "json", [STYLE_SARIF] = "sarif"};
    const char *name = value_of(arguments, OPT_STYLE);
    *style = given(arguments, OPT_JSON) ? STYLE_JSON : STYLE_TEXT;
    if (!name)
        return 0;
    if (given(arguments, OPT_JSON) && strcmp(name, names[STYLE_JSON]) != 0)
        return misuse(arguments, "--json contradicts --format %s", name);
    for (*style = STYLE_TEXT; *style <= STYLE_SARIF; ++*style)
        if (strcmp(name, names[*style]) == 0)
            return 0;
    return misuse(arguments, "the formats are text, json and sarif, not \"%s\"", name);
}

static void start_review(struct review *review, const struct input *input)
{
    review->input = input;
    review->printout = (struct printout){.input = input};
    if (!review->files)
        return;
    review->file = append(review->files, new_object());
    put_input(review->file, input);
    put_flag(review->file, "valid", true);
    review->diagnostics = put(review->file, "diagnostics", new_array());
}

/* Notes leave nothing to fix, so people see them only when they ask. */
static bool shows_notes(const struct review *review)
{
    return review->style == STYLE_JSON || given(review->setup->arguments, OPT_VERBOSE);
}

void review_diagnostic(void *data, const struct scbpf_diagnostic *diagnostic)
{
    struct review *review = data;
    if (is_waived(review->waivers, review->input, diagnostic))
        return;
    review->counts[diagnostic->severity]++;
    if (diagnostic->severity == SCBPF_NOTE && !shows_notes(review))
        return;
    if (review->diagnostics)
        append(review->diagnostics, diagnostic_json(review->input, diagnostic));
    else
        add_to_printout(&review->printout, diagnostic);
}

void review_diagnostics(struct review *review, const struct scbpf_diagnostic *first)
{
    for (const struct scbpf_diagnostic *each = first; each; each = each->next)
        review_diagnostic(review, each);
}

static void review_input(struct review *review, examine_function *examine, struct input *input)
{
    const size_t errors = review->counts[SCBPF_ERROR];
    start_review(review, input);
    check_annotation(review->setup, input);
    review_diagnostics(review, input->findings.first);
    /* A profile whose base is missing still has its own mistakes. */
    const bool examined = input->kind == INPUT_NOTHING || examine(review, input);
    flush_printout(&review->printout);
    if (examined && !input->failure)
        return;
    /* An operand that cannot be read has had a complaint, and no diagnostic. */
    if (review->counts[SCBPF_ERROR] == errors)
        review->counts[SCBPF_ERROR]++;
    if (review->file)
        put_flag(review->file, "valid", false);
}

static void conclude(struct review *review)
{
    const size_t errors = review->counts[SCBPF_ERROR];
    const size_t warnings = review->counts[SCBPF_WARNING];
    report_waivers(review->waivers);
    if (review->style == STYLE_SARIF) {
        print_json(sarif_of(review->setup->arguments->command->name, review->files));
    } else if (review->style == STYLE_JSON) {
        json_object *result = new_object();
        put(result, "files", json_object_get(review->files));
        put_number(result, "errors", errors);
        put_number(result, "warnings", warnings);
        print_json(result);
    }
    if (review->style != STYLE_JSON && (errors || warnings))
        fprintf(stderr, "%zu %s, %zu %s\n", errors, plural(errors, "error", "errors"), warnings,
                plural(warnings, "warning", "warnings"));
}

static void review_all(struct review *review, unsigned flags, examine_function *examine)
{
    review->files = review->style == STYLE_TEXT ? NULL : new_array();
    SCOPED_CATALOG catalog = read_operands(review->setup->arguments, flags | WITH_STRAYS);
    for (struct input *input; (input = next_input(catalog));)
        review_input(review, examine, input);
    conclude(review);
    json_object_put(review->files);
}

int run_review(const struct arguments *arguments, unsigned flags, examine_function *examine,
               size_t counts[SCBPF_ERROR + 1])
{
    SCOPED_SETUP setup;
    SCOPED_WAIVERS waivers = {0};
    struct review review = {.setup = &setup, .waivers = &waivers};
    int status = open_setup(&setup, arguments);
    /* The library's strictness knows nothing of waivers. */
    setup.target.strict = false;
    if (!status)
        status = read_waivers(&waivers, arguments);
    if (!status)
        status = read_style(arguments, &review.style);
    if (!status)
        review_all(&review, flags, examine);
    memcpy(counts, review.counts, sizeof review.counts);
    return status;
}
