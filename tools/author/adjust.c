#include "author/adjust.h"

#include "author/conditions.h"
#include "author/meaning.h"
#include "author/vet.h"
#include "comparison/phrase.h"
#include "names/errnos.h"
#include "names/verdict.h"

/* Where an ABI has two names for one number, a rule for either decides both. */
static void add_aliases(const struct document *document, enum wish wishes[TABLE_NAME_COUNT])
{
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++) {
        const struct syscall_table table = table_of(abi);
        for (const struct table_row *row = table.rows; row < table.rows + table.count; row++) {
            const uint16_t other = wishes[row->name] ? row->other_name : row->name;
            const enum wish wish = wishes[row->name] ? wishes[row->name] : wishes[row->other_name];
            if (wish && !wishes[other] && is_named(document, other))
                wishes[other] = wish;
        }
    }
}

/* A rule that lets the multiplexer run would make a denied call for whoever asks. Without one it
 * follows the rules of its calls, unless they have conditions, which it cannot check. */
static void close_multiplexer(struct document *document, const struct profile *profile,
                              uint32_t multiplexer, const enum wish *wishes,
                              struct publisher *publisher, struct arena *arena)
{
    bool denies_a_call = false;
    bool is_open = false;
    bool has_conditions = false;
    for (size_t i = 0; i < MULTIPLEXED_COUNT; i++)
        denies_a_call |= scb_multiplexed[i].multiplexer == multiplexer &&
                         wishes[scb_multiplexed[i].name] == WISH_DENY;
    for (size_t i = 0; i < profile->entry_count; i++) {
        const struct entry *entry = &profile->entries[i];
        for (size_t j = 0; j < entry->name_count; j++) {
            const struct name *name = &entry->names[j];
            const struct multiplexed *call = scb_multiplexed_find(name->index);
            is_open |= name->index == (int)multiplexer && !denies(entry->verdict);
            has_conditions |= call && call->multiplexer == multiplexer && !wishes[call->name] &&
                              entry->condition_count;
        }
    }
    if (!denies_a_call || !is_open || wishes[multiplexer])
        return;
    /* Its own denials stay, unless one for every call replaces them. */
    const struct profile now = profile_of(document, &publisher->setup->target, arena);
    for (uint32_t i = now.entry_count; i--;)
        if (rule_has_name(&document->rules.items[i], multiplexer) &&
            (has_conditions || !denies(now.entries[i].verdict)))
            replace_name(document, i, multiplexer, NULL, 0, arena);
    if (has_conditions)
        append_verdict(document, multiplexer, denial_unlike(profile), arena);
    const char *name = scb_table_name(multiplexer);
    remark(publisher, &(struct words){&name, 1},
           has_conditions ? "also denied, as some ABIs would make a denied call through it; "
                            "--allow keeps it"
                          : "now allowed only for the calls that are allowed themselves");
}

static uint32_t denial_of(const struct profile *profile, uint32_t name)
{
    /* A C library goes on to clone after this errno alone. */
    if (name == NAME_clone3)
        return SECCOMP_RET_ERRNO | scb_enosys(profile->target);
    if (is_multiplexer(name))
        return denial_unlike(profile);
    return denies(profile->default_verdict) ? profile->default_verdict : SECCOMP_RET_ERRNO | EPERM;
}

/* The kernel ignores the version in the upper bits of ipc's first argument, and libseccomp does
 * not. So where the default lets calls run, a denied one needs a rule for ipc too. An earlier such
 * rule gives way to either wish. */
static void settle_ipc_call(struct document *document, const struct multiplexed *call,
                            enum wish wish, const struct scbpf_target *target, struct arena *arena)
{
    const struct profile profile = profile_of(document, target, arena);
    const struct condition any_version = masked(0, UINT16_MAX, call->call);
    const struct rule denial = {&any_version, 1, .verdict = denial_of(&profile, call->name)};
    if (denies(profile.default_verdict))
        return;
    bool is_decided = false;
    for (uint32_t i = profile.entry_count; i--;) {
        if (!rule_has_name(&document->rules.items[i], NAME_ipc))
            continue;
        const struct rule rule = rule_of_entry(&profile, i, 0);
        is_decided |= !rule.count && !profile.entries[i].gates;
        if (!profile.entries[i].any_of && scb_compare_conditions(&rule, &denial) == 0)
            replace_name(document, i, NAME_ipc, NULL, 0, arena);
    }
    if (wish == WISH_DENY && !is_decided)
        append_rule(document, new_rule(NAME_ipc, &denial, NULL, arena), arena);
}

/* Each wish has come true, and no other syscall has changed. */
static bool is_as_wished(const struct meaning *before, const struct meaning *after,
                         const enum wish *wishes, struct arena *arena)
{
    const struct goal goal = {&before, 1, UNION};
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++) {
        const struct abi *abi = abi_with(&after->profile, name);
        const struct rule_list rules = rules_for(after, name, arena);
        const uint32_t verdict =
            rules.count ? rules.rules[0].verdict : after->profile.default_verdict;
        const bool is_plain = !rules.count || !rules.rules[0].count;
        bool holds = true;
        if (wishes[name])
            holds = is_plain &&
                    (wishes[name] == WISH_DENY ? denies(verdict) : verdict == SECCOMP_RET_ALLOW);
        else if (abi && !is_multiplexer(name) && before->books->pages[name].named)
            holds = departures(after, goal, abi, name) == 0 ||
                    departures(before, goal, abi, name) == TOO_COMPLEX;
        if (!holds)
            return !complain("the result would not decide %s as it should", scb_table_name(name));
    }
    return true;
}

bool adjust(struct document *document, enum wish wishes[TABLE_NAME_COUNT],
            struct publisher *publisher, struct arena *arena)
{
    const struct setup *setup = publisher->setup;
    const struct meaning *before = meaning_of(document, &setup->target, arena);
    const objections known = vet(setup, &setup->target, document, CHECK, arena);

    add_aliases(document, wishes);
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (wishes[name])
            remove_name(document, name, arena);
    close_multiplexer(document, &before->profile, NAME_socketcall, wishes, publisher, arena);
    close_multiplexer(document, &before->profile, NAME_ipc, wishes, publisher, arena);
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (wishes[name] == WISH_ALLOW)
            append_verdict(document, name, SECCOMP_RET_ALLOW, arena);
    /* Even where the default denies: the rule shows that it is meant, to people and to fix. */
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (wishes[name] == WISH_DENY)
            append_verdict(document, name, denial_of(&before->profile, name), arena);
    for (const struct multiplexed *call = scb_multiplexed;
         call < scb_multiplexed + MULTIPLEXED_COUNT; call++)
        if (call->multiplexer == NAME_ipc && wishes[call->name])
            settle_ipc_call(document, call, wishes[call->name], &setup->target, arena);

    objections found = vet(setup, &setup->target, document, CHECK, arena);
    if (first_gained(known, found) && guard_if_lost(document, &found, setup, arena))
        remark_on_guard(publisher);
    const struct objection *gained = first_gained(known, found);
    return gained
               ? refuse_result(gained)
               : is_as_wished(before, meaning_of(document, &setup->target, arena), wishes, arena);
}
