#include "profile/builder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/sort.h"
#include "names/errnos.h"
#include "names/syscalls.h"
#include "names/verdict.h"

struct verdict_keys {
    const char *action, *errno_name, *errno_number;
};

static const struct {
    char name[40];
    uint32_t bit;
} flags[] = {
    {"SECCOMP_FILTER_FLAG_TSYNC", SCBPF_FLAG_TSYNC},
    {"SECCOMP_FILTER_FLAG_LOG", SCBPF_FLAG_LOG},
    {"SECCOMP_FILTER_FLAG_SPEC_ALLOW", SCBPF_FLAG_SPEC_ALLOW},
    {"SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV", SCBPF_FLAG_WAIT_KILLABLE_RECV},
};

static const char operators[][20] = {
    [OP_NE] = "SCMP_CMP_NE",
    [OP_LT] = "SCMP_CMP_LT",
    [OP_LE] = "SCMP_CMP_LE",
    [OP_EQ] = "SCMP_CMP_EQ",
    [OP_GE] = "SCMP_CMP_GE",
    [OP_GT] = "SCMP_CMP_GT",
    [OP_MASKED_EQ] = "SCMP_CMP_MASKED_EQ",
};

const char *scb_flag_name(uint32_t bit)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].bit == bit)
            return flags[i].name;
    return NULL;
}

const char *scb_operator_name(enum op op)
{
    return operators[op];
}

int scb_operator_find(const char *name)
{
    for (size_t op = 0; op < COUNT_OF(operators); op++)
        if (strcmp(operators[op], name) == 0)
            return (int)op;
    return -1;
}

struct builder scb_builder(struct profile *profile, const struct abi *target, enum reading reading,
                           struct report *report)
{
    *profile = (struct profile){.target = target,
                                .abis = 1U << target->id,
                                .reading = reading,
                                .loading.flags = SCBPF_FLAG_SPEC_ALLOW};
    return (struct builder){.profile = profile, .report = report};
}

size_t scb_covered_abis(const struct profile *profile, const struct abi *abis[FAMILY_LIMIT])
{
    size_t count = 0;
    abis[count++] = profile->target;
    for (unsigned id = 0; id < ABI_COUNT; id++)
        if (profile->abis >> id & 1 && id != profile->target->id)
            abis[count++] = &scb_abis[id];
    return count;
}

static int read_errno_name(struct builder *builder, const char *name, const struct path *path,
                           uint64_t *number)
{
    if (!name[strspn(name, "0123456789")]) {
        *number = strtoull(name, NULL, 10);
        return 0;
    }
    const int known = scb_errno_number(builder->profile->target, name);
    if (known < 0)
        return FAIL(builder->report, CODE_UNKNOWN_ERRNO, path, "expected an errno's name, not %s",
                    scb_quote(name).chars);
    *number = (uint64_t)known;
    return 0;
}

static int read_verdict(struct builder *builder, const struct action_words *words,
                        const struct verdict_keys *keys, const struct path *object,
                        uint32_t *verdict)
{
    struct report *report = builder->report;
    if (!words->action)
        return FAIL(report, CODE_MISSING_KEY, MEMBER(object, keys->action),
                    "%s is missing: expected an action such as \"SCMP_ACT_ERRNO\"", keys->action);
    if (!scb_action_find(words->action, verdict))
        return FAIL(report, CODE_UNKNOWN_ACTION, MEMBER(object, keys->action),
                    "expected an action such as \"SCMP_ACT_ERRNO\", not %s%s",
                    scb_quote(words->action).chars,
                    scb_suggestion(scb_action_nearest(words->action)).chars);

    const bool named = words->errno_name && *words->errno_name;
    const struct path *path = MEMBER(object, named ? keys->errno_name : keys->errno_number);
    uint64_t number = words->has_number ? words->errno_number : EPERM;
    if (named)
        TRY(read_errno_name(builder, words->errno_name, path, &number));

    if (!returns_errno(*verdict)) {
        if (!named && !words->has_number)
            return 0;
        return scb_report(report, CODE_ERRNO_IGNORED, path,
                          "%s returns no errno: this is ignored, and crun refuses it",
                          words->action);
    }
    const unsigned most = *verdict == SECCOMP_RET_ERRNO ? 4095 : SECCOMP_RET_DATA;
    if (number > most)
        return FAIL(report, CODE_OUT_OF_RANGE, path,
                    "expected %s from 0 to %u with %s, not %" PRIu64, path->key, most,
                    words->action, number);
    *verdict |= (uint32_t)number;
    return 0;
}

