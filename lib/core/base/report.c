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
    if (!path || (!path->key && path->index == ROOT_PATH.index)) {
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

/* Takes a message that is already in the report's arena. */
static int add(struct report *report, const struct kind *kind, const char *path,
               const char *message)
{
    struct scbpf_diagnostic *diagnostic = NEW(report->arena, struct scbpf_diagnostic, 1);
    path = scb_copy_text(report->arena, path, strlen(path));
    if (!diagnostic || !path || !message)
        return -ENOMEM;
    *diagnostic = (struct scbpf_diagnostic){.severity = kind->severity,
                                            .code = kind->code,
                                            .path = path,
                                            .message = message,
                                            .remedy = kind->remedy};
    link_chain(report, diagnostic, diagnostic, 1);
    return kind->severity == SCBPF_ERROR ? -kind->error : 0;
}

bool scb_report_full(const struct report *report)
{
    return report->count > LIMIT_DIAGNOSTICS;
}

int scb_report(struct report *report, enum code code, const struct path *path, const char *format,
               ...)
{
    /* annotate depends on template-key, of which there are few, so it is never left out. */
    const bool optional = kinds[code].severity != SCBPF_ERROR && code != CODE_TEMPLATE_KEY;
    if (optional && scb_report_full(report))
        return 0;
    if (optional && report->count == LIMIT_DIAGNOSTICS)
        return add(report, &kinds[CODE_CHECK_INCOMPLETE], "$", "further warnings are left out");

    va_list arguments;
    va_start(arguments, format);
    const char *message = scb_vformat(report->arena, format, arguments);
    va_end(arguments);
    return add(report, &kinds[code], scb_path_text(path).chars, message);
}

int scb_report_as(struct report *report, enum code code, enum scbpf_severity severity,
                  const struct path *path, const char *message, const char *remedy)
{
    if (report->count >= LIMIT_DIAGNOSTICS)
        return scb_report(report, code, path, "%s", message);
    struct kind kind = kinds[code];
    kind.severity = severity;
    kind.remedy = scb_copy_text(report->arena, remedy, strlen(remedy));
    if (!kind.remedy)
        return -ENOMEM;
    return add(report, &kind, scb_path_text(path).chars,
               scb_copy_text(report->arena, message, strlen(message)));
}

void scb_report_move(struct report *report, struct report *from)
{
    if (!from->first)
        return;
    link_chain(report, from->first, from->last, from->count);
    *from = (struct report){.arena = from->arena};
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
        if (!kind || !path || !message)
            return -EBADMSG;
        TRY(add(report, kind, path, scb_copy_text(report->arena, message, strlen(message))));
    }
    return 0;
}
