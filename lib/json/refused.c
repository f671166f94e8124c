/* What the software would refuse in a profile that scbpf has read. */
#include <errno.h>
#include <string.h>

#include "names/verdict.h"
#include "json/reception.h"

static bool spells_abi(const struct software *runtime, const char *name, const struct abi *abi)
{
    static const char prefix[] = "SCMP_ARCH_";
    if (has_quirk(runtime, NEEDS_ABI_CONSTANTS))
        return strcmp(name, scb_abi_constant(abi).chars) == 0;
    if (strncmp(name, prefix, strlen(prefix)) == 0)
        name += strlen(prefix);
    return scb_compare_nocase(name, abi->public.name) == 0;
}

static int check_abi(struct reception *reception, const struct value *value)
{
    const struct software *runtime = &reception->runtime;
    const struct abi *target = reception->target->abi;
    const char *name = scb_peek_string(value);
    const struct abi *found = scb_abi_find(name);
    const struct abi *abi = found ? found : target;
    if (runtime->unknown_abis >> abi->id & 1)
        return scb_refuse(reception, runtime, &value->path, "%s, which it does not know",
                          abi->public.name);
    if (abi->public.big_endian != target->public.big_endian)
        return scb_refuse(reception, runtime, &value->path,
                          "%s on %s, because libseccomp cannot mix byte orders", abi->public.name,
                          target->public.name);
    if (spells_abi(runtime, name, abi))
        return 0;
    return scb_refuse(reception, runtime, &value->path, "the architecture %s: write %s",
                      scb_quote(name).chars, scb_abi_constant(abi).chars);
}

static int check_abis(struct reception *reception, const struct value *object, const char *key)
{
    const struct value list = scb_peek_member(object, key);
    for (size_t i = 0; i < scb_peek_length(&list); i++) {
        const struct value element = element_of(&list, i);
        TRY(check_abi(reception, &element));
    }
    return 0;
}

static int check_arch_map(struct reception *reception)
{
    const struct value map = scb_peek_member(&reception->profile, "archMap");
    const size_t index = scb_arch_map_find(&map, reception->target->abi);
    if (index == scb_peek_length(&map))
        return 0;
    const struct value entry = element_of(&map, index);
    return check_abis(reception, &entry, "subArchitectures");
}

static int check_flags(struct reception *reception)
{
    const struct software *runtime = &reception->runtime;
    const struct value flags = scb_peek_member(&reception->profile, "flags");
    for (size_t i = 0; i < scb_peek_length(&flags); i++)
        if (!element_of(&flags, i).json)
            TRY(scb_refuse(reception, runtime, ELEMENT(&flags.path, i), "null as a flag"));
    if (!scb_peek_length(&flags) || !has_quirk(runtime, ONCE_REFUSED_FLAGS))
        return 0;
    return scb_report(reception->report, CODE_OLDER_REFUSES, &flags.path,
                      "older releases of %s refuse every flag", runtime->name);
}

static int check_errno_name(struct reception *reception, const struct value *object,
                            const char *key)
{
    const struct value name = scb_peek_member(object, key);
    const char *text = scb_peek_string(&name);
    if (scb_knows_errno(reception->engine, text))
        return 0;
    return scb_refuse(reception, reception->engine, &name.path,
                      "the errno %s, whose name it does not know: write its number",
                      scb_quote(text).chars);
}

static int check_idle_errno(struct reception *reception, const struct value *object,
                            const char *name_key, const char *number_key, uint32_t verdict)
{
    const struct value name = scb_peek_member(object, name_key);
    const struct value number = scb_peek_member(object, number_key);
    const struct value *given = scb_json_is_empty(name.json) ? &number : &name;
    const uint32_t action = action_of(verdict);
    if (action == SECCOMP_RET_ERRNO || action == SECCOMP_RET_TRACE || !given->json ||
        !has_quirk(&reception->runtime, REFUSES_IDLE_ERRNO))
        return 0;
    return scb_refuse(reception, &reception->runtime, &given->path, "an errno with %s",
                      scb_action_name(verdict));
}