int scb_build_default(struct builder *builder, const struct action_words *words)
{
    static const struct verdict_keys keys = {"defaultAction", "defaultErrno", "defaultErrnoRet"};
    struct profile *profile = builder->profile;
    return read_verdict(builder, words, &keys, profile->root, &profile->default_verdict);
}

static int keep_text(struct builder *builder, const char *text, const char **kept)
{
    if (!text || !*text)
        return 0;
    *kept = scb_copy_text(builder->report->arena, text, strlen(text));
    return *kept ? 0 : -ENOMEM;
}

int scb_build_listener(struct builder *builder, const char *path, const char *metadata)
{
    struct loading *loading = &builder->profile->loading;
    TRY(keep_text(builder, path, &loading->listener_path));
    return keep_text(builder, metadata, &loading->listener_metadata);
}

int scb_build_flag(struct builder *builder, const char *name, const struct path *path)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (strcmp(flags[i].name, name) == 0) {
            builder->profile->loading.flags |= flags[i].bit;
            return 0;
        }
    }
    return FAIL(builder->report, CODE_UNKNOWN_FLAG, path,
                "expected a flag such as \"SECCOMP_FILTER_FLAG_LOG\", not %s",
                scb_quote(name).chars);
}

int scb_build_find_abi(struct builder *builder, const char *name, const struct path *path,
                       const struct abi **abi)
{
    const bool native = !scb_compare_nocase(scb_skip_prefix(name, "SCMP_ARCH_"), "native");
    *abi = native ? builder->profile->target : scb_abi_find(name);
    if (!*abi)
        return FAIL(builder->report, CODE_UNKNOWN_ABI, path,
                    "expected an architecture such as \"SCMP_ARCH_X86_64\", not %s",
                    scb_quote(name).chars);
    return 0;
}

void scb_build_cover(struct builder *builder, const struct abi *abi)
{
    struct profile *profile = builder->profile;
    if (abi->family == profile->target->family)
        profile->abis |= 1U << abi->id;
    if (!memchr(profile->listed, (int)abi->id, profile->listed_count))
        profile->listed[profile->listed_count++] = (uint8_t)abi->id;
}

int scb_build_entries(struct builder *builder, size_t count)
{
    struct profile *profile = builder->profile;
    if (count > LIMIT_ENTRIES)
        return FAIL(builder->report, CODE_LIMIT_EXCEEDED, MEMBER(profile->root, "syscalls"),
                    "there are %zu rules; the limit is %d", count, LIMIT_ENTRIES);
    scb_table_preload(profile->target->column);
    profile->entries = NEW(builder->report->arena, struct entry, count);
    profile->entry_count = (uint32_t)count;
    return profile->entries ? 0 : -ENOMEM;
}

int scb_build_begin(struct builder *builder, struct entry *entry, size_t names, size_t conditions,
                    const struct path *path)
{
    struct report *report = builder->report;
    if (names > LIMIT_NAMES - builder->names)
        return FAIL(report, CODE_LIMIT_EXCEEDED, MEMBER(path, "names"),
                    "the rules name more than the limit of %d syscalls", LIMIT_NAMES);
    if (conditions > LIMIT_ENTRY_CONDITIONS)
        return FAIL(report, CODE_LIMIT_EXCEEDED, MEMBER(path, "args"),
                    "there are %zu conditions; the limit is %d", conditions,
                    LIMIT_ENTRY_CONDITIONS);
    builder->names += names;
    entry->names = NEW(report->arena, struct name, names);
    if (conditions)
        entry->conditions = NEW(report->arena, struct condition, conditions);
    return entry->names && (entry->conditions || !conditions) ? 0 : -ENOMEM;
}

