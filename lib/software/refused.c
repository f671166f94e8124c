/* What the software would refuse in a profile that scbpf has read. */
#include <string.h>

#include "names/verdict.h"
#include "software/reception.h"

static bool spells_abi(const struct software *runtime, const char *name, const struct abi *abi)
{
    static const char prefix[] = "SCMP_ARCH_";
    if (has_quirk(runtime, NEEDS_ABI_CONSTANTS))
        return strcmp(name, scb_abi_constant(abi).chars) == 0;
    if (strncmp(name, prefix, strlen(prefix)) == 0)
        name += strlen(prefix);
    return scb_compare_nocase(name, abi->public.name) == 0;
}

static int check_abi(struct reception *reception, const char *name, const struct path *path)
{
    const struct software *runtime = &reception->runtime;
    const struct abi *target = reception->target->abi;
    const struct abi *found = scb_abi_find(name);
    const struct abi *abi = found ? found : target;
    if (runtime->unknown_abis >> abi->id & 1)
        return scb_refuse(reception, runtime, path, "%s, which it does not know", abi->public.name);
    if (abi->public.big_endian != target->public.big_endian)
        return scb_refuse(reception, runtime, path,
                          "%s on %s, because libseccomp cannot mix byte orders", abi->public.name,
                          target->public.name);
    if (spells_abi(runtime, name, abi))
        return 0;
    return scb_refuse(reception, runtime, path, "the architecture %s: write %s",
                      scb_quote(name).chars, scb_abi_constant(abi).chars);
}

static int check_abis(struct reception *reception, const struct strings *names,
                      const struct path *object, enum key_id key)
{
    for (size_t i = 0; i < names->count; i++)
        TRY(check_abi(reception, names->items[i] ? names->items[i] : "",
                      STRING_PATH(object, key, i, names)));
    return 0;
}

static int check_arch_map(struct reception *reception)
{
    const struct document *document = &reception->document;
    const struct arch_mapping *mapping = scb_arch_mapping_for(document, reception->target->abi);
    if (!mapping)
        return 0;
    const size_t index = (size_t)(mapping - document->arch_map.items);
    return check_abis(reception, &mapping->sub_architectures,
                      ITEM_PATH(document->path, KEY_ARCH_MAP, index, mapping),
                      KEY_SUB_ARCHITECTURES);
}

static int check_flags(struct reception *reception)
{
    const struct software *runtime = &reception->runtime;
    const struct path *path = reception->document.path;
    const struct strings *flags = &reception->document.flags;
    for (size_t i = 0; i < flags->count; i++)
        if (!flags->items[i])
            TRY(scb_refuse(reception, runtime, STRING_PATH(path, KEY_FLAGS, i, flags),
                           "null as a flag"));
    if (!flags->count || !has_quirk(runtime, ONCE_REFUSED_FLAGS))
        return 0;
    return scb_report(reception->report, CODE_OLDER_REFUSES, KEY_PATH(path, KEY_FLAGS),
                      "%s 1.1 refuses every flag%s", runtime->name,
                      scb_flag_position(&reception->document, SCBPF_FLAG_WAIT_KILLABLE_RECV) <
                              flags->count
                          ? ", and releases before 1.5 refuse WAIT_KILLABLE_RECV"
                          : "");
}

static int check_errno_name(struct reception *reception, const char *name, const struct path *path)
{
    if (!name || scb_knows_errno(reception->engine, name))
        return 0;
    return scb_refuse(reception, reception->engine, path,
                      "the errno %s, whose name it does not know: write its number",
                      scb_quote(name).chars);
}

