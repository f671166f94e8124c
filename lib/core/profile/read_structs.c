/* Reads the structs that a runtime fills from its parsed config. */
#include "base/sized.h"
#include "profile/builder.h"

static int need_array(struct builder *builder, const void *items, size_t count,
                      const struct path *path)
{
    if (count && !items)
        return FAIL(builder->report, CODE_BAD_ARGUMENT, path, "is NULL, with a count of %zu",
                    count);
    return 0;
}

static int need_strings(struct builder *builder, const char *const *items, size_t count,
                        const struct path *path)
{
    TRY(need_array(builder, items, count, path));
    for (size_t i = 0; i < count; i++)
        if (!items[i])
            return FAIL(builder->report, CODE_BAD_ARGUMENT, ELEMENT(path, i), "is NULL");
    return 0;
}

static int read_rule(struct builder *builder, struct entry *entry, const struct scbpf_rule *rule,
                     const struct path *path)
{
    TRY(scb_build_begin(builder, entry, rule->name_count, rule->arg_count, path));
    TRY(need_strings(builder, rule->names, rule->name_count, MEMBER(path, "names")));
    TRY(need_array(builder, rule->args, rule->arg_count, MEMBER(path, "args")));
    for (size_t i = 0; i < rule->name_count; i++)
        TRY(scb_build_name(builder, entry, rule->names[i]));
    for (size_t i = 0; i < rule->arg_count; i++)
        TRY(scb_build_condition(builder, entry, &rule->args[i], ELEMENT(MEMBER(path, "args"), i)));
    const struct action_words words = {rule->action, NULL, rule->errno_ret, rule->has_errno_ret};
    return scb_build_end(builder, entry, &words, path);
}

static int read_lists(struct builder *builder, const struct scbpf_profile *source)
{
    const struct path *architectures = MEMBER(NULL, "architectures");
    TRY(need_strings(builder, source->architectures, source->architecture_count, architectures));
    for (size_t i = 0; i < source->architecture_count; i++) {
        const struct abi *abi;
        TRY(scb_build_find_abi(builder, source->architectures[i], ELEMENT(architectures, i), &abi));
        scb_build_cover(builder, abi);
    }

    const struct path *flags = MEMBER(NULL, "flags");
    TRY(need_strings(builder, source->flags, source->flag_count, flags));
    if (source->has_flags || source->flag_count)
        builder->profile->loading.flags = 0;
    for (size_t i = 0; i < source->flag_count; i++)
        TRY(scb_build_flag(builder, source->flags[i], ELEMENT(flags, i)));
    return 0;
}

int scb_read_structs(struct profile *profile, const struct scbpf_profile *given,
                     const struct abi *target, enum reading reading, struct report *report)
{
    struct scbpf_profile source;
    if (!given || READ_SIZED(&source, listener_metadata, given) < 0)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL,
                    "the profile is NULL, has a wrong size, or sets a member that this release "
                    "lacks");
    struct builder builder = scb_builder(profile, target, reading, report);
    const struct action_words words = {source.default_action, NULL, source.default_errno_ret,
                                       source.has_default_errno_ret};
    TRY(scb_build_default(&builder, &words));
    TRY(read_lists(&builder, &source));
    TRY(scb_build_listener(&builder, source.listener_path, source.listener_metadata));

    TRY(scb_build_entries(&builder, source.syscall_count));
    TRY(need_array(&builder, source.syscalls, source.syscall_count, MEMBER(NULL, "syscalls")));
    for (size_t i = 0; i < source.syscall_count; i++)
        TRY(read_rule(&builder, &profile->entries[i], &source.syscalls[i], ENTRY_PATH(profile, i)));
    return 0;
}
