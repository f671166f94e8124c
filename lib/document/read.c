/* From a profile's tree to its typed members, by the schema. */
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "document/value.h"
#include "profile/profile.h"

static int read_object(struct document *document, struct value value, enum shape shape,
                       struct object *object);

static bool is_empty(const struct node *node)
{
    return !node || (node->kind >= NODE_STRING && !node->size);
}

/* Whether this kind of document can be meant to have the key. */
static bool is_known(const struct document *document, enum key_id key)
{
    return scb_keys[key].formats != IN_OPERATOR || document->kind == DOCUMENT_OPERATOR;
}

static bool is_unknown(const struct document *document, struct node *const *member,
                       enum shape shape)
{
    const char *text = member[0]->text;
    if (!value_in(member) || strspn(text, "_$") || scb_compare_nocase(text, "comment") == 0)
        return false;
    FOR_EACH_KEY (key, shape)
        if (is_known(document, key) && scb_compare_nocase(text, scb_keys[key].name) == 0)
            return strlen(text) != member[0]->size;
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    const char *first = (*(const struct node *const *)a)->text;
    const char *second = (*(const struct node *const *)b)->text;
    const int order = scb_compare_nocase(first, second);
    return order ? order : strcmp(first, second);
}

static int report_not_in_schema(struct report *report, enum code code, const struct path *path,
                                const char *key, const char *meant)
{
    return scb_report(report, code, path,
                      "a SeccompProfile has no key %s here%s: kubectl rejects the object, and a "
                      "client that does not validate drops the key",
                      scb_quote(key).chars, scb_suggestion(meant).chars);
}

static int report_unknown(struct document *document, const struct node *unknown,
                          const struct path *object, enum shape shape)
{
    struct nearest nearest = {.word = unknown->text};
    FOR_EACH_KEY (key, shape)
        if (is_known(document, key))
            scb_offer(&nearest, scb_keys[key].name);
    struct report *report = &document->findings;
    const struct path *path = MEMBER_AT(object, unknown->text, unknown);
    if (document->kind == DOCUMENT_OPERATOR)
        return scb_advise(
            report,
            report_not_in_schema(report, CODE_UNKNOWN_KEY, path, unknown->text, nearest.best),
            "correct the key or remove it");
    return scb_report(report, CODE_UNKNOWN_KEY, path,
                      "no runtime reads the key %s here, so it has no effect%s",
                      scb_quote(unknown->text).chars, scb_suggestion(nearest.best).chars);
}

static int check_unknown_keys(struct document *document, struct value object, enum shape shape)
{
    struct report *report = &document->findings;
    SCOPED_ARENA scratch = {0};
    node_list keys = {0};
    for (size_t i = 0; i < object.node->size; i += 2)
        if (is_unknown(document, &object.node->items[i], shape))
            TRY(PUSH(&scratch, &keys, object.node->items[i]));
    if (keys.count > 1)
        qsort(keys.items, keys.count, sizeof(struct node *), compare_keys);
    for (size_t i = 1; i < keys.count; i++)
        if (compare_keys(&keys.items[i - 1], &keys.items[i]) != 0 &&
            scb_compare_nocase(keys.items[i - 1]->text, keys.items[i]->text) == 0)
            return scb_refuse_spellings(object.path, keys.items[i - 1], keys.items[i], report);
    for (size_t i = 0; i < keys.count && !scb_report_full(report); i++)
        TRY(report_unknown(document, keys.items[i], object.path, shape));
    return 0;
}

static int read_objects(struct document *document, struct value list, enum shape shape, void *field)
{
    struct report *report = &document->findings;
    TRY(scb_expect(list, NODE_ARRAY, report));
    const size_t count = length_of(list.node);
    if (count > LIMIT_ENTRIES)
        return FAIL(report, CODE_LIMIT_EXCEEDED, list.path,
                    "there are %zu elements; the limit is %d", count, LIMIT_ENTRIES);
    const LIST(char) objects = {scb_alloc(report->arena, count, scb_shapes[shape].size), count};
    if (!objects.items)
        return -ENOMEM;
    memcpy(field, &objects, sizeof objects);
    for (size_t i = 0; i < count; i++) {
        const struct node *item = list.node->items[i];
        void *object = objects.items + i * scb_shapes[shape].size;
        TRY(read_object(document, (struct value){item, ELEMENT_AT(list.path, i, item)}, shape,
                        object));
    }
    return 0;
}

static int read_number(struct value value, enum key_id key, const struct object *object,
                       uint64_t *number, struct report *report)
{
    const uint64_t most = key == KEY_INDEX ? ARG_COUNT - 1 : UINT64_MAX;
    const int result = scb_read_number(value, most, number, report);
    if (result == 0 || (key != KEY_VALUE && key != KEY_VALUE_TWO))
        return result;
    const char *op =
        string_of(value_in(scb_find_member_nocase(object->node, scb_keys[KEY_OP].name)));
    return scb_advise(report, result, scb_remedy_for_negative(value.node, key, op).chars);
}

static int read_value(struct document *document, struct value value, enum key_id key,
                      struct object *object)
{
    struct report *report = &document->findings;
    const struct key_info *info = &scb_keys[key];
    void *field = (char *)object + info->offset;
    switch (info->type) {
    case TYPE_STRING:
        return scb_read_string(value, field, report);
    case TYPE_NUMBER:
        return read_number(value, key, object, field, report);
    case TYPE_STRINGS:
        return scb_read_strings(value, field, report);
    case TYPE_OBJECT:
        return read_object(document, value, info->shape, field);
    case TYPE_OBJECTS:
        return read_objects(document, value, info->shape, field);
    default:
        return 0;
    }
}