static int check_idle_errno(struct reception *reception, const struct object *object,
                            const struct path *path, enum key_id name, enum key_id number,
                            uint32_t verdict)
{
    const enum key_id key = is_filled(object, name) ? name : number;
    if (returns_errno(verdict) || !has_key(object, key) ||
        !has_quirk(&reception->runtime, REFUSES_IDLE_ERRNO))
        return 0;
    return scb_refuse_with(
        reception, &reception->runtime, KEY_PATH(path, key),
        "remove it, as the action returns none; only runc before 1.6 overlooks it",
        "an errno with %s%s", scb_action_name(verdict),
        has_quirk(&reception->runtime, NEEDS_NAMES) ? "" : " (runc since 1.6)");
}

static int check_names(struct reception *reception, const struct written_rule *rule,
                       const struct entry *entry, const struct path *path)
{
    const struct software *engine = reception->engine;
    const struct software *runtime = &reception->runtime;
    const struct strings *names = &rule->names;
    if (entry->singular && names->count && has_quirk(engine, REFUSES_BOTH_FORMS) &&
        (!entry->left_out || has_quirk(engine, CHECKS_UNSELECTED)))
        TRY(scb_refuse(reception, engine, KEY_PATH(path, KEY_NAME),
                       "name beside names: move it into the list"));
    if (entry->left_out)
        return 0;
    if (!has_key(&rule->object, KEY_NAMES) && !entry->singular && has_quirk(runtime, NEEDS_NAMES) &&
        !has_quirk(engine, DROPS_NAMELESS_RULES))
        TRY(scb_refuse(reception, runtime, path, "a rule without names"));
    for (size_t i = 0; has_quirk(runtime, REFUSES_EMPTY_NAME) && i < names->count; i++)
        if (!names->items[i] || !*names->items[i])
            TRY(scb_refuse(reception, runtime, STRING_PATH(path, KEY_NAMES, i, names),
                           "an empty name"));
    return 0;
}

static int check_rule(struct reception *reception, const struct written_rule *rule,
                      const struct entry *entry, const struct path *path)
{
    const struct software *engine = reception->engine;
    /* An engine that looks into the rule crashes; another passes it on without an action. */
    const bool looks = engine && !has_quirk(engine, IGNORES_TEMPLATES);
    if (is_kind(rule->object.node, NODE_NULL))
        return scb_refuse(reception, looks ? engine : &reception->runtime, path, "null as a rule%s",
                          has_quirk(scb_reception_parser(reception), LOSES_FILTER_TO_NULL_RULE)
                              ? ", or worse: 1.28 starts with no filter at all"
                              : "");
    if (has_quirk(engine, PARSES_COMMENTS) && has_key(&rule->object, KEY_COMMENT) && !rule->comment)
        TRY(scb_refuse(reception, engine, KEY_PATH(path, KEY_COMMENT),
                       "a comment that is not a string"));
    TRY(check_names(reception, rule, entry, path));
    if (entry->left_out)
        return 0;
    TRY(check_errno_name(reception, rule->action.errno_name, KEY_PATH(path, KEY_ERRNO)));
    /* runc makes a rule for each name, so none for an empty list. */
    if (!entry->name_count &&
        (has_quirk(engine, DROPS_NAMELESS_RULES) || !has_quirk(&reception->runtime, NEEDS_NAMES)))
        return 0;
    return check_idle_errno(reception, &rule->object, path, KEY_ERRNO, KEY_ERRNO_RET,
                            entry->verdict);
}

/* All that another spelling of the same profile would mend. */
static int check_spelling(struct reception *reception, const struct profile *profile)
{
    const struct document *document = &reception->document;
    TRY(check_errno_name(reception, document->default_action.errno_name,
                         KEY_PATH(document->path, KEY_DEFAULT_ERRNO)));
    TRY(check_idle_errno(reception, &document->object, document->path, KEY_DEFAULT_ERRNO,
                         KEY_DEFAULT_ERRNO_RET, profile->default_verdict));
    TRY(check_abis(reception, &document->architectures, document->path, KEY_ARCHITECTURES));
    TRY(check_arch_map(reception));
    TRY(check_flags(reception));
    for (size_t i = 0; i < profile->entry_count; i++)
        TRY(check_rule(reception, &document->rules.items[i], &profile->entries[i],
                       ENTRY_PATH(profile, i)));
    return 0;
}

