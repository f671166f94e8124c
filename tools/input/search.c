/* A profile is any object with a defaultAction of SCMP_ACT_*, at any depth, also inside a string.
 */
#include <string.h>

#include "input/catalog.h"
#include "input/content.h"
#include "input/limits.h"
#include "text/json.h"

#define ACTION_PREFIX "SCMP_ACT_"

/* What a Kubernetes object's metadata calls it. Either may be NULL. */
struct identity {
    const char *name, *scope;
};

/* What stands around a value. */
struct context {
    const struct node *key;      /* the nearest */
    const struct node *replaced; /* the outermost key that a later one replaces */
    struct identity holder;      /* of the nearest Kubernetes object that has a name */
    const char *label;           /* the name or path of the nearest element of a list */
    /* A document, an item of a List, or data of a ConfigMap. A profile is expected there, so one
     * with a mistake in its default action counts too. */
    bool is_usual;
    int layers;
};

/* Rules that are in no profile, or were not searched for. */
struct stray {
    const struct node *action; /* so they are in one after all if an alias puts this there */
    const struct node *place, *replaced;
    bool is_unread;
};

struct search {
    struct catalog *catalog;
    struct file *file;
    struct found_list usual, other;
    size_t count;
    VECTOR(struct stray) strays;
    const struct node *reference;
    size_t room, values; /* toward the limits of the whole file */
};

static void search_value(struct search *search, struct node *value, struct context context);

static bool is_text(const struct node *node, const char *text)
{
    const char *own = string_of(node);
    return own && strcmp(own, text) == 0;
}

static const struct node *action_in(const struct node *object, enum key_id key)
{
    const struct node *value = value_in(scb_find_member_nocase(object, scb_keys[key].name));
    const bool is_action =
        string_of(value) && !strncmp(value->text, ACTION_PREFIX, strlen(ACTION_PREFIX));
    return is_action ? value : NULL;
}

static const struct node *default_action_of(const struct node *root)
{
    return action_in(scb_profile_in(root), KEY_DEFAULT_ACTION);
}

static bool is_profile(const struct node *object, const struct context *context)
{
    if (default_action_of(object))
        return true;
    if (!context->is_usual || scb_document_kind(object) != DOCUMENT_BARE)
        return context->is_usual;
    if (!object->is_root)
        return false;
    const bool has_rules = scb_find_member_nocase(object, "syscalls") && !key_of(object, "kind") &&
                           (!context->layers || scb_source_mentions(object->source, ACTION_PREFIX));
    return has_rules || scb_find_member_nocase(object, "defaultAction");
}

/* One name can serve thousands of profiles, so a very long one counts as none. */
static const char *as_name(const struct node *node)
{
    return node && node->size <= NAME_LIMIT ? string_of(node) : NULL;
}

static struct identity identity_of(const struct node *object)
{
    const struct node *metadata = member_of(object, "metadata");
    return (struct identity){as_name(member_of(metadata, "name")),
                             as_name(member_of(metadata, "namespace"))};
}

static const char *nearest_name(const struct context *context)
{
    return context->label ? context->label : as_name(context->key);
}

static void set_name(struct found *found, const struct context *context)
{
    struct identity identity = {nearest_name(context), context->holder.name};
    if (member_of(found->node, "metadata") || scb_document_kind(found->node) == DOCUMENT_OPERATOR)
        identity = identity_of(found->node);
    else if (context->holder.name && !context->label && is_text(context->key, "spec"))
        identity = context->holder;
    found->name = identity.name;
    found->scope = identity.scope;
}

static void add_stray(struct search *search, struct stray stray, const struct context *context)
{
    stray.replaced = context->replaced;
    stray.place = context->key ? context->key : stray.action;
    must(PUSH(&search->catalog->arena, &search->strays, stray));
}

static void keep(struct search *search, struct found *found, const struct context *context)
{
    search->count++;
    append_found(context->is_usual ? &search->usual : &search->other, found);
}

/* Of JSON or YAML that could not be read as such: it may be quoted once more, or in an archive. */
static bool sets_an_action(struct span text)
{
    static const char key_end[] = "ction";
    const char *at = text.data;
    const char *end = at + text.size;
    while ((at = memmem(at, (size_t)(end - at), key_end, strlen(key_end)))) {
        at += strlen(key_end);
        const size_t gap = strspn(at, "\\\"': \t");
        if (memchr(at, ':', gap) && strncmp(at + gap, ACTION_PREFIX, strlen(ACTION_PREFIX)) == 0)
            return true;
    }
    /* As in a script that decodes it. These are ACTION_PREFIX in base64, at each alignment. */
    return strstr(text.data, "U0NNUF9BQ1Rf") || strstr(text.data, "NDTVBfQUNUX") ||
           strstr(text.data, "TQ01QX0FDVF");
}

