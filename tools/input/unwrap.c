/* The objects in which Kubernetes and the engines keep profiles. */
#include <string.h>

#include "input/bounds.h"
#include "input/entry.h"
#include "input/syntax.h"

static bool is_text(const struct node *node, const char *text)
{
    return string_of(node) && strcmp(node->text, text) == 0;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool has_key_in_any_case(const struct node *object, const char *key)
{
    for (size_t i = 0; is_kind(object, NODE_OBJECT) && i < object->size; i += 2)
        if (strcasecmp(object->items[i]->text, key) == 0)
            return true;
    return false;
}

/* With "syscalls" alone, the library says what is missing. */
bool is_bare_profile(const struct node *node)
{
    if (has_key_in_any_case(node, "defaultAction") ||
        member_of(member_of(node, "linux"), "seccomp"))
        return true;
    return !key_of(node, "kind") && has_key_in_any_case(node, "syscalls");
}

static const struct node *runtime_spec_of(const struct node *container)
{
    return member_of(member_of(container, "info"), "runtimeSpec");
}

bool is_wrapper(const struct node *node)
{
    return !is_bare_profile(node) && (string_of(member_of(node, "kind")) ||
                                      member_of(node, "HostConfig") || runtime_spec_of(node));
}

bool speaks_of_seccomp(const struct source *source)
{
    return mentions(source, "SCMP_ACT_") || mentions(source, "kind: SeccompProfile");
}

static const char *metadata_of(const struct node *object, const char *key)
{
    return string_of(member_of(member_of(object, "metadata"), key));
}

static void add_resource(struct entries *entries, struct file *file, const struct node *object)
{
    struct entry *entry = add_entry(entries, file);
    entry->node = object;
    entry->name = metadata_of(object, "name");
    entry->scope = metadata_of(object, "namespace");
    entry->is_resource = true;
    if (entry->name) {
        void **latest = slot_of(&entries->resources, entry->name);
        entry->namesake = *latest;
        *latest = entry;
    }
}

static struct source *content_of(const struct node *string)
{
    struct source *file = string->source;
    struct source *content = take(file->pool, sizeof *content);
    *content = (struct source){.pool = file->pool,
                               .file = file->file,
                               .text = take_copy(file->pool, string->text, string->size),
                               .size = string->size,
                               .outer = file,
                               .start = string->offset,
                               .quoting = string->quoting};
    return content;
}

/* The node's file will hold these very bytes, so they find the same entry in a store. */
static void set_content(struct entry *entry, struct source *content)
{
    entry->source = content;
    entry->data = take_copy(content->pool, content->text, content->size);
    entry->size = content->size;
}

static bool holds_profile(const char *key, struct source *content)
{
    const bool may_be_json = ends_with(key, ".json") || *opening_of(content->text) == '{';
    if (!may_be_json || !(speaks_of_seccomp(content) || mentions(content, "defaultAction")))
        return false;
    const struct node *documents = scan_json(content, &(struct flaw){0});
    return documents ? is_bare_profile(documents->items[0]) : speaks_of_seccomp(content);
}

static void add_config_map(struct entries *entries, struct file *file, const struct node *object)
{
    const struct node *data = member_of(object, "data");
    for (size_t i = 0; is_kind(data, NODE_OBJECT) && i < data->size; i += 2) {
        const struct node *key = data->items[i];
        if (key->overridden || data->items[i + 1]->kind != NODE_STRING)
            continue;
        struct source *content = content_of(data->items[i + 1]);
        if (!holds_profile(key->text, content))
            continue;
        struct entry *entry = add_entry(entries, file);
        entry->name = key->text;
        entry->scope = metadata_of(object, "name");
        set_content(entry, content);
    }
}

static void lack_profile(struct entry *entry, const struct node *node, const char *message,
                         const char *remedy)
{
    const struct finding_kind kind = {SCBPF_ERROR, "no-profile", remedy};
    set_finding(entry, take_copy(node->source->pool, &kind, sizeof kind), node, message);
}

/* Podman's output names the bundle's config.json, which has the profile as it is in force. */
static const char *where_to_look(struct pool *pool, const struct node *container)
{
    const char *config = string_of(member_of(container, "OCIConfigPath"));
    const struct node *pid = member_of(member_of(container, "State"), "Pid");
    if (config)
        return take_text(pool, "give the container's bundle, %s", config);
    const bool runs = is_kind(pid, NODE_LITERAL) && strcmp(pid->text, "0") != 0;
    return take_text(pool,
                     "give the profile's own file; or, while the container runs, give "
                     "pid:%s to explain, diff, disasm or audit",
                     runs ? pid->text : "N");
}

static void mention_capabilities(struct entry *entry, const struct node *host)
{
    static const struct finding_kind other_capabilities = {
        SCBPF_WARNING, "container-capabilities", "give all of the container's with --caps"};
    const struct node *cause = NULL;
    if (length_of(member_of(host, "CapAdd")))
        cause = key_of(host, "CapAdd");
    if (length_of(member_of(host, "CapDrop")))
        cause = key_of(host, "CapDrop");
    if (member_of(host, "Privileged") && strcmp(member_of(host, "Privileged")->text, "true") == 0)
        cause = key_of(host, "Privileged");
    if (cause && mentions(entry->source, "\"caps\""))
        set_finding(entry, &other_capabilities, cause,
                    "this changes the container's capabilities, but rules that depend on them are "
                    "read for the default ones");
}

static void add_container(struct entries *entries, struct file *file, const struct node *container)
{
    enum { PREFIX = sizeof "seccomp=" - 1 };
    struct pool *pool = entries->pool;
    const struct node *host = member_of(container, "HostConfig");
    const struct node *options = member_of(host, "SecurityOpt");
    const struct node *option = NULL;
    for (size_t i = 0; i < length_of(options); i++)
        if (strncmp(options->items[i]->text, "seccomp=", PREFIX) == 0 ||
            strncmp(options->items[i]->text, "seccomp:", PREFIX) == 0)
            option = options->items[i];

    struct entry *entry = add_entry(entries, file);
    const char *name = string_of(member_of(container, "Name"));
    entry->name = name ? name + (*name == '/') : NULL;
    const char *value = option ? option->text + PREFIX : "builtin";
    if (option && *opening_of(value) == '{') {
        struct source *content = content_of(option);
        content->skipped = PREFIX;
        content->text += PREFIX;
        content->size -= PREFIX;
        set_content(entry, content);
        mention_capabilities(entry, host);
    } else if (option && strcmp(value, "unconfined") == 0) {
        lack_profile(entry, option, "this container runs without a seccomp filter",
                     "create it without seccomp=unconfined");
    } else if (!option || strcmp(value, "builtin") == 0) {
        lack_profile(entry, key_of(container, "HostConfig"),
                     "this container has no profile of its own, and its engine's default is not in "
                     "this output",
                     where_to_look(pool, container));
    } else {
        lack_profile(entry, option,
                     take_text(pool, "this output only names the container's profile, %s", value),
                     take_text(pool, "give that file, which may have changed since; or %s",
                               where_to_look(pool, container)));
    }
}

static void add_cri_container(struct entries *entries, struct file *file,
                              const struct node *container)
{
    const struct node *config = runtime_spec_of(container);
    struct entry *entry = add_entry(entries, file);
    entry->name = metadata_of(member_of(container, "status"), "name");
    if (member_of(member_of(config, "linux"), "seccomp"))
        entry->node = config;
    else
        lack_profile(entry, config, "this container runs without a seccomp filter",
                     "set securityContext.seccompProfile, and do not make it privileged");
}

/* Passing over such an object would hide a slip in its kind. */
static bool has_spec_of_profile(const struct node *object)
{
    const char *action = string_of(member_of(member_of(object, "spec"), "defaultAction"));
    return action && strncmp(action, "SCMP_ACT_", strlen("SCMP_ACT_")) == 0;
}

/* The API server leaves the kind out of the items of a typed list. */
static void add_object(struct entries *entries, struct file *file, const struct node *object,
                       const struct node *kind_of_list)
{
    const struct node *kind = member_of(object, "kind");
    if (is_text(kind, "SeccompProfile")) {
        add_resource(entries, file, object);
    } else if (is_text(kind, "ConfigMap") || (!kind && is_text(kind_of_list, "ConfigMapList"))) {
        add_config_map(entries, file, object);
    } else if (kind && ends_with(kind->text, "List")) {
        const struct node *items = member_of(object, "items");
        for (size_t i = 0; i < length_of(items) && file->entries <= FILE_PROFILE_LIMIT; i++)
            add_object(entries, file, items->items[i], kind);
    } else if (member_of(object, "HostConfig")) {
        add_container(entries, file, object);
    } else if (runtime_spec_of(object)) {
        add_cri_container(entries, file, object);
    } else if (has_spec_of_profile(object)) {
        lack_profile(add_entry(entries, file), kind ? key_of(object, "kind") : object,
                     "this object has the spec of a SeccompProfile, but not its kind",
                     "write kind: SeccompProfile, in exactly these letters");
    }
}

void unwrap(struct entries *entries, struct file *file, const struct node *document)
{
    if (is_bare_profile(document))
        add_entry(entries, file)->node = document;
    else
        add_object(entries, file, document, NULL);
    for (size_t i = 0; i < length_of(document) && file->entries <= FILE_PROFILE_LIMIT; i++)
        add_object(entries, file, document->items[i], NULL);
}
