#include "recording/allow_list.h"

#include <inttypes.h>

#include "audit/libc_table.h"
#include "author/draft.h"
#include "comparison/phrase.h"
#include "explain/constants.h"
#include "names/verdict.h"
#include "software/needs.h"

#define DENIED (SECCOMP_RET_ERRNO | EPERM)
#define NOT_IMPLEMENTED (SECCOMP_RET_ERRNO | ENOSYS)

struct allow_list {
    const struct recording *recording;
    uint32_t abis;
    const struct abi *target;
    struct publisher *publisher;
    struct arena *arena;
    VECTOR(struct rule) rules[TABLE_NAME_COUNT]; /* no two of a name overlap */
    bool is_new[TABLE_NAME_COUNT];               /* since the last remark */
};

static bool is_allowed(const struct allow_list *list, int name)
{
    return list->rules[name].count && list->rules[name].items[0].verdict == SECCOMP_RET_ALLOW;
}

static void add_rule(struct allow_list *list, int name, struct rule rule)
{
    if (!any_has(list->abis, name))
        return;
    must(PUSH(list->arena, &list->rules[name], rule));
    list->is_new[name] = true;
}

/* A name that has rules keeps them, so that a limit is never lifted. */
static void give(struct allow_list *list, int name, uint32_t verdict)
{
    if (!list->rules[name].count)
        add_rule(list, name, (struct rule){.verdict = verdict});
}

static void allow(struct allow_list *list, int name)
{
    give(list, name, SECCOMP_RET_ALLOW);
}

/* Allows the calls with `(argument & mask) == value`. */
static void allow_if(struct allow_list *list, int name, unsigned index, uint64_t mask,
                     uint64_t value)
{
    struct condition *condition = TAKE(list->arena, struct condition, 1);
    *condition = mask == UINT64_MAX
                     ? (struct condition){.value = value, .op = OP_EQ}
                     : (struct condition){.value = mask, .expected = value, .op = OP_MASKED_EQ};
    condition->index = (uint8_t)index;
    const struct rule rule = {condition, 1, .verdict = SECCOMP_RET_ALLOW};
    for (size_t i = 0; i < list->rules[name].count; i++)
        if (scb_rules_overlap(&list->rules[name].items[i], &rule, UINT64_MAX))
            return;
    add_rule(list, name, rule);
}

/* Lists the names that have gained a rule since the last time. */
static void summarize(struct allow_list *list, const char *what)
{
    SCOPED_WORDS names = {0};
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (list->is_new[name])
            add_word(&names, scb_table_name(name));
    memset(list->is_new, 0, sizeof list->is_new);
    remark(list->publisher, &names, "%s", what);
}

static void limit_families(struct allow_list *list)
{
    SCOPED char *names = NULL;
    for (unsigned family = 0; family < 64; family++) {
        if (!(list->recording->families >> family & 1))
            continue;
        allow_if(list, NAME_socket, 0, UINT64_MAX, family);
        struct text name = scb_constant_text((struct argument){list->target, "socket", 0}, family);
        if (!name.length)
            scb_append(&name, "%u", family);
        extend(&names, "%s%s", names ? ", " : "", name.chars);
    }
    remark(list->publisher, NULL, "socket is limited to %s", names ? names : "no family");
}

static void limit_namespaces(struct allow_list *list, int name, uint32_t all, uint32_t seen)
{
    const unsigned index = name == NAME_clone ? clone_flags_index(list->target) : 0;
    if (seen == all)
        return;
    allow_if(list, name, index, all & ~seen, 0);
    const struct argument flags = {list->target, scb_table_name((uint32_t)name), index};
    remark(list->publisher, NULL, "%s may make no namespace%s%s", flags.syscall,
           seen ? " but " : "", seen ? scb_constant_text(flags, seen).chars : "");
}

static void add_limits(struct allow_list *list)
{
    const struct recording *seen = list->recording;
    if (seen->hides_family)
        remark(list->publisher, NULL, "socket is not limited: a call did not show its family");
    else if (seen->seen[NAME_socket])
        limit_families(list);
    if (seen->hides_clone_flags)
        remark(list->publisher, NULL,
               "a clone did not show its flags, and is taken to have made no namespace");
    if (seen->seen[NAME_clone])
        limit_namespaces(list, NAME_clone, CLONE_NAMESPACES, seen->clone_namespaces);
    if (seen->hides_unshare_flags)
        remark(list->publisher, NULL, "unshare is not limited: a call did not show its flags");
    else if (seen->seen[NAME_unshare])
        limit_namespaces(list, NAME_unshare, ALL_NAMESPACES, seen->unshare_namespaces);
}

static void summarize_seen(struct allow_list *list)
{
    const struct recording *recording = list->recording;
    SCOPED char *what = text_of("seen in %" PRIu64 " %s on", recording->calls,
                                plural(recording->calls, "call", "calls"));
    for (uint32_t abis = recording->abis; abis; abis &= abis - 1)
        extend(&what, "%s %s", abis == recording->abis ? "" : ",", first_abi(abis)->public.name);
    memcpy(list->is_new, recording->seen, sizeof list->is_new);
    summarize(list, what);
    if (recording->nameless)
        remark(list->publisher, NULL,
               "%" PRIu64 " of those calls had a number without a name, which no profile can allow",
               recording->nameless);
}

static void add_seen(struct allow_list *list)
{
    const struct recording *recording = list->recording;
    summarize_seen(list);
    add_limits(list);
    for (int name = 0; name < TABLE_NAME_COUNT; name++) {
        const bool is_limited = name == NAME_socket && !recording->hides_family;
        if (recording->seen[name] && name != NAME_clone3 && !is_limited)
            allow(list, name);
    }
    memset(list->is_new, 0, sizeof list->is_new);
}