static int check_names(struct reception *reception, const struct value *rule,
                       const struct entry *entry)
{
    const struct software *engine = reception->engine;
    const struct software *runtime = &reception->runtime;
    const struct value names = scb_peek_member(rule, "names");
    if (entry->singular && scb_peek_length(&names) && has_quirk(engine, REFUSES_BOTH_FORMS) &&
        (!entry->left_out || has_quirk(engine, CHECKS_UNSELECTED)))
        TRY(scb_refuse(reception, engine, MEMBER(&rule->path, "name"),
                       "name beside names: move it into the list"));
    if (entry->left_out)
        return 0;
    if (!names.json && !entry->singular && has_quirk(runtime, NEEDS_NAMES) &&
        !has_quirk(engine, DROPS_NAMELESS_RULES))
        TRY(scb_refuse(reception, runtime, &rule->path, "a rule without names"));
    for (size_t i = 0; has_quirk(runtime, REFUSES_EMPTY_NAME) && i < scb_peek_length(&names); i++)
        if (!entry->names[i].text || !*entry->names[i].text)
            TRY(scb_refuse(reception, runtime, ELEMENT(&names.path, i), "an empty name"));
    return 0;
}

static int check_rule(struct reception *reception, const struct value *rule,
                      const struct entry *entry)
{
    const struct software *engine = reception->engine;
    /* An engine that looks into the rule crashes; another passes it on without an action. */
    const bool looks = engine && !has_quirk(engine, IGNORES_TEMPLATES);
    if (!rule->json)
        return scb_refuse(reception, looks ? engine : &reception->runtime, &rule->path,
                          "null as a rule");
    const struct value comment = scb_peek_member(rule, "comment");
    if (has_quirk(engine, PARSES_COMMENTS) && comment.json &&
        !json_object_is_type(comment.json, json_type_string))
        TRY(scb_refuse(reception, engine, &comment.path, "a comment that is not a string"));
    TRY(check_names(reception, rule, entry));
    if (entry->left_out)
        return 0;
    TRY(check_errno_name(reception, rule, "errno"));
    if (!entry->name_count && has_quirk(engine, DROPS_NAMELESS_RULES))
        return 0;
    return check_idle_errno(reception, rule, "errno", "errnoRet", entry->verdict);
}

/* All that another spelling of the same profile would mend. */
static int check_spelling(struct reception *reception, const struct profile *profile)
{
    const struct value *object = &reception->profile;
    TRY(check_errno_name(reception, object, "defaultErrno"));
    TRY(check_idle_errno(reception, object, "defaultErrno", "defaultErrnoRet",
                         profile->default_verdict));
    TRY(check_abis(reception, object, "architectures"));
    TRY(check_arch_map(reception));
    TRY(check_flags(reception));
    const struct value rules = scb_peek_member(object, "syscalls");
    for (size_t i = 0; i < profile->entry_count; i++) {
        const struct value rule = element_of(&rules, i);
        TRY(check_rule(reception, &rule, &profile->entries[i]));
    }
    return 0;
}

static int check_notify(struct reception *reception, const struct profile *profile)
{
    const struct software *runtime = &reception->runtime;
    if (profile->default_verdict == SECCOMP_RET_USER_NOTIF)
        TRY(scb_refuse(reception, runtime, MEMBER(profile->root, "defaultAction"),
                       "NOTIFY as the default action"));
    for (uint32_t number = 0; number < profile->entry_count; number++) {
        const struct entry *entry = &profile->entries[number];
        if (entry->verdict != SECCOMP_RET_USER_NOTIF || entry->left_out || !entry->name_count)
            continue;
        if (!profile->loading.listener_path)
            TRY(scb_refuse(reception, runtime, MEMBER(ENTRY_PATH(profile, number), "action"),
                           "NOTIFY without a listenerPath"));
        for (uint32_t i = 0; i < entry->name_count; i++)
            if (entry->names[i].text && strcmp(entry->names[i].text, "write") == 0)
                TRY(scb_refuse(reception, runtime, NAME_PATH(profile, number, i),
                               "NOTIFY on write"));
    }
    return 0;
}

int scb_reception_check(struct reception *reception, const struct profile *profile)
{
    if (!reception->target->flattening)
        TRY(check_spelling(reception, profile));
    if (has_quirk(&reception->runtime, RESTRICTS_NOTIFY))
        TRY(check_notify(reception, profile));
    return reception->refused ? -EINVAL : 0;
}
