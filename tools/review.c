#include "review.h"

#include <stdlib.h>
#include <string.h>

#include "diagnostics.h"
#include "terminal.h"

static bool is_code(const char *word)
{
    for (size_t i = 0; scbpf_diagnostic_code(i); i++)
        if (strcmp(scbpf_diagnostic_code(i), word) == 0)
            return true;
    return false;
}

static int read_ignored(const struct arguments *arguments, json_object *ignored)
{
    const struct words *lists = &arguments->options[OPT_IGNORE];
    int status = 0;
    for (size_t i = 0; i < lists->count && !status; i++) {
        char *list = need(strdup(lists->items[i]));
        for (char *rest = list, *code; !status && (code = strsep(&rest, ","));) {
            put(ignored, code, NULL);
            if (!is_code(code))
                status = misuse(arguments, "there is no diagnostic code \"%s\"", code);
        }
        free(list);
    }
    return status;
}

static void start_review(struct review *review, const struct input *input)
{
    review->input = input;
    if (!review->files)
        return;
    review->file = append(review->files, new_object());
    put_input(review->file, input);
    put_flag(review->file, "valid", true);
    review->diagnostics = put(review->file, "diagnostics", new_array());
}

/* Notes leave nothing to fix, so people see them only when they ask. */
void review_diagnostic(void *data, const struct scbpf_diagnostic *diagnostic)
{
    struct review *review = data;
    if (diagnostic->severity != SCBPF_ERROR &&
        json_object_object_get_ex(review->ignored, diagnostic->code, NULL))
        return;
    review->counts[diagnostic->severity]++;
    if (review->diagnostics)
        append(review->diagnostics, diagnostic_json(review->input, diagnostic));
    else if (diagnostic->severity != SCBPF_NOTE || given(review->setup->arguments, OPT_VERBOSE))
        print_diagnostic(review->input, diagnostic);
}

void review_diagnostics(struct review *review, const struct scbpf_diagnostic *first)
{
    for (const struct scbpf_diagnostic *each = first; each; each = each->next)
        review_diagnostic(review, each);
}

static void review_input(struct review *review, examine_function *examine,
                         const struct input *input)
{
    const size_t errors = review->counts[SCBPF_ERROR];
    start_review(review, input);
    review_diagnostics(review, input->findings);
    /* A profile whose base is missing still has its own mistakes. */
    const bool examined = (input->data || !input->failure) && examine(review, input);
    if (examined && !input->failure)
        return;
    /* An operand that cannot be read has had a complaint, and no diagnostic. */
    if (review->counts[SCBPF_ERROR] == errors)
        review->counts[SCBPF_ERROR]++;
    if (review->file)
        put_flag(review->file, "valid", false);
}

static void review_all(struct review *review, unsigned flags, examine_function *examine)
{
    const struct arguments *arguments = review->setup->arguments;
    json_object *result = given(arguments, OPT_JSON) ? new_object() : NULL;
    review->files = result ? put(result, "files", new_array()) : NULL;
    SCOPED_PROFILES profiles = open_profiles(arguments, flags);
    for (const struct input *input; (input = next_profile(profiles));)
        review_input(review, examine, input);

    const size_t errors = review->counts[SCBPF_ERROR];
    const size_t warnings = review->counts[SCBPF_WARNING];
    if (result) {
        put_number(result, "errors", errors);
        put_number(result, "warnings", warnings);
        print_json(result);
    } else if (errors || warnings) {
        fprintf(stderr, "%zu %s, %zu %s\n", errors, plural(errors, "error", "errors"), warnings,
                plural(warnings, "warning", "warnings"));
    }
}

int run_review(const struct arguments *arguments, unsigned flags, examine_function *examine,
               size_t counts[SCBPF_ERROR + 1])
{
    SCOPED_SETUP setup;
    int status = open_setup(&setup, arguments);
    /* The library's strictness knows nothing of --ignore. */
    setup.target.strict = false;
    struct review review = {.setup = &setup, .ignored = new_object()};
    if (!status && !(status = read_ignored(arguments, review.ignored)))
        review_all(&review, flags, examine);
    json_object_put(review.ignored);
    memcpy(counts, review.counts, sizeof review.counts);
    return status;
}
