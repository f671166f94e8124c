#include "diagnostics.h"

#include <errno.h>
#include <string.h>

#include "input/profiles.h"
#include "terminal.h"

static const char *const severities[] = {
    [SCBPF_NOTE] = "note", [SCBPF_WARNING] = "warning", [SCBPF_ERROR] = "error"};

/* A rule of a base is reported for each profile that builds on it. */
static bool is_in_other_file(const struct input *input, struct position position)
{
    return input->file && position.line && strcmp(position.file, input->file) != 0;
}

void print_diagnostic(const struct input *input, const struct scbpf_diagnostic *diagnostic)
{
    static const enum colour colours[] = {
        [SCBPF_NOTE] = CYAN, [SCBPF_WARNING] = YELLOW, [SCBPF_ERROR] = RED};
    const struct position position = locate(input, diagnostic);
    if (position.line)
        show(stderr, BOLD, "%s:%u:%u: ", position.file, position.line, position.column);
    else
        show(stderr, BOLD, "%s: ", input->name);
    show(stderr, colours[diagnostic->severity], "%s: ", severities[diagnostic->severity]);
    if (input->profile && (input->name != input->file || is_in_other_file(input, position)))
        show(stderr, PLAIN, "in %s: ", input->profile);
    if (strcmp(diagnostic->path, "$") != 0)
        show(stderr, PLAIN, "%s: ", diagnostic->path);
    show(stderr, PLAIN, "%s [%s]", diagnostic->message, diagnostic->code);
    fputc('\n', stderr);
    if (*diagnostic->remedy) {
        show(stderr, GREEN, "  fix: ");
        fprintf(stderr, "%s\n", diagnostic->remedy);
    }
}

static void print_list(const struct input *input, const struct scbpf_diagnostic *first,
                       enum scbpf_severity least)
{
    for (const struct scbpf_diagnostic *each = first; each; each = each->next)
        if (each->severity >= least)
            print_diagnostic(input, each);
}

void print_diagnostics(const struct input *input, const struct scbpf_diagnostic *first,
                       enum scbpf_severity least)
{
    print_list(input, input->findings, least);
    print_list(input, first, least);
}

json_object *diagnostic_json(const struct input *input, const struct scbpf_diagnostic *diagnostic)
{
    json_object *object = new_object();
    put_text(object, "severity", severities[diagnostic->severity]);
    put_text(object, "code", diagnostic->code);
    put_text(object, "path", diagnostic->path);
    put_text(object, "message", diagnostic->message);
    put_text(object, "remedy", diagnostic->remedy);
    const struct position position = locate(input, diagnostic);
    if (is_in_other_file(input, position))
        put_text(object, "file", position.file);
    if (position.line) {
        put_number(object, "line", position.line);
        put_number(object, "column", position.column);
    }
    return object;
}

void put_diagnostics(json_object *object, const struct input *input,
                     const struct scbpf_diagnostic *first)
{
    json_object *array = put(object, "diagnostics", new_array());
    for (const struct scbpf_diagnostic *each = input->findings; each; each = each->next)
        append(array, diagnostic_json(input, each));
    for (const struct scbpf_diagnostic *each = first; each; each = each->next)
        append(array, diagnostic_json(input, each));
}

void put_input(json_object *object, const struct input *input)
{
    put_text(object, "file", input->file);
    if (input->profile)
        put_text(object, "profile", input->profile);
}

const struct scbpf_diagnostic *diagnostics_of(struct scbpf_filter *filter)
{
    const struct scbpf_diagnostic *first;
    const int result = scbpf_filter_diagnostics(filter, &first);
    if (result == -ENOMEM)
        out_of_memory();
    if (result < 0)
        give_up(text_of("cannot check the profile: %s", strerror(-result)));
    return first;
}
