#include "diagnostics.h"

#include <errno.h>
#include <string.h>

#include "terminal.h"

static const char *const severities[] = {
    [SCBPF_NOTE] = "note", [SCBPF_WARNING] = "warning", [SCBPF_ERROR] = "error"};

void print_diagnostic(const char *file, const struct scbpf_diagnostic *diagnostic)
{
    static const enum colour colours[] = {
        [SCBPF_NOTE] = CYAN, [SCBPF_WARNING] = YELLOW, [SCBPF_ERROR] = RED};
    if (diagnostic->line)
        show(stderr, BOLD, "%s:%u:%u: ", file, diagnostic->line, diagnostic->column);
    else if (strcmp(diagnostic->path, "$") != 0)
        show(stderr, BOLD, "%s: %s: ", file, diagnostic->path);
    else
        show(stderr, BOLD, "%s: ", file);
    show(stderr, colours[diagnostic->severity], "%s: ", severities[diagnostic->severity]);
    show(stderr, PLAIN, "%s [%s]", diagnostic->message, diagnostic->code);
    fputc('\n', stderr);
    if (*diagnostic->remedy) {
        show(stderr, GREEN, "  fix: ");
        fprintf(stderr, "%s\n", diagnostic->remedy);
    }
}

void print_diagnostics(const char *file, const struct scbpf_diagnostic *first,
                       enum scbpf_severity least)
{
    for (const struct scbpf_diagnostic *each = first; each; each = each->next)
        if (each->severity >= least)
            print_diagnostic(file, each);
}

json_object *diagnostic_json(const struct scbpf_diagnostic *diagnostic)
{
    json_object *object = new_object();
    put_text(object, "severity", severities[diagnostic->severity]);
    put_text(object, "code", diagnostic->code);
    put_text(object, "path", diagnostic->path);
    put_text(object, "message", diagnostic->message);
    put_text(object, "remedy", diagnostic->remedy);
    if (diagnostic->line) {
        put_number(object, "line", diagnostic->line);
        put_number(object, "column", diagnostic->column);
    }
    return object;
}

void put_diagnostics(json_object *object, const struct scbpf_diagnostic *first)
{
    json_object *array = put(object, "diagnostics", new_array());
    for (const struct scbpf_diagnostic *each = first; each; each = each->next)
        append(array, diagnostic_json(each));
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
