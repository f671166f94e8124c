#include "base/report.h"

#include <errno.h>
#include <string.h>

#include "base/limits.h"

static const struct kind {
    const char *code;
    enum scbpf_severity severity;
    int error;
    const char *remedy;
} kinds[] = {
#define X(name, code, severity, error, remedy) {code, SCBPF_##severity, error, remedy},
    DIAGNOSTIC_CODES(X)
#undef X
};

const char *scb_code_at(size_t index)
{
    return index < COUNT_OF(kinds) ? kinds[index].code : NULL;
}

static void append_path(struct text *text, const struct path *path)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    if (!path || (!path->key && path->index == SIZE_MAX)) {
        scb_append(text, "$");
        return;
    }
    append_path(text, path->parent);
    if (!path->key)
        scb_append(text, "[%zu]", path->index);
    else if (path->key[0] > '9' && !path->key[strspn(path->key, plain)])
        scb_append(text, ".%s", path->key);
    else
        scb_append(text, "[%s]", scb_quote(path->key).chars);
}

struct text scb_path_text(const struct path *path)
{
    struct text text = {0};
    append_path(&text, path);
    return text;
}

static void link_chain(struct report *report, struct scbpf_diagnostic *first,
                       struct scbpf_diagnostic *last, size_t count)
{
    if (report->last)
        report->last->next = first;
    else
        report->first = first;
    report->last = last;
    report->count += count;
}

int scb_report_again(struct report *report, const struct scbpf_diagnostic *diagnostic)
{
    struct scbpf_diagnostic *copy = scb_copy(report->arena, diagnostic, sizeof(struct diagnostic));
    if (!copy || !copy->path || !copy->message)
        return -ENOMEM;
    copy->next = NULL;
    link_chain(report, copy, copy, 1);
    return 0;
}

static const char *keep(struct report *report, const char *text)
{
    return scb_copy_text(report->arena, text, strlen(text));
}

/* Takes a message that is already in the report's arena. */
static int add(struct report *report, const struct kind *kind, const struct path *path,
               const char *message)
{
    struct diagnostic diagnostic = {.public = {.severity = kind->severity,
                                               .code = kind->code,
                                               .path = keep(report, scb_path_text(path).chars),
                                               .message = message,
                                               .remedy = kind->remedy}};
    for (; path && !path->node; path = path->parent)
        diagnostic.key = path->key;
    diagnostic.node = path ? path->node : NULL;
    TRY(scb_report_again(report, &diagnostic.public));
    return kind->severity == SCBPF_ERROR ? -kind->error : 0;
}

bool scb_report_full(const struct report *report)
{
    return report->count > LIMIT_DIAGNOSTICS;
}

int scb_report(struct report *report, enum code code, const struct path *path, const char *format,
               ...)
{
    const bool optional = kinds[code].severity != SCBPF_ERROR;
    if (optional && scb_report_full(report))
        return 0;
    if (optional && report->count == LIMIT_DIAGNOSTICS)
        return add(report, &kinds[CODE_CHECK_INCOMPLETE], NULL, "further warnings are left out");

    va_list arguments;
    va_start(arguments, format);
    const char *message = scb_vformat(report->arena, format, arguments);
    va_end(arguments);
    return add(report, &kinds[code], path, message);
}

int scb_advise(struct report *report, int result, const char *remedy)
{
    /* A full report has left the warning out. */
    if (result == -ENOMEM || !*remedy || (result == 0 && scb_report_full(report)))
        return result;
    report->last->remedy = keep(report, remedy);
    return report->last->remedy ? result : -ENOMEM;
}

int scb_report_as(struct report *report, enum code code, enum scbpf_severity severity,
                  const struct path *path, const char *message, const char *remedy)
{
    if (report->count >= LIMIT_DIAGNOSTICS)
        return scb_report(report, code, path, "%s", message);
    struct kind kind = kinds[code];
    kind.severity = severity;
    kind.remedy = keep(report, remedy);
    if (!kind.remedy)
        return -ENOMEM;
    return add(report, &kind, path, keep(report, message));
}

int scb_report_syscall(struct report *report, const char *name)
{
    struct diagnostic *last = (struct diagnostic *)report->last;
    if (scb_report_full(report))
        return 0;
    last->syscalls = scb_format(report->arena, "%s %s", last->syscalls ? last->syscalls : "", name);
    return last->syscalls ? 0 : -ENOMEM;
}

void scb_report_move(struct report *report, struct report *from)
{
    if (!from->first)
        return;
    link_chain(report, from->first, from->last, from->count);
    *from = (struct report){.arena = from->arena};
}

int scb_report_copy(struct report *report, const struct report *from)
{
    for (const struct scbpf_diagnostic *each = from->first; each; each = each->next)
        TRY(scb_report_again(report, each));
    return 0;
}

const struct scbpf_diagnostic *scb_first_error(const struct scbpf_diagnostic *each)
{
    while (each && each->severity != SCBPF_ERROR)
        each = each->next;
    return each;
}

int scb_report_strictly(struct report *report)
{
    int result = 0;
    /* The links are const only for the caller's sake. */
    for (struct scbpf_diagnostic *each = report->first; each; each = unconst(each->next)) {
        if (each->severity == SCBPF_WARNING) {
            each->severity = SCBPF_ERROR;
            result = -EINVAL;
        }
    }
    return result;
}

void scb_report_encode(struct writer *writer, const struct scbpf_diagnostic *first)
{
    for (const struct scbpf_diagnostic *each = first; each; each = each->next) {
        scb_put_text(writer, each->code);
        scb_put_text(writer, each->path);
        scb_put_text(writer, each->message);
        scb_put_number(writer, each->line);
        scb_put_number(writer, each->column);
    }
}

static const struct kind *stored_kind(const char *code)
{
    for (size_t i = 0; code && i < COUNT_OF(kinds); i++)
        if (kinds[i].severity != SCBPF_ERROR && strcmp(kinds[i].code, code) == 0)
            return &kinds[i];
    return NULL;
}

int scb_report_decode(struct report *report, struct span encoded)
{
    struct reader reader = {.rest = encoded};
    while (reader.rest.size) {
        const struct kind *kind = stored_kind(scb_get_text(&reader));
        const char *path = scb_get_text(&reader);
        const char *message = scb_get_text(&reader);
        const uint32_t line = (uint32_t)scb_get_number(&reader, UINT32_MAX);
        const uint32_t column = (uint32_t)scb_get_number(&reader, UINT32_MAX);
        if (!kind || !path || !message || reader.failed)
            return -EBADMSG;
        const struct diagnostic diagnostic = {.public = {NULL, kind->severity, kind->code,
                                                         keep(report, path), keep(report, message),
                                                         kind->remedy, line, column}};
        TRY(scb_report_again(report, &diagnostic.public));
    }
    return 0;
}
