#include "report/printout.h"

#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "report/diagnostics.h"

enum { LISTED_LINES = 3 };

/* A diagnostic, and its repeats. */
struct remark {
    struct remark *next;
    struct scbpf_diagnostic diagnostic;
    struct location location;
    size_t repeats;
    uint32_t lines[LISTED_LINES]; /* of the first repeats that have a line of their own */
    size_t line_count;
};

static const char *kept(struct printout *printout, const char *text)
{
    return TAKE_TEXT(&printout->arena, "%s", text);
}

static struct remark *add_remark(struct printout *printout,
                                 const struct scbpf_diagnostic *diagnostic,
                                 struct location location)
{
    struct remark *remark = TAKE(&printout->arena, struct remark, 1);
    remark->location = location;
    remark->diagnostic = (struct scbpf_diagnostic){.severity = diagnostic->severity,
                                                   .code = kept(printout, diagnostic->code),
                                                   .path = kept(printout, diagnostic->path),
                                                   .message = kept(printout, diagnostic->message),
                                                   .remedy = kept(printout, diagnostic->remedy)};
    if (printout->last)
        printout->last->next = remark;
    else
        printout->first = remark;
    printout->last = remark;
    return remark;
}

static void add_repeat(struct remark *remark, uint32_t line)
{
    const size_t count = remark->line_count;
    const uint32_t line_before = count ? remark->lines[count - 1] : remark->location.line;
    remark->repeats++;
    if (line && line != line_before && count < LISTED_LINES)
        remark->lines[remark->line_count++] = line;
}

void add_to_printout(struct printout *printout, const struct scbpf_diagnostic *diagnostic)
{
    const struct location location = locate(printout->input, diagnostic);
    SCOPED char *text = text_of("%d\n%s\n%s\n%s\n%s", diagnostic->severity, diagnostic->code,
                                diagnostic->message, diagnostic->remedy, location.file);
    void **same = slot_of(&printout->by_text, text);
    if (*same)
        add_repeat(*same, location.line);
    else
        *same = add_remark(printout, diagnostic, location);
}

static void print_finding(const struct input *input, const struct remark *remark)
{
    static const enum colour colours[] = {
        [SCBPF_NOTE] = CYAN, [SCBPF_WARNING] = YELLOW, [SCBPF_ERROR] = RED};
    const struct scbpf_diagnostic *diagnostic = &remark->diagnostic;
    const struct location location = remark->location;
    if (location.line)
        show(stderr, BOLD, "%s:%u:%u: ", location.file, location.line, location.column);
    else
        show(stderr, BOLD, "%s: ", input->name);
    show(stderr, colours[diagnostic->severity], "%s: ", severity_name(diagnostic->severity));
    if (input->profile && (input->name != input->file || is_in_other_file(input, location)))
        show(stderr, PLAIN, "in %s: ", input->profile);
    if (strcmp(diagnostic->path, "$") != 0)
        show(stderr, PLAIN, "%s: ", diagnostic->path);
    show(stderr, PLAIN, "%s [%s]", diagnostic->message, diagnostic->code);
    fputc('\n', stderr);
}

static void print_repeats(const struct remark *remark)
{
    fprintf(stderr, "  and %zu more %s", remark->repeats, plural(remark->repeats, "time", "times"));
    if (remark->line_count)
        fprintf(stderr, ": %s %u", plural(remark->line_count, "line", "lines"), remark->lines[0]);
    for (size_t i = 1; i < remark->line_count; i++)
        fprintf(stderr, ", %u", remark->lines[i]);
    if (remark->line_count && remark->line_count < remark->repeats)
        fputs(", ...", stderr);
    fputc('\n', stderr);
}

void flush_printout(struct printout *printout)
{
    for (const struct remark *remark = printout->first; remark; remark = remark->next) {
        print_finding(printout->input, remark);
        if (remark->repeats)
            print_repeats(remark);
        if (*remark->diagnostic.remedy) {
            show(stderr, GREEN, "  fix: ");
            show(stderr, PLAIN, "%s", remark->diagnostic.remedy);
            fputc('\n', stderr);
        }
    }
    free_table(&printout->by_text);
    scb_arena_free(&printout->arena);
    *printout = (struct printout){.input = printout->input};
}

static void add_list(struct printout *printout, const struct scbpf_diagnostic *first,
                     enum scbpf_severity least)
{
    for (const struct scbpf_diagnostic *each = first; each; each = each->next)
        if (each->severity >= least)
            add_to_printout(printout, each);
}

void print_diagnostics(const struct input *input, const struct scbpf_diagnostic *first,
                       enum scbpf_severity least)
{
    struct printout printout = {.input = input};
    add_list(&printout, input->findings.first, least);
    add_list(&printout, first, least);
    flush_printout(&printout);
}
