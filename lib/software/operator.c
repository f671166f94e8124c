/* What keeps a SeccompProfile out of a cluster: the schema of the Security Profiles Operator 1.0.0
 * (deploy/base-crds/crds/seccompprofile.yaml), and kubectl's strict validation. Both see the object
 * as it is written, before any base is merged, so this reads the tree. */
#include <stdlib.h>
#include <string.h>

#include "software/reception.h"

#define LISTENER_FOLDER "/var/run/security-profiles-operator/"

static const struct software server = {.name = "the API server"};
static const struct software kubectl = {.name = "kubectl"};

static const struct node *value_of_key(const struct node *object, enum key_id key)
{
    return member_of(object, scb_keys[key].name);
}

static bool is_key_of_object(const char *text)
{
    static const char keys[][11] = {"apiVersion", "kind", "metadata", "spec", "status"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(text, keys[i]) == 0)
            return true;
    return false;
}

static bool is_key_of(enum shape shape, const char *text)
{
    FOR_EACH_KEY (key, shape)
        if (scb_keys[key].formats & IN_OPERATOR && strcmp(text, scb_keys[key].name) == 0)
            return true;
    return false;
}

/* `shape` is NULL for the object around the profile. */
static int check_keys(struct reception *reception, const struct node *object,
                      const enum shape *shape, const struct path *path)
{
    for (size_t i = 0; is_kind(object, NODE_OBJECT) && i < object->size; i += 2) {
        const struct node *key = object->items[i];
        if (key->replaced || (shape ? is_key_of(*shape, key->text) : is_key_of_object(key->text)))
            continue;
        TRY(scb_refuse_with(reception, &kubectl, MEMBER_AT(path, key->text, key),
                            "correct the key, or remove it if nothing depends on it; otherwise "
                            "flatten the spec by itself and put that file on the node",
                            "the key %s, which the operator's schema lacks",
                            scb_quote(key->text).chars));
    }
    return 0;
}

struct item {
    const char *text;
    size_t index;
};