static bool is_called_json(const struct context *context)
{
    const char *name = nearest_name(context);
    const char *extension = name ? strrchr(name, '.') : NULL;
    return extension && strcmp(extension, ".json") == 0;
}

/* Gives -EINVAL if the text is no JSON, and -E2BIG if it is past a limit. */
static int search_json(struct search *search, const struct content *content, struct context context)
{
    const size_t cost = content->text.size > LEAST_CONTENT ? content->text.size : LEAST_CONTENT;
    if (cost > search->room || ++context.layers > FILE_LAYER_LIMIT)
        return -E2BIG;
    search->room -= cost;
    struct source *source = new_source(content->text, content->origin);
    struct found *failure = new_found(search->catalog, search->file);
    struct node *root;
    source->values = search->values;
    const int result = must(scb_json_parse(source, NULL, &failure->findings, &root));
    search->values = source->values;
    context.is_usual &= !content->origin.is_encoded;
    if (result == 0) {
        search_value(search, root, context);
        return 0;
    }
    const bool was_meant = *scb_skip_space(source->text) == '{' || is_called_json(&context);
    if (!was_meant || context.replaced || !scb_source_mentions(source, ACTION_PREFIX))
        return result;
    set_name(failure, &context);
    keep(search, failure, &context);
    return 0;
}

static void search_string(struct search *search, const struct node *string,
                          const struct context *context)
{
    const struct content content = content_of(string, &search->room);
    const char *text = content.text.data;
    const bool opens = strspn(scb_skip_space(text + strspn(text, BYTE_ORDER_MARK)), "{[");
    int result = content.is_packed ? -E2BIG : -EINVAL;
    if (!content.is_packed && (opens || (is_called_json(context) && strstr(text, ACTION_PREFIX))))
        result = search_json(search, &content, *context);
    if (result == -E2BIG || (result < 0 && sets_an_action(content.text)))
        add_stray(search, (struct stray){string, .is_unread = result == -E2BIG}, context);
    const bool names_file = (content.is_option && !opens && strcmp(text, "unconfined") != 0) ||
                            is_text(context->key, "localhostProfile");
    if (names_file && !search->reference)
        search->reference = string;
}

static void search_members(struct search *search, const struct node *object, const char *except,
                           struct context context)
{
    const struct identity identity = identity_of(object);
    if (identity.name) {
        context.holder = identity;
        context.label = NULL;
    }
    for (size_t i = 0; i < object->size; i += 2) {
        const struct node *key = object->items[i];
        if (except && scb_compare_nocase(key->text, except) == 0)
            continue;
        struct context inner = context;
        inner.key = key;
        inner.replaced = !context.replaced && key->replaced ? key : context.replaced;
        inner.is_usual &=
            is_text(key, "items") || is_text(key, "data") || is_text(context.key, "data");
        /* kubectl keeps a copy of the object there. */
        if (!is_text(key, "kubectl.kubernetes.io/last-applied-configuration"))
            search_value(search, object->items[i + 1], inner);
    }
}

static void search_object(struct search *search, struct node *object, const struct context *context)
{
    struct found found = {.file = search->file, .findings.arena = &search->catalog->arena};
    if (!context->replaced && is_profile(object, context)) {
        found.kind = INPUT_PROFILE;
        found.node = object;
        set_name(&found, context);
    } else if (!context->is_usual || context->replaced ||
               !read_container(search->catalog, object, &found)) {
        const struct node *action = action_in(object, KEY_DEFAULT_ACTION);
        action = action ? action : action_in(object, KEY_ACTION);
        if (action)
            add_stray(search, (struct stray){.action = action}, context);
        search_members(search, object, NULL, *context);
        return;
    }
    keep(search, need(scb_copy(&search->catalog->arena, &found, sizeof found)), context);
    /* A chart's values can have a linux.seccomp too, and other profiles beside it. */
    if (found.node == object && scb_document_kind(object) == DOCUMENT_CONFIG) {
        struct context beside = *context;
        beside.is_usual = false;
        search_members(search, object, "linux", beside);
    }
}

