#include "json/read.h"

#include <string.h>

#include "profile/builder.h"
#include "json/advice.h"
#include "json/document.h"
#include "json/reception.h"
#include "json/template.h"

struct json_reader {
    struct builder builder;
    struct report *report;
    struct target target;
    bool warned_of_template;
};

/* Takes the members that only templates have. */
static int check_template_keys(struct json_reader *reader, const struct value *members,
                               size_t count)
{
    for (size_t i = 0; reader->builder.profile->in_config && i < count; i++) {
        if (scb_json_is_empty(members[i].json) ||
            (reader->warned_of_template && scb_report_full(reader->report)))
            continue;
        reader->warned_of_template = true;
        TRY(scb_report(reader->report, CODE_TEMPLATE_KEY, &members[i].path,
                       "runtimes ignore %s inside a config.json; scbpf applies it, so their "
                       "filters may differ",
                       members[i].path.key));
    }
    return 0;
}

static int read_action(struct json_reader *reader, const struct value *action,
                       const struct value *name, const struct value *number,
                       struct action_words *words)
{
    TRY(scb_json_string(action, &words->action, reader->report));
    TRY(scb_json_string(name, &words->errno_name, reader->report));
    words->has_number = number->json != NULL;
    return scb_json_number(number, UINT64_MAX, &words->errno_number, reader->report);
}

static int read_value(const struct value *value, const char *op, uint64_t *number,
                      struct report *report)
{
    const int result = scb_json_number(value, UINT64_MAX, number, report);
    return result < 0 ? scb_advise_on_value(value, op, result, report) : 0;
}

static int read_condition(struct json_reader *reader, struct entry *entry,
                          const struct value *object)
{
    enum { INDEX, OP, VALUE, VALUE_TWO, KEY_COUNT };
    static const char *const keys[] = {"index", "op", "value", "valueTwo", NULL};
    struct report *report = reader->report;
    struct value members[KEY_COUNT];
    struct scbpf_arg arg;
    uint64_t index;
    TRY(scb_json_members(object->json, &object->path, keys, members, true, report));
    TRY(scb_json_number(&members[INDEX], ARG_COUNT - 1, &index, report));
    TRY(scb_json_string(&members[OP], &arg.op, report));
    TRY(read_value(&members[VALUE], arg.op, &arg.value, report));
    TRY(read_value(&members[VALUE_TWO], arg.op, &arg.value_two, report));
    arg.index = (uint32_t)index;
    return scb_build_condition(&reader->builder, entry, &arg, &object->path);
}

static int read_entry(struct json_reader *reader, struct entry *entry, const struct value *object)
{
    enum { NAMES, ACTION, ERRNO_RET, ARGS, NAME, ERRNO, INCLUDES, EXCLUDES, KEY_COUNT };
    static const char *const keys[] = {"names", "action",   "errnoRet", "args", "name",
                                       "errno", "includes", "excludes", NULL};
    struct report *report = reader->report;
    struct builder *builder = &reader->builder;
    struct value members[KEY_COUNT];
    TRY(scb_json_members(object->json, &object->path, keys, members, true, report));
    TRY(check_template_keys(reader, &members[NAME], KEY_COUNT - NAME));
    TRY(scb_template_select(&members[INCLUDES], &members[EXCLUDES], &reader->target,
                            builder->profile, entry, report));

    size_t names;
    size_t args;
    const char *name;
    TRY(scb_json_array(&members[NAMES], &names, report));
    TRY(scb_json_array(&members[ARGS], &args, report));
    TRY(scb_json_string(&members[NAME], &name, report));
    entry->singular = name && *name;
    TRY(scb_build_begin(builder, entry, names + entry->singular, args, &object->path));
    for (size_t i = 0; i < names; i++) {
        const struct value element = element_of(&members[NAMES], i);
        const char *text;
        TRY(scb_json_string(&element, &text, report));
        TRY(scb_build_name(builder, entry, text));
    }
    if (entry->singular)
        TRY(scb_build_name(builder, entry, name));
    for (size_t i = 0; i < args; i++) {
        const struct value element = element_of(&members[ARGS], i);
        TRY(read_condition(reader, entry, &element));
    }

    struct action_words words;
    TRY(read_action(reader, &members[ACTION], &members[ERRNO], &members[ERRNO_RET], &words));
    return scb_build_end(builder, entry, &words, &object->path);
}

static int read_entries(struct json_reader *reader, const struct value *array)
{
    size_t length;
    TRY(scb_json_array(array, &length, reader->report));
    TRY(scb_build_entries(&reader->builder, length));
    for (size_t i = 0; i < length; i++) {
        const struct value element = element_of(array, i);
        if (element.json)
            TRY(read_entry(reader, &reader->builder.profile->entries[i], &element));
    }
    return 0;
}