/* Unless it is asked to reject them, the API server drops keys that its schema lacks, matching
 * letter case. The operator then writes the rest without its zeros and empty lists. Gives 1 if the
 * member never reaches the node. */
static int operator_drops(const struct lookup *found, enum key_id key, const struct path *object,
                          struct report *report)
{
    const struct path *path = MEMBER_AT(object, found->key->text, found->key);
    const bool in_schema = scb_keys[key].formats & IN_OPERATOR;
    const bool is_zero =
        is_kind(found->value, NODE_NUMBER) && !found->value->text[strspn(found->value->text, "-0")];
    if (found->other_case || !in_schema) {
        if (!is_empty(found->value))
            TRY(report_not_in_schema(report, CODE_OPERATOR_DROPS, path, found->key->text,
                                     in_schema ? scb_keys[key].name : NULL));
    } else if (key == KEY_ERRNO_RET && is_zero) {
        TRY(scb_report(report, CODE_OPERATOR_DROPS, path,
                       "the operator leaves a zero out of the node's file, and without errnoRet "
                       "the errno is EPERM"));
    } else if (key == KEY_FLAGS && found->value->kind == NODE_ARRAY && is_empty(found->value)) {
        TRY(scb_report(report, CODE_OPERATOR_DROPS, path,
                       "the operator leaves an empty list out of the node's file, and without "
                       "flags the filter loads with SPEC_ALLOW"));
    } else {
        return 0;
    }
    return 1;
}

/* A Helm template leaves nothing there when its variable is unset. Go may write an errno as null.
 */
static int report_empty_number(const struct lookup *found, enum key_id key, struct value object,
                               struct report *report)
{
    const bool is_errno = key == KEY_ERRNO_RET || key == KEY_DEFAULT_ERRNO_RET;
    if (scb_keys[key].type != TYPE_NUMBER || (is_errno && !found->key->source->is_yaml))
        return 0;
    return scb_report(report, CODE_EMPTY_VALUE, KEY_PATH(object.path, key),
                      "%s has no value, which means %s", scb_keys[key].name,
                      is_errno ? "EPERM" : "0");
}

/* Notes what makes a runtime read a bundle otherwise than scbpf does. */
static int note_spelling(struct document *document, const struct lookup *found, enum key_id key,
                         const struct path *path)
{
    const unsigned formats = scb_keys[key].formats;
    if (formats & IN_OCI && (found->other_case || found->repeated) && !document->odd_key)
        document->odd_key = scb_keys[key].name;
    if (formats != IN_TEMPLATE || is_empty(found->value) || document->template_key)
        return 0;
    document->template_key = scb_format(document->findings.arena, "%s", scb_path_text(path).chars);
    return document->template_key ? 0 : -ENOMEM;
}

static int read_member(struct document *document, struct value parent, enum key_id key,
                       struct object *object)
{
    struct report *report = &document->findings;
    struct path path = *KEY_PATH(parent.path, key);
    struct lookup found;
    TRY(scb_look_up(parent, scb_keys[key].name, &found, report));
    TRY(note_spelling(document, &found, key, &path));
    object->repeated |= found.repeated ? KEY_BIT(key) : 0;
    if (!found.value)
        return found.key ? report_empty_number(&found, key, parent, report) : 0;
    if (document->kind == DOCUMENT_OPERATOR) {
        const int dropped = operator_drops(&found, key, parent.path, report);
        if (dropped)
            return dropped < 0 ? dropped : 0;
    }
    object->given |= KEY_BIT(key);
    object->filled |= is_empty(found.value) ? 0 : KEY_BIT(key);
    object->other_case |= found.other_case ? KEY_BIT(key) : 0;
    if (scb_keys[key].type == TYPE_OBJECT)
        path.node = found.value;
    return read_value(document, (struct value){found.value, &path}, key, object);
}

/* Then that says more than any fault of its rules. A base profile lends only those. */
static bool is_no_profile(const struct document *document)
{
    return !document->default_action.name && document->kind != DOCUMENT_OPERATOR;
}

static void read_comment(struct written_rule *rule)
{
    const struct node *comment =
        value_in(scb_find_member_nocase(rule->object.node, scb_keys[KEY_COMMENT].name));
    rule->object.given |= comment ? KEY_BIT(KEY_COMMENT) : 0;
    rule->comment = string_of(comment);
}

static int read_object(struct document *document, struct value value, enum shape shape,
                       struct object *object)
{
    object->node = value.node;
    TRY(scb_expect(value, NODE_OBJECT, &document->findings));
    if (!is_kind(value.node, NODE_OBJECT))
        return 0;
    TRY(check_unknown_keys(document, value, shape));
    FOR_EACH_KEY (key, shape) {
        if (key == KEY_COMMENT)
            read_comment((struct written_rule *)object);
        else if (key == KEY_SYSCALLS && is_no_profile(document))
            return 0;
        else if (is_known(document, key))
            TRY(read_member(document, value, key, object));
    }
    return 0;
}

int scb_read_profile(struct document *document, const struct node *profile)
{
    return read_object(document, (struct value){profile, document->path}, SHAPE_PROFILE,
                       &document->object);
}