int scb_build_name(struct builder *builder, struct entry *entry, const char *name)
{
    struct name *kept = &entry->names[entry->name_count++];
    kept->index = name ? scb_name_index(builder->profile->target, name) : -1;
    if (kept->index >= 0)
        kept->text = scb_table_name((size_t)kept->index);
    else if (name)
        kept->text = scb_copy_text(builder->report->arena, name, strlen(name));
    return kept->text || !name ? 0 : -ENOMEM;
}

static int read_operator(struct builder *builder, const char *name, const struct path *path,
                         uint8_t *op)
{
    if (!name)
        return FAIL(builder->report, CODE_MISSING_KEY, path,
                    "op is missing: expected an operator such as \"SCMP_CMP_EQ\"");
    const int found = scb_operator_find(name);
    *op = (uint8_t)found;
    if (found >= 0)
        return 0;
    return FAIL(builder->report, CODE_UNKNOWN_OPERATOR, path,
                "expected an operator such as \"SCMP_CMP_EQ\", not %s", scb_quote(name).chars);
}

int scb_build_condition(struct builder *builder, struct entry *entry, const struct scbpf_arg *arg,
                        const struct path *path)
{
    if (arg->index >= ARG_COUNT)
        return FAIL(builder->report, CODE_OUT_OF_RANGE, MEMBER(path, "index"),
                    "expected an index from 0 to 5, not %" PRIu32, arg->index);
    struct condition condition = {.index = (uint8_t)arg->index, .value = arg->value};
    TRY(read_operator(builder, arg->op, MEMBER(path, "op"), &condition.op));
    if (condition.op == OP_MASKED_EQ)
        condition.expected = arg->value_two & arg->value;

    for (uint32_t i = 0; i < entry->condition_count; i++)
        entry->any_of |= entry->conditions[i].index == condition.index;
    entry->conditions[entry->condition_count++] = condition;

    if (condition.expected == arg->value_two)
        return 0;
    if (condition.op != OP_MASKED_EQ)
        return scb_report(builder->report, CODE_VALUE_IGNORED, MEMBER(path, "valueTwo"),
                          "%s ignores valueTwo", arg->op);
    return scb_report(builder->report, CODE_VALUE_IGNORED, MEMBER(path, "valueTwo"),
                      "its bits outside the mask are ignored: the test is (arg%d & 0x%" PRIx64
                      ") == 0x%" PRIx64,
                      condition.index, condition.value, condition.expected);
}

static int compare_indexes(const void *a, const void *b)
{
    return ORDER(((const struct condition *)a)->index, ((const struct condition *)b)->index);
}

int scb_build_end(struct builder *builder, struct entry *entry, const struct action_words *words,
                  const struct path *path)
{
    static const struct verdict_keys keys = {"action", "errno", "errnoRet"};
    TRY(read_verdict(builder, words, &keys, path, &entry->verdict));
    if (entry->condition_count > 1 && !entry->any_of)
        SORT(entry->conditions, entry->condition_count, compare_indexes);
    if (!entry->name_count)
        return scb_report(builder->report, CODE_NEVER_MATCHES, path,
                          "this rule names no syscall, so it does nothing");
    if (entry->condition_count)
        builder->conditional_rules +=
            (size_t)entry->name_count * (entry->any_of ? entry->condition_count : 1);
    if (builder->conditional_rules > LIMIT_CONDITIONAL_RULES)
        return FAIL(builder->report, CODE_LIMIT_EXCEEDED, path,
                    "counting one for each name, there are more than the limit of %d rules with "
                    "conditions",
                    LIMIT_CONDITIONAL_RULES);
    return 0;
}
