#include <stdlib.h>
#include <string.h>

#include "diagnostics.h"
#include "setup.h"
#include "terminal.h"

struct checker {
    struct setup *setup;
    json_object *ignored; /* a set of codes */
    json_object *files;   /* NULL without --json */
    size_t counts[SCBPF_ERROR + 1];
};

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

/* Notes leave nothing to fix, so people see them only when they ask. */
static void report(struct checker *checker, const char *name, const struct scbpf_diagnostic *each,
                   json_object *list)
{
    for (; each; each = each->next) {
        if (each->severity != SCBPF_ERROR &&
            json_object_object_get_ex(checker->ignored, each->code, NULL))
            continue;
        checker->counts[each->severity]++;
        if (list)
            append(list, diagnostic_json(each));
        else if (each->severity != SCBPF_NOTE || given(checker->setup->arguments, OPT_VERBOSE))
            print_diagnostic(name, each);
    }
}

static void check_file(struct checker *checker, const char *path)
{
    struct scbpf_context *context = checker->setup->context;
    SCOPED_INPUT input;
    SCOPED_FILTER filter = NULL;
    const bool read = read_input(&input, path);
    if (read)
        scbpf_compile_json(context, input.data, input.size, &checker->setup->target, &filter);
    json_object *list = NULL;
    if (checker->files) {
        json_object *file = append(checker->files, new_object());
        put_text(file, "file", input.name);
        put_flag(file, "valid", filter != NULL);
        list = put(file, "diagnostics", new_array());
    }
    if (read)
        report(checker, input.name,
               filter ? diagnostics_of(filter) : scbpf_context_diagnostics(context), list);
    else
        checker->counts[SCBPF_ERROR]++;
}

static int check_all(struct checker *checker, const struct arguments *arguments)
{
    json_object *result = given(arguments, OPT_JSON) ? new_object() : NULL;
    checker->files = result ? put(result, "files", new_array()) : NULL;
    for (size_t i = 0; i < arguments->operands.count; i++)
        check_file(checker, arguments->operands.items[i]);

    const size_t errors = checker->counts[SCBPF_ERROR];
    const size_t warnings = checker->counts[SCBPF_WARNING];
    if (result) {
        put_number(result, "errors", errors);
        put_number(result, "warnings", warnings);
        print_json(result);
    } else if (errors || warnings) {
        fprintf(stderr, "%zu %s, %zu %s\n", errors, plural(errors, "error", "errors"), warnings,
                plural(warnings, "warning", "warnings"));
    }
    return errors || (warnings && given(arguments, OPT_STRICT)) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int check(const struct arguments *arguments)
{
    SCOPED_SETUP setup;
    int status = open_setup(&setup, arguments);
    /* The library's strictness knows nothing of --ignore. */
    setup.target.strict = false;
    struct checker checker = {.setup = &setup, .ignored = new_object()};
    if (!status && !(status = read_ignored(arguments, checker.ignored)))
        status = check_all(&checker, arguments);
    json_object_put(checker.ignored);
    return status;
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
