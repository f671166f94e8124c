#include "report/review.h"

#include <string.h>

#include "bundle/annotation.h"
#include "cli/terminal.h"
#include "report/diagnostics.h"
#include "report/printout.h"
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

/* Notes leave nothing to fix, so people see them only when they ask. */
static bool shows_notes(const struct review *review)
{
    return review->style == STYLE_JSON || given(review->setup->arguments, OPT_VERBOSE);
}

const struct runtime *review_runtime(struct review *review, size_t index)
{
    review->findings.runtime = index;
    if (index < review->setup->runtime_count)
        choose_runtime(review->setup, &review->fleet.runtimes[index]);
    return &review->fleet.runtimes[index];
}

void review_diagnostic(void *data, const struct scbpf_diagnostic *diagnostic)
{
    struct review *review = data;
    record_finding(&review->findings, diagnostic, false);
}

void review_stock_findings(struct review *review, const struct scbpf_diagnostic *first)
{
    review->ran_libseccomp = true;
    for (const struct scbpf_diagnostic *each = first; each; each = each->next)
        record_finding(&review->findings, each, true);
}

void review_diagnostics(struct review *review, const struct scbpf_diagnostic *first)
{
    for (const struct scbpf_diagnostic *each = first; each; each = each->next)
        review_diagnostic(review, each);
}

/* Into `list`, or as text if that is NULL. */
static void show_findings(struct review *review, json_object *list)
{
    struct printout printout = {.input = review->input};
    const struct scbpf_diagnostic *each = fold_findings(&review->findings);
    for (; each; each = each->next) {
        if (is_waived(review->waivers, review->input, each))
            continue;
        review->counts[each->severity]++;
        if (each->severity == SCBPF_NOTE && !shows_notes(review))
            continue;
        if (list)
            append(list, diagnostic_json(review->input, each));
        else
            add_to_printout(&printout, each);
    }
    flush_printout(&printout);
    free_findings(&review->findings);
}

static bool examine_on_each_target(struct review *review, examine_function *examine,
                                   const struct input *input)
{
    bool valid = true;
    for (size_t i = 0; i < review->fleet.abi_count; i++) {
        review->findings.abi = i;
        review->setup->abi = review->fleet.abis[i];
        review->setup->target.abi = review->fleet.abis[i]->name;
        valid &= examine(review, input);
    }
    return valid;
}

static void review_input(struct review *review, examine_function *examine, struct input *input)
{
    const size_t errors = review->counts[SCBPF_ERROR];
    const struct setup *setup = review->setup;
    /* With no runtime named, the fleet starts with one that has no name. */
    memcpy(review->fleet.runtimes, setup->runtimes, sizeof setup->runtimes);
    review->fleet.runtime_count = setup->runtime_count ? setup->runtime_count : 1;
    review->input = input;
    review->findings = (struct findings){.fleet = &review->fleet, .input = input};
    check_annotation(review->setup, input);
    record_common_findings(&review->findings, input->findings.first);
    /* A profile whose base is missing still has its own mistakes. */
    const bool examined =
        input->kind == INPUT_NOTHING || examine_on_each_target(review, examine, input);
    const bool valid = examined && !input->failure;
    json_object *file = review->files ? append(review->files, new_object()) : NULL;
    if (file) {
        put_input(file, input);
        put_flag(file, "valid", valid);
    }
    show_findings(review, file ? put(file, "diagnostics", new_array()) : NULL);
    /* An operand that cannot be read has had a complaint, and no diagnostic. */
    if (!valid && review->counts[SCBPF_ERROR] == errors)
        review->counts[SCBPF_ERROR]++;
}

static int read_abis(struct fleet *fleet, const struct setup *setup)
{
    const struct words *names = &setup->arguments->options[OPT_ARCH];
    *fleet = (struct fleet){.abis = {setup->abi}, .abi_count = 1};
    for (size_t i = 1; i < names->count; i++) {
        const struct scbpf_abi *abi = find_abi(names->items[i]);
        if (!abi)
            return misuse_of_abi(setup->arguments, names->items[i]);
        size_t place = 0;
        while (place < fleet->abi_count && fleet->abis[place] != abi)
            place++;
        if (place == fleet->abi_count)
            fleet->abis[fleet->abi_count++] = abi;
    }
    return 0;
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
        if (review->ran_libseccomp)
            put_libseccomp(result, &review->setup->libseccomp);
        put_number(result, "errors", errors);
        put_number(result, "warnings", warnings);
        print_json(result);
    }
    if (review->style == STYLE_TEXT && review->ran_libseccomp && shows_notes(review))
        complain("the runtimes' filters were made with libseccomp %s, from %s",
                 libseccomp_release(&review->setup->libseccomp).chars,
                 libseccomp_file(&review->setup->libseccomp));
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
        status = read_abis(&review.fleet, &setup);
    if (!status)
        status = read_waivers(&waivers, arguments);
    if (!status)
        status = read_style(arguments, &review.style);
    if (!status)
        review_all(&review, flags, examine);
    memcpy(counts, review.counts, sizeof review.counts);
    return status;
}
