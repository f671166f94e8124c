#include "input/origin.h"

#include <stdlib.h>
#include <string.h>

#include "input/bounds.h"
#include "input/profiles.h"
#include "input/syntax.h"
#include "terminal.h"

struct finding {
    struct scbpf_diagnostic diagnostic;
    struct position position;
    const char *word;
    struct finding *next;
};

void start_input(struct input *input, struct pool *pool, const char *file)
{
    *input =
        (struct input){.name = file, .file = file, .origin = take(pool, sizeof *input->origin)};
    input->origin->pool = pool;
}

bool read_input(struct input *input, const char *path)
{
    struct pool *pool = need(calloc(1, sizeof *pool));
    start_input(input, pool, name_of_file(path));
    input->pool = pool;
    input->data = read_file(pool, path, SCBPF_JSON_LIMIT, &input->size);
    if (input->data)
        input->origin->source = new_source(pool, input->file, input->data, input->size);
    return input->data;
}

void add_finding(struct input *input, const struct finding_kind *kind, struct position position,
                 const char *word, const char *message)
{
    static const struct finding_kind too_many = {SCBPF_WARNING, "check-incomplete",
                                                 "fix the other warnings, and check again"};
    struct origin *origin = input->origin;
    if (kind->severity != SCBPF_ERROR && ++origin->warnings > FINDING_LIMIT) {
        if (origin->warnings > FINDING_LIMIT + 1)
            return;
        kind = &too_many;
        word = NULL;
        message = "further warnings about keys and merged rules are left out";
    }
    struct finding *finding = take(origin->pool, sizeof *finding);
    finding->position = position;
    finding->word = word;
    finding->diagnostic = (struct scbpf_diagnostic){.severity = kind->severity,
                                                    .code = kind->code,
                                                    .path = "$",
                                                    .message = message,
                                                    .remedy = kind->remedy};
    if (origin->last) {
        origin->last->next = finding;
        origin->last->diagnostic.next = &finding->diagnostic;
    } else {
        origin->first = finding;
        input->findings = &finding->diagnostic;
    }
    origin->last = finding;
    if (kind->severity == SCBPF_ERROR && !input->failure)
        input->failure = message;
}

/* A clean profile of plain JSON is never scanned. */
static const struct node *root_of(struct origin *origin)
{
    if (!origin->root && !origin->scanned) {
        const struct node *documents = scan_json(origin->source, &(struct flaw){0});
        origin->root = documents ? documents->items[0] : NULL;
        origin->scanned = true;
    }
    return origin->root;
}

/* NULL for a diagnostic of the library. */
static const struct finding *finding_of(const struct origin *origin,
                                        const struct scbpf_diagnostic *diagnostic)
{
    const struct finding *each = origin ? origin->first : NULL;
    while (each && &each->diagnostic != diagnostic)
        each = each->next;
    return each;
}

struct position locate(const struct input *input, const struct scbpf_diagnostic *diagnostic)
{
    struct origin *origin = input->origin;
    const struct finding *finding = finding_of(origin, diagnostic);
    if (finding)
        return finding->position;
    if (!origin || (!origin->source && !origin->root))
        return (struct position){input->name, diagnostic->line, diagnostic->column};

    struct source *source = origin->source;
    if (source && diagnostic->line)
        return position_at(source, offset_at(source, diagnostic->line, diagnostic->column));
    if (source && (strcmp(diagnostic->path, "$") == 0 || !root_of(origin)))
        return position_at(source, (size_t)(opening_of(source->text) - source->text));
    return position_of(follow_path(origin->root, diagnostic->path));
}

const char *word_at(const struct input *input, const struct scbpf_diagnostic *diagnostic)
{
    struct origin *origin = input->origin;
    const struct finding *finding = finding_of(origin, diagnostic);
    if (finding)
        return finding->word;
    if (!origin || (!origin->source && !origin->root) || !root_of(origin))
        return NULL;
    return string_of(follow_path(origin->root, diagnostic->path));
}

void fail_on_findings(struct input *input)
{
    for (struct finding *each = input->origin->first; each; each = each->next) {
        each->diagnostic.severity = SCBPF_ERROR;
        input->failure = input->failure ? input->failure : each->diagnostic.message;
    }
}
