/* Builds a tree from libyaml's events, since its own loader has no limits. */
#include <string.h>
#include <yaml.h>

#include "input/bounds.h"
#include "input/syntax.h"
#include "input/table.h"
#include "terminal.h"

enum { WEIGHT_OF_NODE = 4 };

struct loader {
    struct source *source;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t character, offset; /* libyaml counts characters; this is the last that was looked up */
    struct table anchors;
    struct nodes stack;
    size_t values, aliased;
    struct flaw *flaw;
};

static size_t offset_of(struct loader *loader, yaml_mark_t mark)
{
    const struct source *source = loader->source;
    for (; loader->character > mark.index && loader->offset; loader->character--)
        while (--loader->offset && (source->text[loader->offset] & 0xc0) == 0x80)
            continue;
    for (; loader->character < mark.index && loader->offset < source->size; loader->character++)
        while ((source->text[++loader->offset] & 0xc0) == 0x80)
            continue;
    return loader->offset;
}

static size_t event_offset(struct loader *loader)
{
    return offset_of(loader, loader->event.start_mark);
}

static struct node *refuse(struct loader *loader, size_t offset, const char *message)
{
    *loader->flaw = (struct flaw){message, offset, false};
    return NULL;
}

static struct node *refuse_limit(struct loader *loader, const char *what, int limit)
{
    const char *message = take_text(loader->source->pool, "the YAML %s %d", what, limit);
    *loader->flaw = (struct flaw){message, event_offset(loader), true};
    return NULL;
}

static struct node *refuse_depth(struct loader *loader)
{
    return refuse_limit(loader, "nests deeper than the limit of", FILE_NESTING_LIMIT);
}

static bool next_event(struct loader *loader)
{
    yaml_parser_t *parser = &loader->parser;
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(parser, &loader->event))
        return true;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        out_of_memory();
    if (parser->error == YAML_READER_ERROR)
        return refuse(loader, parser->problem_offset, parser->problem);
    const char *message = parser->problem;
    if (parser->context)
        message = take_text(loader->source->pool, "%s %s from line %zu", parser->problem,
                            parser->context, parser->context_mark.line + 1);
    return refuse(loader, offset_of(loader, parser->problem_mark), message);
}

static void set_anchor(struct loader *loader, const yaml_char_t *anchor, struct node *node)
{
    if (anchor)
        *slot_of(&loader->anchors, (const char *)anchor) = node;
}

static struct node *load_alias(struct loader *loader, int depth)
{
    const char *name = (const char *)loader->event.data.alias.anchor;
    struct node *node = *slot_of(&loader->anchors, name);
    if (!node || !node->weight)
        return refuse(loader, event_offset(loader),
                      take_text(loader->source->pool, "the alias *%.40s %s", name,
                                node ? "is inside its own anchor" : "has no anchor before it"));
    loader->aliased += node->weight;
    if (loader->aliased > FILE_ALIAS_LIMIT)
        return refuse_limit(loader, "has aliases that expand to more bytes than the limit of",
                            FILE_ALIAS_LIMIT);
    return depth + node->height > FILE_NESTING_LIMIT ? refuse_depth(loader) : node;
}

static enum quoting quoting_of(yaml_scalar_style_t style)
{
    if (style == YAML_PLAIN_SCALAR_STYLE)
        return UNQUOTED;
    if (style == YAML_SINGLE_QUOTED_SCALAR_STYLE)
        return SINGLE_QUOTED;
    return style == YAML_DOUBLE_QUOTED_SCALAR_STYLE ? DOUBLE_QUOTED : BLOCK_QUOTED;
}

/* An event starts at the anchor or tag before its scalar. */
static size_t skip_properties(const struct source *source, size_t offset)
{
    const char *at = source->text + offset;
    while (*at == '&' || *at == '!' || *at == '#')
        at = opening_of(at + strcspn(at, *at == '#' ? "\r\n" : " \t\r\n"));
    return (size_t)(at - source->text);
}

static bool fits_tag(const struct node *node, const char *tag)
{
    if (strcmp(tag, YAML_NULL_TAG) == 0 || node->kind != NODE_LITERAL)
        return strcmp(tag, YAML_NULL_TAG) == 0 && node->kind == NODE_NULL;
    const bool is_boolean = *node->text == 't' || *node->text == 'f';
    return is_boolean == (strcmp(tag, YAML_BOOL_TAG) == 0);
}

static struct node *load_scalar(struct loader *loader)
{
    const yaml_event_t *event = &loader->event;
    const char *tag = (const char *)event->data.scalar.tag;
    struct node *node = new_node(loader->source, NODE_STRING, event_offset(loader));
    node->size = (uint32_t)event->data.scalar.length;
    node->text = take_copy(loader->source->pool, event->data.scalar.value, node->size);
    node->quoting = (uint8_t)quoting_of(event->data.scalar.style);
    if (node->size && (tag || event->data.scalar.anchor))
        node->offset = (uint32_t)skip_properties(loader->source, node->offset);

    const bool typed = tag && (strcmp(tag, YAML_INT_TAG) == 0 || strcmp(tag, YAML_BOOL_TAG) == 0 ||
                               strcmp(tag, YAML_FLOAT_TAG) == 0 || strcmp(tag, YAML_NULL_TAG) == 0);
    if ((typed || (!tag && node->quoting == UNQUOTED)) && !resolve_scalar(node))
        return refuse(loader, node->offset, "Kubernetes takes neither infinity nor NaN");
    if (typed && !fits_tag(node, tag))
        return refuse(loader, node->offset, "this value is not of the type that its tag names");
    node->weight = WEIGHT_OF_NODE + node->size;
    set_anchor(loader, event->data.scalar.anchor, node);
    return node;
}

