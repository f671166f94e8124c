#include "text/source.h"

#include <string.h>

enum { MILESTONE_DISTANCE = 256 };

struct source *scb_source_new(struct span text, struct arena *arena)
{
    struct source *source = NEW(arena, struct source, 1);
    struct position *milestones = NEW(arena, struct position, text.size / MILESTONE_DISTANCE + 1);
    if (!source || !milestones)
        return NULL;
    const size_t mark = strncmp(text.data, BYTE_ORDER_MARK, MARK_SIZE) == 0 ? MARK_SIZE : 0;
    *source = (struct source){(const char *)text.data + mark, text.size - mark,
                              .has_mark = mark > 0, .milestones = milestones};
    return source;
}

/* As in YAML and in editors, a carriage return alone ends a line too. */
static void pass_byte(struct position *position, const char *at)
{
    if (at[0] == '\n' || (at[0] == '\r' && at[1] != '\n'))
        *position = (struct position){position->line + 1, 1};
    else
        position->column += !continues_character(*at);
}

static void set_milestones(struct source *source)
{
    struct position position = {1, 1};
    for (size_t i = 0; i <= source->size; i++) {
        if (i % MILESTONE_DISTANCE == 0)
            source->milestones[i / MILESTONE_DISTANCE] = position;
        pass_byte(&position, &source->text[i]);
    }
}

struct position scb_source_position(struct source *source, size_t offset)
{
    if (!source->milestones->line)
        set_milestones(source);
    offset = offset < source->size ? offset : source->size;
    struct position position = source->milestones[offset / MILESTONE_DISTANCE];
    for (size_t i = offset - offset % MILESTONE_DISTANCE; i < offset; i++)
        pass_byte(&position, &source->text[i]);
    return position;
}

const char *scb_skip_space(const char *text)
{
    while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
        text++;
    return text;
}

bool scb_source_mentions(const struct source *source, const char *word)
{
    return memmem(source->text, source->size, word, strlen(word));
}