static bool notifies(const struct entry *entry)
{
    return entry->verdict == SECCOMP_RET_USER_NOTIF && !entry->left_out && entry->name_count;
}

static int check_notify(struct reception *reception, const struct profile *profile)
{
    const struct software *runtime = &reception->runtime;
    if (profile->default_verdict == SECCOMP_RET_USER_NOTIF)
        TRY(scb_refuse_with(reception, runtime, MEMBER(profile->root, "defaultAction"),
                            "name the calls in a rule, all but write",
                            "NOTIFY as the default action"));
    for (uint32_t number = 0; number < profile->entry_count; number++) {
        const struct entry *entry = &profile->entries[number];
        if (!notifies(entry))
            continue;
        if (!profile->loading.listener_path)
            TRY(scb_refuse_with(reception, runtime, MEMBER(ENTRY_PATH(profile, number), "action"),
                                "name the agent's socket", "NOTIFY without a listenerPath"));
        for (uint32_t i = 0; i < entry->name_count; i++)
            if (entry->names[i].text && strcmp(entry->names[i].text, "write") == 0)
                TRY(scb_refuse_with(reception, runtime, NAME_PATH(profile, number, i),
                                    "take it out of this rule", "NOTIFY on write"));
    }
    return 0;
}

static int refuse_flag(struct reception *reception, uint32_t flag, const char *circumstance)
{
    const struct document *document = &reception->document;
    const size_t i = scb_flag_position(document, flag);
    if (i == document->flags.count)
        return 0;
    return scb_refuse_with(reception, &reception->runtime,
                           STRING_PATH(document->path, KEY_FLAGS, i, &document->flags),
                           "remove this flag", "%s %s", scb_flag_name(flag), circumstance);
}

static int check_listener_flags(struct reception *reception, const struct profile *profile)
{
    if (has_quirk(&reception->runtime, LISTENS_IF_PATH) && profile->loading.listener_path)
        TRY(refuse_flag(reception, SCBPF_FLAG_TSYNC, "beside a listenerPath"));
    if (!has_quirk(&reception->runtime, LISTENS_IF_NOTIFY))
        return 0;
    for (uint32_t number = 0; number < profile->entry_count; number++)
        if (notifies(&profile->entries[number]))
            return 0;
    return refuse_flag(reception, SCBPF_FLAG_WAIT_KILLABLE_RECV, "without a rule that notifies");
}

static int refuse_last_errno(struct reception *reception, const struct path *path)
{
    return scb_refuse_with(reception, &reception->runtime, path, "use an errno up to 4094",
                           "the errno 4095, because libseccomp does");
}

static int check_last_errno(struct reception *reception, const struct profile *profile)
{
    const uint32_t last = SECCOMP_RET_ERRNO | 4095;
    if (profile->default_verdict == last)
        TRY(refuse_last_errno(reception, KEY_PATH(profile->root, KEY_DEFAULT_ERRNO_RET)));
    for (uint32_t number = 0; number < profile->entry_count; number++) {
        const struct entry *entry = &profile->entries[number];
        if (entry->verdict == last && !entry->left_out && entry->name_count)
            TRY(refuse_last_errno(reception, KEY_PATH(ENTRY_PATH(profile, number), KEY_ERRNO_RET)));
    }
    return 0;
}

int scb_reception_check(struct reception *reception, const struct profile *profile)
{
    if (!reception->target->flattening)
        TRY(check_spelling(reception, profile));
    if (has_quirk(&reception->runtime, RESTRICTS_NOTIFY))
        TRY(check_notify(reception, profile));
    if (has_quirk(&reception->runtime, REFUSES_LAST_ERRNO))
        TRY(check_last_errno(reception, profile));
    TRY(check_listener_flags(reception, profile));
    return reception->refused ? -EINVAL : 0;
}