/* Keys can be shared, so the mark goes on a copy. */
static void override(struct loader *loader, struct node **key)
{
    *key = take_copy(loader->source->pool, *key, sizeof **key);
    (*key)->overridden = true;
}

static bool is_merge_key(const struct node *key)
{
    return key->quoting == UNQUOTED && strcmp(key->text, "<<") == 0;
}

/* `later` holds the keys that come after. One that a merge brings gives way to those in silence. */
static bool merge_mappings(struct loader *loader, struct node *value, struct table *later,
                           struct nodes *reversed)
{
    const bool is_list = value->kind == NODE_ARRAY;
    for (size_t i = 0; i < (is_list ? value->size : 1); i++) {
        const struct node *mapping = is_list ? value->items[i] : value;
        if (mapping->kind != NODE_OBJECT)
            return refuse(loader, mapping->offset, "<< takes a mapping or a list of mappings");
        for (size_t j = mapping->size; j; j -= 2) {
            void **seen = slot_of(later, mapping->items[j - 2]->text);
            if (*seen)
                continue;
            *seen = value;
            push_node(reversed, mapping->items[j - 1]);
            push_node(reversed, mapping->items[j - 2]);
        }
    }
    return true;
}

/* In Kubernetes the last of two keys counts, even if a merge brings it. */
static bool settle_members(struct loader *loader, size_t first)
{
    SCOPED_TABLE later = {0};
    SCOPED_NODES reversed = {0};
    struct nodes *stack = &loader->stack;
    for (; stack->count > first; stack->count -= 2) {
        struct node *key = stack->items[stack->count - 2];
        struct node *value = stack->items[stack->count - 1];
        if (key->kind == NODE_ARRAY || key->kind == NODE_OBJECT)
            return refuse(loader, key->offset, "a key cannot be a list or a mapping");
        if (is_merge_key(key)) {
            if (!merge_mappings(loader, value, &later, &reversed))
                return false;
            continue;
        }
        if (strlen(key->text) != key->size)
            return refuse(loader, key->offset, "a key cannot hold \\0");
        void **seen = slot_of(&later, key->text);
        if (*seen)
            override(loader, &key);
        *seen = key;
        push_node(&reversed, value);
        push_node(&reversed, key);
    }
    while (reversed.count)
        push_node(stack, reversed.items[--reversed.count]);
    return true;
}

static struct node *load_node(struct loader *loader, int depth);

static struct node *load_collection(struct loader *loader, int depth)
{
    if (depth == FILE_NESTING_LIMIT)
        return refuse_depth(loader);
    const yaml_event_t *event = &loader->event;
    const bool is_object = event->type == YAML_MAPPING_START_EVENT;
    struct node *node =
        new_node(loader->source, is_object ? NODE_OBJECT : NODE_ARRAY, event_offset(loader));
    set_anchor(loader,
               is_object ? event->data.mapping_start.anchor : event->data.sequence_start.anchor,
               node);
    const size_t first = loader->stack.count;
    uint32_t weight = WEIGHT_OF_NODE;
    uint8_t height = 0;
    for (;;) {
        if (!next_event(loader))
            return NULL;
        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
            break;
        struct node *item = load_node(loader, depth + 1);
        if (!item)
            return NULL;
        push_node(&loader->stack, item);
        weight += item->weight;
        height = item->height > height ? item->height : height;
    }
    if (is_object && !settle_members(loader, first))
        return NULL;
    set_items(loader->source->pool, node, &loader->stack, first);
    node->weight = weight;
    node->height = (uint8_t)(height + 1);
    return node;
}

static struct node *load_node(struct loader *loader, int depth)
{
    if (++loader->values > FILE_VALUE_LIMIT)
        return refuse_limit(loader, "has more keys and values than the limit of", FILE_VALUE_LIMIT);
    if (loader->event.type == YAML_ALIAS_EVENT)
        return load_alias(loader, depth);
    return loader->event.type == YAML_SCALAR_EVENT ? load_scalar(loader)
                                                   : load_collection(loader, depth);
}

static struct node *load_documents(struct loader *loader)
{
    while (next_event(loader)) {
        if (loader->event.type == YAML_STREAM_END_EVENT) {
            struct node *documents = new_node(loader->source, NODE_ARRAY, 0);
            set_items(loader->source->pool, documents, &loader->stack, 0);
            return documents;
        }
        if (loader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        free_table(&loader->anchors);
        struct node *document = next_event(loader) ? load_node(loader, 0) : NULL;
        if (!document)
            return NULL;
        if (document->kind != NODE_NULL)
            push_node(&loader->stack, document);
    }
    return NULL;
}

/* libyaml compares each %TAG directive with all before it, before it gives an event. */
static bool has_too_many_directives(const struct source *source, struct flaw *flaw)
{
    size_t count = 0;
    for (const char *at = source->text; (at = strstr(at, "%TAG")); at++) {
        if (++count > FILE_DIRECTIVE_LIMIT) {
            *flaw = (struct flaw){
                take_text(source->pool, "the YAML has more %%TAG directives than the limit of %d",
                          FILE_DIRECTIVE_LIMIT),
                (size_t)(at - source->text), true};
            return true;
        }
    }
    return false;
}

struct node *parse_yaml(struct source *source, struct flaw *flaw)
{
    if (has_too_many_directives(source, flaw))
        return NULL;
    struct loader loader = {.source = source, .flaw = flaw};
    if (!yaml_parser_initialize(&loader.parser))
        out_of_memory();
    yaml_parser_set_encoding(&loader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)source->text, source->size);
    struct node *documents = load_documents(&loader);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    free_table(&loader.anchors);
    free_nodes(&loader.stack);
    return documents;
}