static const char *label_of(const struct node *element, const char *otherwise)
{
    const char *name = as_name(member_of(element, "name"));
    const char *path = as_name(member_of(element, "path"));
    if (name || !path)
        return name ? name : otherwise;
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void search_value(struct search *search, struct node *value, struct context context)
{
    if (search->count > FILE_PROFILE_LIMIT)
        return;
    if (value->kind == NODE_STRING)
        search_string(search, value, &context);
    if (value->kind == NODE_OBJECT)
        search_object(search, value, &context);
    const char *label = context.label;
    for (size_t i = 0; i < length_of(value); i++) {
        context.label = label_of(value->items[i], label);
        search_value(search, value->items[i], context);
    }
}

static void report_replaced(const struct node *node, struct report *findings)
{
    if (node->replaced)
        add_finding(findings, CODE_REPEATED_KEY, node,
                    "keep one of the two; put << first in its mapping, and --- between objects",
                    "the key %s has no effect here: Kubernetes takes the one that comes later in "
                    "the mapping, even from a merge",
                    scb_quote(node->text).chars);
    for (size_t i = 0; node->kind >= NODE_ARRAY && i < node->size; i++)
        report_replaced(node->items[i], findings);
}

static void claim(struct node *node)
{
    node->claimed = true;
    for (size_t i = 0; node->kind >= NODE_ARRAY && i < node->size; i++)
        claim(node->items[i]);
}

static void add_profiles(struct catalog *catalog, struct found *first)
{
    for (struct found *each = first, *next; each; each = next) {
        next = each->next;
        add_found(catalog, each);
        if (!each->node)
            continue;
        report_replaced(each->node, &each->findings);
        const struct node *profile = scb_profile_in(each->node);
        if (profile)
            claim(unconst(profile));
    }
}

/* Whether it is only a YAML anchor, all of which is in the profiles that are already listed. */
static bool is_claimed(const struct found *found)
{
    const struct node *profile = scb_profile_in(found->node);
    for (size_t i = 1; profile && i < profile->size; i += 2)
        if (!profile->items[i]->claimed)
            return false;
    return profile;
}

static void add_all(const struct search *search)
{
    add_profiles(search->catalog, search->usual.first);
    struct found_list others = {0};
    for (struct found *each = search->other.first, *next; each; each = next) {
        next = each->next;
        each->is_unusual = true;
        if (!is_claimed(each))
            append_found(&others, each);
    }
    add_profiles(search->catalog, others.first);
}

static void report_stray(const struct stray *stray, struct report *findings)
{
    if (stray->replaced)
        add_finding(
            findings, CODE_REPEATED_KEY, stray->replaced,
            "keep one of the two; put --- between objects",
            "the rules under the key %s are lost: Kubernetes takes the one that comes later "
            "in the mapping",
            scb_quote(stray->replaced->text).chars);
    else if (stray->is_unread)
        add_finding(
            findings, CODE_CHECK_INCOMPLETE, stray->place,
            "if it holds a profile, check that in a file of its own",
            "this is damaged, or past the limits on what is unpacked, so it is not searched");
    else
        add_finding(
            findings, CODE_CHECK_INCOMPLETE, stray->place,
            "keep them in an object with a defaultAction, or in a string that is just its JSON",
            "these seccomp rules belong to no profile that can be read, so they are not "
            "checked");
}

static void add_strays(const struct search *search)
{
    struct found *found = new_found(search->catalog, search->file);
    const struct node *last_place = NULL;
    for (size_t i = 0; i < search->strays.count; i++) {
        const struct stray *stray = &search->strays.items[i];
        const struct node *place = stray->replaced ? stray->replaced : stray->place;
        if (stray->action->claimed || place == last_place)
            continue;
        last_place = place;
        report_stray(stray, &found->findings);
    }
    if (last_place && search->file->rank == RANK_OF_OPERAND)
        append_found(&search->catalog->strays, found);
}

const struct node *search_documents(struct catalog *catalog, struct file *file,
                                    const node_list *documents)
{
    struct search search = {catalog, file, .room = FILE_CONTENT_LIMIT};
    search.values = documents->count ? documents->items[0]->source->values : 0;
    for (size_t i = 0; i < documents->count; i++)
        search_value(&search, documents->items[i], (struct context){.is_usual = true});
    if (search.count > FILE_PROFILE_LIMIT) {
        add_finding(&add_found(catalog, new_found(catalog, file))->findings, CODE_LIMIT_EXCEEDED,
                    documents->items[0], "split the file",
                    "the file has more profiles than the limit of %d", FILE_PROFILE_LIMIT);
        return NULL;
    }
    add_all(&search);
    add_strays(&search);
    return search.reference;
}
