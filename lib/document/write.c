/* The layout is written here, because json-c's differs between its versions. */
#include <inttypes.h>
#include <string.h>

#include "document/document.h"
#include "text/json.h"

struct printer {
    struct arena *arena;
    VECTOR(char) chars;
    size_t depth;
    bool at_start; /* of an object or an array */
    int error;
};

/* NULL stands for a text that memory was too short to make. */
static void put(struct printer *printer, const char *text)
{
    const size_t length = text ? strlen(text) : 0;
    if (!printer->error)
        printer->error = text ? RESERVE(printer->arena, &printer->chars, length + 1) : -ENOMEM;
    if (printer->error || !text)
        return;
    memcpy(printer->chars.items + printer->chars.count, text, length + 1);
    printer->chars.count += length;
}

static void new_line(struct printer *printer)
{
    put(printer, "\n");
    for (size_t i = 0; i < printer->depth; i++)
        put(printer, "  ");
}

static void start_item(struct printer *printer)
{
    put(printer, printer->at_start ? "" : ",");
    printer->at_start = false;
    new_line(printer);
}

static void begin(struct printer *printer, const char *bracket)
{
    put(printer, bracket);
    printer->depth++;
    printer->at_start = true;
}

static void end(struct printer *printer, const char *bracket)
{
    printer->depth--;
    if (!printer->at_start)
        new_line(printer);
    printer->at_start = false;
    put(printer, bracket);
}

static void put_string(struct printer *printer, const char *text)
{
    put(printer, text ? scb_json_quote(text, printer->arena) : "null");
}

static void put_strings(struct printer *printer, const struct strings *strings)
{
    begin(printer, "[");
    for (size_t i = 0; i < strings->count; i++) {
        start_item(printer);
        put_string(printer, strings->items[i]);
    }
    end(printer, "]");
}

static void start_member(struct printer *printer, const char *key)
{
    start_item(printer);
    put_string(printer, key);
    put(printer, ": ");
}

/* A value that the document does not hold, as its tree has it. */
static void put_node(struct printer *printer, const struct node *node)
{
    if (node->kind == NODE_STRING) {
        put_string(printer, node->text);
    } else if (node->kind == NODE_ARRAY) {
        begin(printer, "[");
        for (size_t i = 0; i < node->size; i++) {
            start_item(printer);
            put_node(printer, node->items[i]);
        }
        end(printer, "]");
    } else if (node->kind == NODE_OBJECT) {
        begin(printer, "{");
        for (size_t i = 0; i < node->size; i += 2) {
            start_member(printer, node->items[i]->text);
            put_node(printer, node->items[i + 1]);
        }
        end(printer, "}");
    } else {
        put(printer, node->kind == NODE_NULL ? "null" : node->text);
    }
}

static void put_object(struct printer *printer, const struct object *object, enum shape shape);

static void put_objects(struct printer *printer, const void *field, enum shape shape)
{
    LIST(const char) objects;
    memcpy(&objects, field, sizeof objects);
    begin(printer, "[");
    for (size_t i = 0; i < objects.count; i++) {
        start_item(printer);
        put_object(printer, (const void *)(objects.items + i * scb_shapes[shape].size), shape);
    }
    end(printer, "]");
}

static void put_value(struct printer *printer, const struct key_info *info, const void *field)
{
    if (info->type == TYPE_NUMBER)
        put(printer, scb_format(printer->arena, "%" PRIu64, *(const uint64_t *)field));
    else if (info->type == TYPE_STRINGS)
        put_strings(printer, field);
    else if (info->type == TYPE_OBJECT)
        put_object(printer, field, info->shape);
    else if (info->type == TYPE_OBJECTS)
        put_objects(printer, field, info->shape);
    else
        put_string(printer, *(const char *const *)field);
}

static void put_member(struct printer *printer, const struct object *object, enum key_id key)
{
    if (!has_key(object, key) || scb_keys[key].type == TYPE_UNREAD)
        return;
    start_member(printer, scb_keys[key].name);
    put_value(printer, &scb_keys[key], (const char *)object + scb_keys[key].offset);
}

/* KEY_COUNT if the shape has no such key. */
static enum key_id key_named(const char *name, enum shape shape)
{
    FOR_EACH_KEY (key, shape)
        if (scb_compare_nocase(name, scb_keys[key].name) == 0)
            return key;
    return KEY_COUNT;
}

/* A key that had no effect where it stood, and could gain one in the new text: there, a profile's
 * "linux" would make it a config.json. */
static bool is_misleading(const struct node *key, enum shape shape)
{
    return key->replaced || strlen(key->text) != key->size ||
           (shape == SHAPE_PROFILE && scb_compare_nocase(key->text, "linux") == 0);
}

/* The members that an object was read with keep their order, and its comments stay among them.
 * Gives the keys that it has dealt with. */
static key_set put_as_read(struct printer *printer, const struct object *object, enum shape shape)
{
    key_set done = 0;
    for (size_t i = 0; object->node && i < object->node->size; i += 2) {
        struct node *const *member = &object->node->items[i];
        const char *name = member[0]->text;
        const enum key_id key = key_named(name, shape);
        if (is_misleading(member[0], shape) || done & KEY_BIT(key))
            continue;
        if (key == KEY_COUNT || key == KEY_COMMENT || !(has_key(object, key) || value_in(member))) {
            start_member(printer, name);
            put_node(printer, member[1]);
        } else {
            put_member(printer, object, key);
        }
        done |= key == KEY_COUNT ? 0 : KEY_BIT(key);
    }
    return done;
}

static void put_object(struct printer *printer, const struct object *object, enum shape shape)
{
    if (is_kind(object->node, NODE_NULL)) {
        put(printer, "null");
        return;
    }
    begin(printer, "{");
    const key_set done = put_as_read(printer, object, shape);
    FOR_EACH_KEY (key, shape)
        if (!(done & KEY_BIT(key)))
            put_member(printer, object, key);
    end(printer, "}");
}

int scb_document_write(const struct document *document, struct arena *arena, struct span *json)
{
    struct printer printer = {.arena = arena};
    put_object(&printer, &document->object, SHAPE_PROFILE);
    put(&printer, "\n");
    *json = (struct span){printer.chars.items, printer.chars.count};
    return printer.error;
}
