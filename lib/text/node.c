#include "text/node.h"

#include <string.h>

struct node *scb_node_new(struct source *source, enum node_kind kind, size_t offset,
                          struct arena *arena)
{
    const struct node node = {source, "", .offset = (uint32_t)offset, .kind = (uint8_t)kind};
    return scb_copy(arena, &node, sizeof node);
}

int scb_node_take_items(struct node *node, node_list *list, size_t first, struct arena *arena)
{
    node->size = (uint32_t)(list->count - first);
    list->count = first;
    if (!node->size)
        return 0;
    node->items = scb_copy(arena, list->items + first, node->size * sizeof(struct node *));
    return node->items ? 0 : -ENOMEM;
}

static struct node *const *find_last(const struct node *object, const char *key,
                                     int (*compare)(const char *, const char *))
{
    for (size_t end = is_kind(object, NODE_OBJECT) ? object->size : 0; end; end -= 2) {
        struct node *const *member = &object->items[end - 2];
        /* A key can hold \u0000, and is then another key. */
        if (compare(member[0]->text, key) == 0 && member[0]->size == strlen(key))
            return member;
    }
    return NULL;
}

struct node *const *scb_find_member(const struct node *object, const char *key)
{
    return find_last(object, key, strcmp);
}

struct node *const *scb_find_member_nocase(const struct node *object, const char *key)
{
    return find_last(object, key, scb_compare_nocase);
}

struct span scb_whole_json(const struct node *node)
{
    const struct source *source = node->source;
    /* The end first, so that only one value of a text passes over its leading space. */
    if (source->is_yaml || *scb_skip_space(source->text + node->end) ||
        source->text + node->offset != scb_skip_space(source->text))
        return (struct span){0};
    const size_t mark = source->has_mark ? MARK_SIZE : 0;
    return (struct span){source->text - mark, source->size + mark};
}

const struct node *scb_diagnostic_node(const struct scbpf_diagnostic *diagnostic)
{
    const struct diagnostic *whole = (const struct diagnostic *)diagnostic;
    struct node *const *member =
        whole->key ? scb_find_member_nocase(whole->node, whole->key) : NULL;
    return member ? member[0] : whole->node;
}

void scb_locate(struct report *report)
{
    for (struct scbpf_diagnostic *each = report->first; each; each = unconst(each->next)) {
        const struct node *node = each->line ? NULL : scb_diagnostic_node(each);
        if (!node)
            continue;
        const struct position position = scb_source_position(node->source, node->offset);
        each->line = position.line;
        each->column = position.column;
    }
}
