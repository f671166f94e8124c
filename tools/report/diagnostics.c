#include "report/diagnostics.h"

#include <string.h>

#include "comparison/phrase.h"
#include "comparison/targets.h"
#include "report/syscalls.h"

const char *severity_name(enum scbpf_severity severity)
{
    static const char *const names[] = {
        [SCBPF_NOTE] = "note", [SCBPF_WARNING] = "warning", [SCBPF_ERROR] = "error"};
    return names[severity];
}

bool is_in_other_file(const struct input *input, struct location location)
{
    return input->file && location.line && strcmp(location.file, input->file) != 0;
}

json_object *diagnostic_json(const struct input *input, const struct scbpf_diagnostic *diagnostic)
{
    json_object *object = new_object();
    put_text(object, "severity", severity_name(diagnostic->severity));
    put_text(object, "code", diagnostic->code);
    put_text(object, "path", diagnostic->path);
    put_text(object, "message", diagnostic->message);
    put_text(object, "remedy", diagnostic->remedy);
    SCOPED_ARENA arena = {0};
    SCOPED_WORDS syscalls = syscalls_of(input, diagnostic, &arena);
    put_words(object, "syscalls", &syscalls);
    const struct location location = locate(input, diagnostic);
    if (is_in_other_file(input, location))
        put_text(object, "file", location.file);
    if (location.line) {
        put_number(object, "line", location.line);
        put_number(object, "column", location.column);
    }
    return object;
}

void put_diagnostics(json_object *object, const struct input *input,
                     const struct scbpf_diagnostic *first)
{
    json_object *array = put(object, "diagnostics", new_array());
    for (const struct scbpf_diagnostic *each = input->findings.first; each; each = each->next)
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
    const int result = must(scbpf_filter_diagnostics(filter, &first));
    if (result < 0)
        give_up(text_of("cannot check the profile: %s", strerror(-result)));
    return first;
}
