#include "report/findings.h"

#include <stdlib.h>
#include <string.h>

#include "cli/memory.h"

struct finding {
    struct diagnostic diagnostic;
    struct finding *next;
    uint32_t abis[MOST_RUNTIMES]; /* on which it holds for each runtime, by place in the fleet */
    bool of_runtime;
    const char *verdict; /* in which equal findings may differ */
};

/* The verdict with which the example of an audit's finding ends, or else the message's end. */
static const char *last_verdict(const char *message)
{
    static const char gets[] = " gets ";
    const char *end = message + strlen(message);
    const char *verdict = end;
    for (const char *next = message; (next = strstr(next, gets));)
        verdict = next += strlen(gets);
    const char *bracket = strchr(verdict, ')');
    return !strchr(verdict, ' ') || (bracket && !bracket[1]) ? verdict : end;
}

/* runc's stub turns many denials into ENOSYS, which does not make each finding two. */
static void mention_verdict(struct findings *findings, struct finding *finding, const char *verdict)
{
    struct scbpf_diagnostic *kept = &finding->diagnostic.public;
    if (strcmp(finding->verdict, verdict) != 0)
        kept->message = TAKE_TEXT(&findings->arena, "%s, or under %s %s", kept->message,
                                  findings->fleet->runtimes[findings->runtime].name, verdict);
}

static struct finding *find_or_add(struct findings *findings, const struct scbpf_diagnostic *found,
                                   bool any_verdict)
{
    const struct location location = locate(findings->input, found);
    const char *verdict = any_verdict ? last_verdict(found->message) : strchr(found->message, 0);
    char *text = text_of("%d %s %s\n%.*s\n%s\n%s:%u:%u", found->severity, found->code, found->path,
                         (int)(verdict - found->message), found->message, found->remedy,
                         location.file, location.line, location.column);
    void **same = slot_of(&findings->by_text, text);
    free(text);
    if (*same) {
        mention_verdict(findings, *same, verdict);
        return *same;
    }
    struct arena *arena = &findings->arena;
    struct finding *finding = *same = TAKE(arena, struct finding, 1);
    finding->verdict = TAKE_TEXT(arena, "%s", verdict);
    struct diagnostic *copy = &finding->diagnostic;
    *copy = *(const struct diagnostic *)found;
    copy->key = copy->key ? TAKE_TEXT(arena, "%s", copy->key) : NULL;
    copy->syscalls = copy->syscalls ? TAKE_TEXT(arena, "%s", copy->syscalls) : NULL;
    copy->public.path = TAKE_TEXT(arena, "%s", found->path);
    copy->public.message = TAKE_TEXT(arena, "%s", found->message);
    copy->public.remedy = TAKE_TEXT(arena, "%s", found->remedy);
    *(findings->last ? &findings->last->next : &findings->first) = finding;
    return findings->last = finding;
}

void record_finding(struct findings *findings, const struct scbpf_diagnostic *diagnostic,
                    bool of_runtime)
{
    const struct fleet *fleet = findings->fleet;
    const bool any_verdict = !of_runtime && fleet->runtime_count > 1 && fleet->abi_count == 1;
    struct finding *finding = find_or_add(findings, diagnostic, any_verdict);
    finding->abis[findings->runtime] |= 1U << findings->abi;
    finding->of_runtime |= of_runtime;
}

static uint32_t all_of(size_t count)
{
    return (1U << count) - 1;
}

void record_common_findings(struct findings *findings, const struct scbpf_diagnostic *first)
{
    for (const struct scbpf_diagnostic *each = first; each; each = each->next) {
        struct finding *finding = find_or_add(findings, each, false);
        for (size_t i = 0; i < MOST_RUNTIMES; i++)
            finding->abis[i] = all_of(findings->fleet->abi_count);
    }
}

/* Appends one name of a list. `rest` has a bit for it, and one for each that follows. */
static void append_name(struct text *text, const char *name, uint32_t rest)
{
    const int left = __builtin_popcount(rest) - 1;
    scb_append(text, "%s%s", name, left > 1 ? ", " : left ? " and " : "");
}

static void append_nodes(struct text *text, const struct fleet *fleet, uint32_t runtimes,
                         uint32_t abis)
{
    if (runtimes)
        scb_append(text, "%sunder ", text->length ? ", and " : "");
    for (uint32_t rest = runtimes; rest; rest &= rest - 1)
        append_name(text, fleet->runtimes[__builtin_ctz(rest)].name, rest);
    if (abis == all_of(fleet->abi_count))
        return;
    scb_append(text, "%son ", text->length ? " " : "");
    for (uint32_t rest = abis; rest; rest &= rest - 1)
        append_name(text, fleet->abis[__builtin_ctz(rest)]->name, rest);
}

/* Such as "under crun and runc on aarch64"; empty if there is nothing to tell. */
static struct text nodes_of(const struct fleet *fleet, const struct finding *finding)
{
    struct text text = {0};
    uint32_t done = 0;
    for (size_t i = 0; i < fleet->runtime_count; i++) {
        uint32_t alike = 0;
        for (size_t j = 0; j < fleet->runtime_count; j++)
            alike |= (uint32_t)(finding->abis[j] == finding->abis[i]) << j;
        if (!finding->abis[i] || done & alike)
            continue;
        done |= alike;
        const bool any_runtime = alike == all_of(fleet->runtime_count) && !finding->of_runtime;
        const char *name = fleet->runtimes[i].name;
        const bool is_said = alike == 1U << i && !finding->of_runtime &&
                             strstr(finding->diagnostic.public.message, name);
        append_nodes(&text, fleet, any_runtime || is_said ? 0 : alike, finding->abis[i]);
    }
    return text;
}

const struct scbpf_diagnostic *fold_findings(struct findings *findings)
{
    for (struct finding *each = findings->first; each; each = each->next) {
        struct scbpf_diagnostic *diagnostic = &each->diagnostic.public;
        const struct text nodes = nodes_of(findings->fleet, each);
        if (nodes.length)
            diagnostic->message =
                TAKE_TEXT(&findings->arena, "%s: %s", nodes.chars, diagnostic->message);
        diagnostic->next = each->next ? &each->next->diagnostic.public : NULL;
    }
    return findings->first ? &findings->first->diagnostic.public : NULL;
}

void free_findings(struct findings *findings)
{
    free_table(&findings->by_text);
    scb_arena_free(&findings->arena);
}