static int compare_items(const void *first, const void *second)
{
    const struct item *a = first;
    const struct item *b = second;
    const int order = strcmp(a->text, b->text);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static int check_set(struct reception *reception, const struct node *object, enum key_id key,
                     const struct path *path)
{
    const struct node *list = value_of_key(object, key);
    const size_t count = length_of(list);
    SCOPED_ARENA scratch = {0};
    struct item *items = NEW(&scratch, struct item, count);
    if (!items)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        items[i] = (struct item){list->items[i]->text, i};
    qsort(items, count, sizeof *items, compare_items);
    for (size_t i = 0; i < count; i++) {
        const struct node *node = list->items[items[i].index];
        const struct path *place = ELEMENT_AT(KEY_PATH(path, key), items[i].index, node);
        if (node->kind == NODE_NULL)
            TRY(scb_refuse_with(reception, &server, place, "remove it", "null in %s",
                                scb_keys[key].name));
        else if (i && strcmp(items[i - 1].text, node->text) == 0)
            TRY(scb_refuse_with(reception, &server, place, "remove it", "a second %s in %s",
                                scb_quote(node->text).chars, scb_keys[key].name));
    }
    return 0;
}

static int check_architectures(struct reception *reception, const struct node *spec,
                               const struct path *path)
{
    const struct node *list = value_of_key(spec, KEY_ARCHITECTURES);
    for (size_t i = 0; i < length_of(list); i++) {
        const char *name = string_of(list->items[i]);
        const struct abi *abi = name ? scb_abi_find(name) : NULL;
        const struct path *place = ELEMENT_AT(KEY_PATH(path, KEY_ARCHITECTURES), i, list->items[i]);
        if (abi && reception->engine->unknown_abis >> abi->id & 1)
            TRY(scb_refuse_with(reception, &server, place,
                                "remove it; a filter always covers its node's own ABI",
                                "%s, which the operator's schema lacks", abi->public.name));
        else if (abi && strcmp(name, scb_abi_constant(abi).chars) != 0)
            TRY(scb_refuse_with(reception, &server, place, "write the constant",
                                "the architecture %s, for %s", scb_quote(name).chars,
                                scb_abi_constant(abi).chars));
    }
    return check_set(reception, spec, KEY_ARCHITECTURES, path);
}

static bool is_in_listener_folder(const char *path)
{
    static const char characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    if (strncmp(path, LISTENER_FOLDER, strlen(LISTENER_FOLDER)) != 0)
        return false;
    const char *name = path + strlen(LISTENER_FOLDER);
    return *name && !name[strspn(name, characters)];
}

static int check_settings(struct reception *reception, const struct node *spec,
                          const struct path *path)
{
    const char *listener = string_of(value_of_key(spec, KEY_LISTENER_PATH));
    if (listener && !is_in_listener_folder(listener))
        TRY(scb_refuse_with(reception, &server, KEY_PATH(path, KEY_LISTENER_PATH),
                            "put the socket in " LISTENER_FOLDER
                            ", and name it with letters, digits, _, - and .",
                            "the listenerPath %s", scb_quote(listener).chars));
    const struct node *state = value_of_key(spec, KEY_STATE);
    if (state && strcmp(state->text, "Enabled") != 0 && strcmp(state->text, "Disabled") != 0)
        TRY(scb_refuse_with(reception, &server, KEY_PATH(path, KEY_STATE),
                            "write Enabled or Disabled", "the state %s",
                            scb_quote(state->text).chars));
    return check_set(reception, spec, KEY_FLAGS, path);
}

static int check_condition(struct reception *reception, const struct node *condition,
                           const struct path *path)
{
    TRY(check_keys(reception, condition, &(enum shape){SHAPE_CONDITION}, path));
    if (!value_of_key(condition, KEY_INDEX))
        TRY(scb_refuse_with(reception, &server, path, "add \"index\": 0, which it means now",
                            "a condition without an index"));
    for (enum key_id key = KEY_VALUE; key <= KEY_VALUE_TWO; key++) {
        const struct node *value = value_of_key(condition, key);
        if (is_kind(value, NODE_NUMBER) && strtoull(value->text, NULL, 10) > INT64_MAX)
            TRY(scb_refuse_with(reception, &server, KEY_PATH(path, key),
                                "for an argument of 32 bits, compare its low half with "
                                "SCMP_CMP_MASKED_EQ and the mask 4294967295; otherwise put what "
                                "scbpf flatten writes on the node",
                                "a %s above 2^63-1", scb_keys[key].name));
    }
    return 0;
}

static int check_rule(struct reception *reception, const struct node *rule, const struct path *path)
{
    TRY(check_keys(reception, rule, &(enum shape){SHAPE_RULE}, path));
    if (!length_of(value_of_key(rule, KEY_NAMES)))
        TRY(scb_refuse_with(reception, &server, path, "list a syscall, or remove the rule",
                            "a rule without names"));
    TRY(check_set(reception, rule, KEY_NAMES, path));
    const struct node *args = value_of_key(rule, KEY_ARGS);
    if (length_of(args) > ARG_COUNT)
        TRY(scb_refuse_with(reception, &server, KEY_PATH(path, KEY_ARGS),
                            "give each condition a rule of its own, which means the same",
                            "more than six conditions in a rule"));
    for (size_t i = 0; i < length_of(args); i++)
        TRY(check_condition(reception, args->items[i],
                            ELEMENT_AT(KEY_PATH(path, KEY_ARGS), i, args->items[i])));
    return 0;
}

int scb_reception_check_operator(struct reception *reception)
{
    const struct document *document = &reception->document;
    if (document->kind != DOCUMENT_OPERATOR || reception->target->flattening ||
        !has_quirk(reception->engine, HAS_OPERATOR_SCHEMA))
        return 0;
    const struct node *spec = document->object.node;
    const struct path *path = document->path;
    TRY(check_keys(reception, document->root, NULL, AT_NODE(document->root)));
    TRY(check_keys(reception, spec, &(enum shape){SHAPE_PROFILE}, path));
    TRY(check_architectures(reception, spec, path));
    TRY(check_settings(reception, spec, path));
    const struct node *rules = value_of_key(spec, KEY_SYSCALLS);
    for (size_t i = 0; i < length_of(rules); i++)
        TRY(check_rule(reception, rules->items[i],
                       ELEMENT_AT(KEY_PATH(path, KEY_SYSCALLS), i, rules->items[i])));
    return 0;
}