static void add_assumed(struct allow_list *list)
{
    for (int name = 0; name < TABLE_NAME_COUNT; name++)
        if (list->recording->assumed[name])
            allow(list, name);
    summarize(list, "added, as they cannot be watched in a container");
}

static void add_runtime_needs(struct allow_list *list)
{
    allow(list, NAME_execve);
    for (uint32_t abis = list->abis; abis; abis &= abis - 1) {
        const struct runtime_needs needs = scb_allow_list_needs(first_abi(abis), DENIED);
        for (size_t i = 0; i < needs.count; i++)
            allow(list, (int)needs.items[i].name);
    }
    summarize(list, "added, as crun or runc makes them under the filter");
}

static void add_rare_calls(struct allow_list *list)
{
    allow(list, NAME_exit_group);
    for (const struct rare_call *call = scb_rare_calls; call < scb_rare_calls + scb_rare_call_count;
         call++)
        for (size_t i = 0; i < call->trigger_count; i++)
            if (call->is_vital || is_allowed(list, call->triggers[i]))
                allow(list, call->name);
    summarize(list, "added, as a run rarely shows them");
}

static void add_successor(struct allow_list *list, const struct successor *row,
                          const struct abi *abi)
{
    const struct restriction *only = &row->restriction;
    if (row->fallback == TRIED_FIRST && !row->is_wider)
        give(list, row->newer, NOT_IMPLEMENTED);
    else if (only->mask)
        allow_if(list, row->newer, scb_argument_position(abi, row->newer, only->index), only->mask,
                 only->value);
    else
        allow(list, row->newer);
}

/* A recording from arm64 has only the general calls, where x86_64 would make the old ones. */
static void add_predecessors(struct allow_list *list, const struct abi *abi)
{
    const struct recording *recording = list->recording;
    for (const struct successor *row = scb_successors; row < scb_successors + scb_successor_count;
         row++)
        if ((recording->seen[row->newer] || recording->assumed[row->newer]) &&
            slot_of_index(abi, row->older) >= 0 &&
            (row->is_wider || !any_has(recording->abis, row->older)))
            allow(list, row->older);
}

/* Another machine has its own C library, of any release. */
static void add_for_abi(struct allow_list *list, const struct abi *abi)
{
    for (size_t i = 0; i < scb_startup_call_count; i++)
        if (starts_with(&scb_startup_calls[i], abi))
            allow(list, scb_startup_calls[i].name);
    add_predecessors(list, abi);
    for (const struct successor *row = scb_successors; row < scb_successors + scb_successor_count;
         row++) {
        const bool is_used = scb_successor_use(row, abi) != NOT_USED;
        if (is_used && is_allowed(list, row->older) && row->newer != NAME_clone3)
            add_successor(list, row, abi);
    }
    if (is_allowed(list, NAME_socket) && slot_of_index(abi, NAME_socketcall) >= 0)
        allow(list, NAME_socketcall);
    summarize(list,
              TAKE_TEXT(list->arena, "added, as a C library for %s uses them", abi->public.name));
}

/* Their arguments are in memory, where a filter cannot see them. */
static void close_ways_around_limits(struct allow_list *list)
{
    give(list, NAME_clone3, NOT_IMPLEMENTED);
    const bool limits_socket =
        is_allowed(list, NAME_socket) && list->rules[NAME_socket].items->count;
    if (limits_socket)
        give(list, NAME_socketcall, NOT_IMPLEMENTED);
    summarize(list, "given ENOSYS, so that the limits hold");
    if (limits_socket && is_allowed(list, NAME_socketcall))
        remark(list->publisher, NULL, "socketcall is allowed, and makes sockets of any family");
}

void list_abis(struct document *document, uint32_t abis, struct arena *arena)
{
    struct strings *names = &document->architectures;
    *names = (struct strings){.items = TAKE(arena, const char *, ABI_COUNT)};
    scb_drop_key(&document->object, KEY_ARCH_MAP);
    document->object.given |= KEY_BIT(KEY_ARCHITECTURES);
    for (; abis; abis &= abis - 1)
        names->items[names->count++] =
            TAKE_TEXT(arena, "%s", scb_abi_constant(first_abi(abis)).chars);
}

struct document make_allow_list(const struct recording *recording, uint32_t abis, uint32_t ported,
                                struct publisher *publisher, struct arena *arena)
{
    struct allow_list list = {.recording = recording,
                              .abis = abis,
                              .target = abi_of(publisher->setup->abi),
                              .publisher = publisher,
                              .arena = arena};
    add_seen(&list);
    add_assumed(&list);
    add_runtime_needs(&list);
    add_rare_calls(&list);
    for (; ported; ported &= ported - 1)
        add_for_abi(&list, first_abi(ported));
    close_ways_around_limits(&list);

    struct rule_list by_name[TABLE_NAME_COUNT];
    for (size_t name = 0; name < TABLE_NAME_COUNT; name++)
        by_name[name] = (struct rule_list){list.rules[name].items, list.rules[name].count};
    const struct profile frame = {.target = list.target,
                                  .abis = 1U << list.target->id,
                                  .default_verdict = DENIED,
                                  .loading.flags = SCBPF_FLAG_SPEC_ALLOW};
    struct document document = sorted_document(&frame, by_name, arena);
    list_abis(&document, abis, arena);
    return document;
}
