#include "stock/calls.h"

#include <errno.h>

#include "engine/export.h"

struct caller {
    const struct runtime *runtime;
    const struct libseccomp *library;
    const struct profile *profile;
    volatile struct progress *progress;
    scmp_filter_ctx filter;
};

int stock_number(const struct stock *stock, const struct abi *abi, const char *name)
{
    const uint32_t token = stock->library->arch_resolve_name(abi->public.name);
    return token ? stock->library->syscall_resolve_name_arch(token, name) : __NR_SCMP_ERROR;
}

static int add_abi(const struct caller *caller, const struct abi *abi)
{
    caller->progress->abi = abi->id;
    const uint32_t token = caller->library->arch_resolve_name(abi->public.name);
    const int result = token ? caller->library->arch_add(caller->filter, token) : -EINVAL;
    return result == -EEXIST ? 0 : result;
}

/* On the node, the target is the native architecture, with which a filter starts. */
static int add_abis(const struct caller *caller)
{
    const struct libseccomp *library = caller->library;
    const struct profile *profile = caller->profile;
    caller->progress->step = STEP_ABI;
    if (library->arch_resolve_name(profile->target->public.name) != library->arch_native()) {
        TRY(library->arch_remove(caller->filter, SCMP_ARCH_NATIVE));
        TRY(add_abi(caller, profile->target));
    }
    for (size_t i = 0; i < profile->listed_count; i++)
        TRY(add_abi(caller, &scb_abis[profile->listed[i]]));
    return 0;
}

/* If an index is repeated, each condition makes a rule of its own. */
static int add_rules(const struct caller *caller, const struct entry *entry, int syscall)
{
    uint32_t count = entry->condition_count;
    if (count > ARG_COUNT && caller->runtime->reads_six_conditions)
        count = ARG_COUNT;
    unsigned indexes = 0;
    for (uint32_t i = 0; i < count; i++)
        indexes |= 1U << entry->conditions[i].index;
    const bool repeats = (uint32_t)__builtin_popcount(indexes) < count;
    const uint32_t rules = repeats ? count : 1;
    const uint32_t each = repeats ? 1 : count;
    for (uint32_t rule = 0; rule < rules; rule++) {
        struct scmp_arg_cmp args[ARG_COUNT];
        for (uint32_t i = 0; i < each; i++)
            args[i] = scb_libseccomp_comparison(&entry->conditions[rule + i]);
        TRY(caller->library->rule_add_array(caller->filter, entry->verdict, syscall, each, args));
    }
    return 0;
}

/* A rule with the default's action is skipped, and so is a name that libseccomp lacks. */
static int add_entry(const struct caller *caller, const struct entry *entry)
{
    if (entry->left_out || entry->verdict == caller->profile->default_verdict)
        return 0;
    for (uint32_t i = 0; i < entry->name_count; i++) {
        const char *name = entry->names[i].text;
        const int syscall = name
                                ? caller->library->syscall_resolve_name_arch(SCMP_ARCH_NATIVE, name)
                                : __NR_SCMP_ERROR;
        caller->progress->name = i;
        if (syscall != __NR_SCMP_ERROR)
            TRY(add_rules(caller, entry, syscall));
    }
    return 0;
}

static size_t count_names(const struct profile *profile)
{
    size_t count = 0;
    for (uint32_t i = 0; i < profile->entry_count; i++)
        count += profile->entries[i].left_out ? 0 : profile->entries[i].name_count;
    return count;
}

static int build_and_export(struct caller *caller, int fd)
{
    enum { API_WITH_NOTIFY = 6, BINARY_TREE = 2 };
    const struct libseccomp *library = caller->library;
    const struct profile *profile = caller->profile;
    /* Otherwise it would ask this machine's kernel which actions there are. */
    library->api_set(API_WITH_NOTIFY);
    caller->filter = library->init(profile->default_verdict);
    if (!caller->filter)
        return -EINVAL;
    TRY(add_abis(caller));
    /* runc goes on if this fails. */
    if (caller->runtime->asks_for_tree && count_names(profile) > TREE_THRESHOLD)
        library->attr_set(caller->filter, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE);
    caller->progress->step = STEP_RULE;
    for (uint32_t i = 0; i < profile->entry_count; i++) {
        caller->progress->entry = i;
        TRY(add_entry(caller, &profile->entries[i]));
    }
    caller->progress->step = STEP_EXPORT;
    return library->export_bpf(caller->filter, fd);
}

void make_calls(const struct stock *stock, const struct profile *profile, int fd,
                volatile struct progress *progress)
{
    struct caller caller = {&stock->runtime, stock->library, profile, progress, NULL};
    const int result = build_and_export(&caller, fd);
    if (result < 0)
        progress->error = result;
    else
        progress->step = STEP_DONE;
}
