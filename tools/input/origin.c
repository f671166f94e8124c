#include "input/origin.h"

#include <stdlib.h>
#include <string.h>

struct source *new_source(struct span text, struct origin origin)
{
    struct source *source = need(scb_source_new(text, origin.arena));
    origin.skipped += source->has_mark;
    origin.outer_offsets = NULL;
    source->origin = need(scb_copy(origin.arena, &origin, sizeof origin));
    return source;
}

const struct node *place_at(struct source *source, size_t offset)
{
    return need(scb_node_new(source, NODE_NULL, offset, source->origin->arena));
}

void add_finding(struct report *report, enum code code, const struct node *node, const char *remedy,
                 const char *format, ...)
{
    va_list values;
    va_start(values, format);
    SCOPED char *message = vtext_of(format, values);
    va_end(values);
    must(scb_report(report, code, AT_NODE(node), "%s", message));
    /* A full report takes no more warnings. */
    if (!scb_report_full(report) || report->last->severity == SCBPF_ERROR)
        must(scb_advise(report, 0, remedy));
}

static bool is_blank(unsigned long character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

/* Gives the length of the escape at `at`, and whether it stands for a character that shows. */
static size_t measure_escape(const char *at, bool *shows)
{
    size_t digits = 0;
    if (at[1] == 'x')
        digits = 2;
    else if (at[1] == 'u')
        digits = 4;
    else if (at[1] == 'U')
        digits = 8;
    if (!digits) {
        *shows = !strchr("tnr \t\r\n", at[1]);
        return at[1] ? 2 : 1;
    }
    char number[9] = {0};
    digits = strnlen(at + 2, digits);
    const unsigned long character = strtoul(memcpy(number, at + 2, digits), NULL, 16);
    const bool is_second_half = character >= 0xdc00 && character <= 0xdfff;
    *shows = !is_blank(character) && !is_second_half;
    return 2 + digits;
}

/* Gives the offset of the next character that shows, as it is written, and advances past it. */
static size_t next_written(const struct source *file, char quote, size_t *offset)
{
    while (*offset < file->size) {
        const size_t start = *offset;
        const char *at = file->text + start;
        bool shows = !is_blank((unsigned char)*at) && !continues_character(*at);
        if (quote == '"' && *at == '\\')
            *offset += measure_escape(at, &shows);
        else
            *offset += quote == '\'' && at[0] == '\'' && at[1] == '\'' ? 2 : 1;
        if (shows)
            return start;
    }
    return file->size;
}

/* Indentation and folding change white space alone, so the other characters pair up in order. */
static const uint32_t *outer_offsets_of(const struct source *source)
{
    struct origin *origin = source->origin;
    if (origin->outer_offsets)
        return origin->outer_offsets;
    const struct source *outer = origin->string->source;
    size_t offset = origin->string->offset;
    const char quote = outer->text[offset];
    if (quote == '|' || quote == '>')
        offset += strcspn(outer->text + offset, "\r\n");
    else if (quote == '"' || quote == '\'')
        offset++;
    for (size_t i = 0; i < origin->skipped; i++)
        next_written(outer, quote, &offset);
    origin->outer_offsets = TAKE(origin->arena, uint32_t, source->size + 1);
    for (size_t i = 0; i <= source->size; i++) {
        const char byte = source->text[i];
        const bool shows = byte && !is_blank((unsigned char)byte) && !continues_character(byte);
        origin->outer_offsets[i] = (uint32_t)(shows ? next_written(outer, quote, &offset) : offset);
    }
    return origin->outer_offsets;
}

struct location location_of(const struct node *node)
{
    struct source *source = node->source;
    size_t offset = node->offset;
    for (const struct origin *origin; (origin = source->origin) && origin->string;) {
        offset = offset < source->size ? offset : source->size;
        offset = origin->is_encoded ? origin->string->offset : outer_offsets_of(source)[offset];
        source = origin->string->source;
    }
    const struct position position = scb_source_position(source, offset);
    return (struct location){source->origin ? source->origin->file : NULL, position.line,
                             position.column};
}