static int check_abi(void *builder, const char *name, const struct path *path)
{
    const struct abi *abi;
    return scb_build_find_abi(builder, name, path, &abi);
}

static int cover_abi(void *builder, const char *name, const struct path *path)
{
    const struct abi *abi;
    TRY(scb_build_find_abi(builder, name, path, &abi));
    scb_build_cover(builder, abi);
    return 0;
}

static int add_flag(void *builder, const char *name, const struct path *path)
{
    return scb_build_flag(builder, name, path);
}

/* Only the first entry for the target counts. Docker and Podman compare with the specification's
 * constant, so no alias matches. */
static int read_arch_map(struct json_reader *reader, const struct value *array)
{
    enum { MAIN, SUBS, KEY_COUNT };
    static const char *const keys[] = {"architecture", "subArchitectures", NULL};
    struct report *report = reader->report;
    size_t length;
    bool found = false;
    TRY(scb_json_array(array, &length, report));
    if (!length)
        return 0;
    const struct text constant = scb_abi_constant(reader->target.abi);
    for (size_t i = 0; i < length; i++) {
        const struct value element = element_of(array, i);
        struct value members[KEY_COUNT];
        const char *name;
        TRY(scb_json_members(element.json, &element.path, keys, members, true, report));
        TRY(scb_json_string(&members[MAIN], &name, report));
        if (name)
            TRY(check_abi(&reader->builder, name, &members[MAIN].path));
        else if (element.json)
            return FAIL(report, CODE_MISSING_KEY, &members[MAIN].path,
                        "architecture is missing: expected one such as \"SCMP_ARCH_X86_64\"");
        const bool counts = !found && name && strcmp(name, constant.chars) == 0;
        found |= counts;
        TRY(scb_json_strings(&members[SUBS], counts ? cover_abi : check_abi, &reader->builder,
                             report));
    }
    return 0;
}

static int read_profile(struct json_reader *reader, const struct document *document)
{
    enum {
        ACTION,
        ERRNO_RET,
        ARCHITECTURES,
        FLAGS,
        LISTENER_PATH,
        LISTENER_METADATA,
        SYSCALLS,
        ERRNO,
        ARCH_MAP,
        OPERATOR_KEYS,
        KEY_COUNT = OPERATOR_KEYS + 3
    };
    const char *keys[] = {"defaultAction",
                          "defaultErrnoRet",
                          "architectures",
                          "flags",
                          "listenerPath",
                          "listenerMetadata",
                          "syscalls",
                          "defaultErrno",
                          "archMap",
                          "baseProfileName",
                          "disabled",
                          "state",
                          NULL};
    if (document->kind != DOCUMENT_KUBERNETES)
        keys[OPERATOR_KEYS] = NULL;
    struct report *report = reader->report;
    struct builder *builder = &reader->builder;
    struct value members[KEY_COUNT];
    TRY(scb_json_members(document->profile, document->path, keys, members, true, report));
    TRY(check_template_keys(reader, &members[ERRNO], OPERATOR_KEYS - ERRNO));

    struct action_words words;
    TRY(read_action(reader, &members[ACTION], &members[ERRNO], &members[ERRNO_RET], &words));
    TRY(scb_build_default(builder, &words));
    TRY(scb_json_strings(&members[ARCHITECTURES], cover_abi, builder, report));
    TRY(read_arch_map(reader, &members[ARCH_MAP]));
    if (members[FLAGS].json)
        builder->profile->loading.flags = 0;
    TRY(scb_json_strings(&members[FLAGS], add_flag, builder, report));

    const char *path;
    const char *metadata;
    TRY(scb_json_string(&members[LISTENER_PATH], &path, report));
    TRY(scb_json_string(&members[LISTENER_METADATA], &metadata, report));
    TRY(scb_build_listener(builder, path, metadata));
    return read_entries(reader, &members[SYSCALLS]);
}

static void put_json(json_object **json)
{
    json_object_put(*json);
}

int scb_read_json(struct profile *profile, struct span json, const struct target *target,
                  struct report *report)
{
    struct json_reader reader = {scb_builder(profile, target, report), report, *target, false};
    __attribute__((cleanup(put_json))) json_object *root = NULL;
    struct document document;
    TRY(scb_json_parse(json, report, &root));
    TRY(scb_document_open(&document, root, &reader.target, report));
    profile->root = document.path;
    profile->in_config = document.kind == DOCUMENT_CONFIG;
    profile->capabilities = reader.target.capabilities;
    profile->no_new_privs = document.no_new_privs;
    if (!target->receivers.engine && !target->receivers.runtime)
        return read_profile(&reader, &document);

    struct reception reception = scb_reception(&document, target, report);
    TRY(scb_reception_check_text(&reception, json));
    TRY(scb_reception_prune(&reception));
    TRY(read_profile(&reader, &document));
    return scb_reception_check(&reception, profile);
}
