#include "bundle/edit.h"

#include "cli/memory.h"

/* The source with `text` in place of the bytes from `start` up to `end`. */
static char *replace_text(const struct source *source, size_t start, size_t end, const char *text)
{
    return text_of("%s%.*s%s%s", source->has_mark ? BYTE_ORDER_MARK : "", (int)start, source->text,
                   text, source->text + end);
}

/* A new member goes last, indented like the first. */
char *text_with_member(const struct node *object, const char *key, const char *value)
{
    struct node *const *member = scb_find_member(object, key);
    if (member)
        return replace_text(object->source, member[1]->offset, member[1]->end, value);
    const char *inside = object->source->text + object->offset + 1;
    const size_t end = object->size ? object->items[object->size - 1]->end : object->offset + 1;
    SCOPED char *text = text_of("%s%.*s\"%s\": %s", object->size ? "," : "",
                                (int)(scb_skip_space(inside) - inside), inside, key, value);
    return replace_text(object->source, end, end, text);
}

char *text_without_member(const struct node *object, const char *key)
{
    struct node *const *member = scb_find_member(object, key);
    if (member + 2 < object->items + object->size)
        return replace_text(object->source, member[0]->offset, member[2]->offset, "");
    const size_t start = member == object->items ? object->offset + 1 : member[-1]->end;
    return replace_text(object->source, start, member[1]->end, "");
}
