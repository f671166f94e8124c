/* Builds a tree from libyaml's events, since its own loader has no limits. */
#include "input/yaml.h"

#include <string.h>
#include <yaml.h>

#include "cli/table.h"
#include "input/limits.h"

enum { WEIGHT_OF_NODE = 4 };

/* A node, and how much it would be with its aliases written out. */
struct loaded {
    struct node *node; /* NULL after an error */
    size_t weight;     /* about the size of its JSON; 0 until it has ended */
    int height;
};

struct loader {
    struct source *source;
    struct report *report;
    struct arena *arena;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t character, offset; /* libyaml counts characters; this is the last that was looked up */
    struct table anchors;
    node_list open;     /* the items of the collections that have not ended */
    node_list reversed; /* the members of a mapping, while they are settled */
    struct arena scratch;
    size_t aliased;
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

static const char *remedy_for(const struct source *source, size_t offset, const char *message)
{
    const char *at = source->text + (offset < source->size ? offset : source->size);
    if (*at == '`')
        return "remove the Markdown fence around the text";
    if (*at == '\t')
        return "indent with spaces, not tabs";
    if (strstr(message, "UTF-8") || strstr(message, "Unicode"))
        return "save the file as UTF-8";
    if (scb_source_mentions(source, "{{"))
        return "if this is a template, render it first, as with: helm template . | scbpf check -";
    if (scb_source_mentions(source, "\xc2\xa0"))
        return "the file has no-break spaces, as text from a web page may: make them plain ones";
    return "check the indentation, and quote a string that has a colon or a #";
}

/* These give false. */
static bool refuse(struct loader *loader, size_t offset, const char *message)
{
    add_finding(loader->report, CODE_NOT_YAML, place_at(loader->source, offset),
                remedy_for(loader->source, offset, message), "not YAML: %s", message);
    return false;
}

static bool refuse_limit(struct loader *loader, const char *what, int limit)
{
    add_finding(loader->report, CODE_LIMIT_EXCEEDED, place_at(loader->source, event_offset(loader)),
                "split the file, or make it simpler", "the YAML %s than the limit of %d", what,
                limit);
    return false;
}

static bool count_values(struct loader *loader, size_t more)
{
    loader->source->values += more;
    return loader->source->values <= LIMIT_VALUES ||
           refuse_limit(loader, "has more keys and values", LIMIT_VALUES);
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
        message = TAKE_TEXT(loader->arena, "%s %s from line %zu", parser->problem, parser->context,
                            parser->context_mark.line + 1);
    return refuse(loader, offset_of(loader, parser->problem_mark), message);
}

/* Gives the anchor's own copy, or NULL if there is no anchor. */
static struct loaded *set_anchor(struct loader *loader, const yaml_char_t *anchor,
                                 struct loaded loaded)
{
    if (!anchor)
        return NULL;
    return *slot_of(&loader->anchors, (const char *)anchor) =
               need(scb_copy(&loader->scratch, &loaded, sizeof loaded));
}

static bool load_alias(struct loader *loader, int depth, struct loaded *loaded)
{
    const char *name = (const char *)loader->event.data.alias.anchor;
    const struct loaded *anchor = *slot_of(&loader->anchors, name);
    if (!anchor || !anchor->weight)
        return refuse(loader, event_offset(loader),
                      TAKE_TEXT(loader->arena, "the alias *%.40s %s", name,
                                anchor ? "is inside its own anchor" : "has no anchor before it"));
    *loaded = *anchor;
    loader->aliased += anchor->weight;
    if (loader->aliased > FILE_ALIAS_LIMIT)
        return refuse_limit(loader, "has aliases that expand to more bytes", FILE_ALIAS_LIMIT);
    return depth + anchor->height <= LIMIT_NESTING ||
           refuse_limit(loader, "nests deeper", LIMIT_NESTING);
}

/* An event starts at the anchor or tag before its scalar. */
static size_t skip_properties(const struct source *source, size_t offset)
{
    const char *at = source->text + offset;
    while (*at == '&' || *at == '!' || *at == '#')
        at = scb_skip_space(at + strcspn(at, *at == '#' ? "\r\n" : " \t\r\n"));
    return (size_t)(at - source->text);
}

static bool fits_tag(const struct node *node, const char *tag)
{
    if (strcmp(tag, YAML_NULL_TAG) == 0)
        return node->kind == NODE_NULL;
    return node->kind == (strcmp(tag, YAML_BOOL_TAG) == 0 ? NODE_BOOLEAN : NODE_NUMBER);
}

static struct node *new_node(struct loader *loader, enum node_kind kind)
{
    return need(scb_node_new(loader->source, kind, event_offset(loader), loader->arena));
}

static bool load_scalar(struct loader *loader, struct loaded *loaded)
{
    const yaml_event_t *event = &loader->event;
    const char *tag = (const char *)event->data.scalar.tag;
    struct node *node = new_node(loader, NODE_STRING);
    node->size = (uint32_t)event->data.scalar.length;
    node->text =
        need(scb_copy_text(loader->arena, (const char *)event->data.scalar.value, node->size));
    if (node->size && (tag || event->data.scalar.anchor))
        node->offset = (uint32_t)skip_properties(loader->source, node->offset);

    const bool is_plain = !tag && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    const bool typed = tag && (strcmp(tag, YAML_INT_TAG) == 0 || strcmp(tag, YAML_BOOL_TAG) == 0 ||
                               strcmp(tag, YAML_FLOAT_TAG) == 0 || strcmp(tag, YAML_NULL_TAG) == 0);
    if ((typed || is_plain) && !resolve_scalar(node))
        return refuse(loader, node->offset, "Kubernetes takes neither infinity nor NaN");
    if (typed && !fits_tag(node, tag))
        return refuse(loader, node->offset, "this value is not of the type that its tag names");
    *loaded = (struct loaded){node, WEIGHT_OF_NODE + node->size, 0};
    set_anchor(loader, event->data.scalar.anchor, *loaded);
    return true;
}

static bool is_merge_key(const struct node *key)
{
    return strcmp(key->text, "<<") == 0 && key->source->text[key->offset] == '<';
}

static void push(struct loader *loader, node_list *list, struct node *node)
{
    must(PUSH(&loader->scratch, list, node));
}

/* `later` holds the keys that come after. One that a merge brings gives way to those in silence. */
static bool merge_mappings(struct loader *loader, struct node *value, struct table *later,
                           node_list *reversed)
{
    const bool is_list = value->kind == NODE_ARRAY;
    for (size_t i = 0; i < (is_list ? value->size : 1); i++) {
        const struct node *mapping = is_list ? value->items[i] : value;
        if (mapping->kind != NODE_OBJECT)
            return refuse(loader, mapping->offset, "<< takes a mapping or a list of mappings");
        /* Merges that nest bring the same members again at each level. */
        if (!count_values(loader, mapping->size))
            return false;
        for (size_t j = mapping->size; j; j -= 2) {
            void **seen = slot_of(later, mapping->items[j - 2]->text);
            if (*seen)
                continue;
            *seen = value;
            push(loader, reversed, mapping->items[j - 1]);
            push(loader, reversed, mapping->items[j - 2]);
        }
    }
    return true;
}

/* In Kubernetes the last of two keys counts, even if a merge brings it. */
static bool settle_members(struct loader *loader, size_t first)
{
    SCOPED_TABLE later = {0};
    node_list *reversed = &loader->reversed;
    node_list *stack = &loader->open;
    for (; stack->count > first; stack->count -= 2) {
        struct node *key = stack->items[stack->count - 2];
        struct node *value = stack->items[stack->count - 1];
        if (key->kind == NODE_ARRAY || key->kind == NODE_OBJECT)
            return refuse(loader, key->offset, "a key cannot be a list or a mapping");
        if (is_merge_key(key)) {
            if (!merge_mappings(loader, value, &later, reversed))
                return false;
            continue;
        }
        if (strlen(key->text) != key->size)
            return refuse(loader, key->offset, "a key cannot hold \\0");
        void **seen = slot_of(&later, key->text);
        if (*seen) {
            /* Keys can be shared, so the mark goes on a copy. */
            key = need(scb_copy(loader->arena, key, sizeof *key));
            key->replaced = true;
        }
        *seen = key;
        push(loader, reversed, value);
        push(loader, reversed, key);
    }
    while (reversed->count)
        push(loader, stack, reversed->items[--reversed->count]);
    return true;
}

static bool load_node(struct loader *loader, int depth, struct loaded *loaded);

static bool load_collection(struct loader *loader, int depth, struct loaded *loaded)
{
    if (depth == LIMIT_NESTING)
        return refuse_limit(loader, "nests deeper", LIMIT_NESTING);
    const yaml_event_t *event = &loader->event;
    const bool is_object = event->type == YAML_MAPPING_START_EVENT;
    struct loaded whole = {new_node(loader, is_object ? NODE_OBJECT : NODE_ARRAY), WEIGHT_OF_NODE,
                           1};
    struct loaded *anchor = set_anchor(
        loader, is_object ? event->data.mapping_start.anchor : event->data.sequence_start.anchor,
        (struct loaded){0});
    const size_t first = loader->open.count;
    for (;;) {
        if (!next_event(loader))
            return false;
        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
            break;
        struct loaded item;
        if (!load_node(loader, depth + 1, &item))
            return false;
        push(loader, &loader->open, item.node);
        whole.weight += item.weight;
        whole.height = item.height < whole.height ? whole.height : item.height + 1;
    }
    if (is_object && !settle_members(loader, first))
        return false;
    must(scb_node_take_items(whole.node, &loader->open, first, loader->arena));
    *loaded = whole;
    if (anchor)
        *anchor = whole;
    return true;
}

static bool load_node(struct loader *loader, int depth, struct loaded *loaded)
{
    if (!count_values(loader, 1))
        return false;
    if (loader->event.type == YAML_ALIAS_EVENT)
        return load_alias(loader, depth, loaded);
    return loader->event.type == YAML_SCALAR_EVENT ? load_scalar(loader, loaded)
                                                   : load_collection(loader, depth, loaded);
}

static bool load_documents(struct loader *loader, node_list *documents)
{
    while (next_event(loader)) {
        if (loader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (loader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        free_table(&loader->anchors);
        struct loaded document;
        if (!next_event(loader) || !load_node(loader, 0, &document))
            return false;
        document.node->is_root = true;
        if (document.node->kind != NODE_NULL)
            must(PUSH(loader->arena, documents, document.node));
    }
    return false;
}

/* libyaml compares each %TAG directive with all before it, before it gives an event. */
static bool check_directives(struct loader *loader)
{
    size_t count = 0;
    for (const char *at = loader->source->text; (at = strstr(at, "%TAG")); at++)
        if (++count > FILE_DIRECTIVE_LIMIT)
            return refuse_limit(loader, "has more %TAG directives", FILE_DIRECTIVE_LIMIT);
    return true;
}

bool parse_yaml(struct source *source, node_list *documents, struct report *report)
{
    struct loader loader = {source, report, .arena = report->arena};
    source->is_yaml = true;
    if (!yaml_parser_initialize(&loader.parser))
        out_of_memory();
    yaml_parser_set_encoding(&loader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)source->text, source->size);
    const bool parsed = check_directives(&loader) && load_documents(&loader, documents);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    free_table(&loader.anchors);
    scb_arena_free(&loader.scratch);
    return parsed;
}
