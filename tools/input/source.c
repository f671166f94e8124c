#include "input/source.h"

#include <stdlib.h>
#include <string.h>

enum { MILESTONE_DISTANCE = 256 };

static const char spaces[] = " \t\r\n";

struct source *new_source(struct pool *pool, const char *file, const char *text, size_t size)
{
    const size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    struct source *source = take(pool, sizeof *source);
    *source = (struct source){.pool = pool, .file = file, .text = text + mark, .size = size - mark};
    return source;
}

const char *opening_of(const char *text)
{
    return text + strspn(text, spaces);
}

bool mentions(const struct source *source, const char *word)
{
    return memmem(source->text, source->size, word, strlen(word));
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* As the library counts: only a line feed ends a line. */
static void pass_byte(struct position *position, char byte)
{
    position->line += byte == '\n';
    position->column = byte == '\n' ? 1 : position->column + !continues_character(byte);
}

/* As YAML and editors count: a carriage return alone ends a line too. */
static void pass_shown_byte(struct position *position, const char *at)
{
    if (at[0] == '\r' && at[1] != '\n')
        pass_byte(position, '\n');
    else
        pass_byte(position, at[0]);
}

/* Without these, each diagnostic of a file of one line would count from its start. */
static void set_milestones(struct source *source)
{
    const size_t count = source->size / MILESTONE_DISTANCE + 1;
    source->milestones = take(source->pool, count * sizeof *source->milestones);
    struct position position = {source->file, 1, 1};
    for (size_t i = 0; i <= source->size; i++) {
        if (i % MILESTONE_DISTANCE == 0)
            source->milestones[i / MILESTONE_DISTANCE] = position;
        pass_shown_byte(&position, &source->text[i]);
    }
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
static size_t next_written(const struct source *file, enum quoting quoting, size_t *offset)
{
    while (*offset < file->size) {
        const size_t start = *offset;
        const char *at = file->text + start;
        bool shows = !is_blank((unsigned char)*at) && !continues_character(*at);
        if (quoting == DOUBLE_QUOTED && *at == '\\')
            *offset += measure_escape(at, &shows);
        else
            *offset += quoting == SINGLE_QUOTED && at[0] == '\'' && at[1] == '\'' ? 2 : 1;
        if (shows)
            return start;
    }
    return file->size;
}

/* Indentation and folding change white space alone, so the other characters pair up in order. */
static void pair_characters(struct source *source)
{
    size_t offset = source->start;
    if (source->quoting == BLOCK_QUOTED)
        offset += strcspn(source->outer->text + offset, "\r\n");
    else if (source->quoting != UNQUOTED)
        offset++;
    for (size_t i = 0; i < source->skipped; i++)
        next_written(source->outer, source->quoting, &offset);
    source->outer_offsets = take(source->pool, (source->size + 1) * sizeof *source->outer_offsets);
    for (size_t i = 0; i <= source->size; i++) {
        const char byte = source->text[i];
        const bool shows = byte && !is_blank((unsigned char)byte) && !continues_character(byte);
        source->outer_offsets[i] =
            (uint32_t)(shows ? next_written(source->outer, source->quoting, &offset) : offset);
    }
}

struct position position_at(struct source *source, size_t offset)
{
    offset = offset < source->size ? offset : source->size;
    if (source->outer) {
        if (!source->outer_offsets)
            pair_characters(source);
        return position_at(source->outer, source->outer_offsets[offset]);
    }
    if (!source->milestones)
        set_milestones(source);
    struct position position = source->milestones[offset / MILESTONE_DISTANCE];
    for (size_t i = offset - offset % MILESTONE_DISTANCE; i < offset; i++)
        pass_shown_byte(&position, &source->text[i]);
    return position;
}

size_t offset_at(const struct source *source, uint32_t line, uint32_t column)
{
    struct position position = {NULL, 1, 1};
    size_t offset = 0;
    while (offset < source->size && (position.line < line || position.column < column ||
                                     continues_character(source->text[offset])))
        pass_byte(&position, source->text[offset++]);
    return offset;
}
