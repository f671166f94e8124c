#include "author/adjust.h"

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
    for (const struct entry *entry = profile->entries;
         entry < profile->entries + profile->entry_count; entry++)
        for (const struct name *name = entry->names; name < entry->names + entry->name_count;
             name++) {
            const struct multiplexed *call = scb_multiplexed_find(name->index);
            is_open |= name->index == (int)multiplexer && !denies(entry->verdict);
            has_conditions |= call && call->multiplexer == multiplexer && !wishes[call->name] &&
                              entry->condition_count;
        }
    if (!denies_a_call || !is_open || wishes[multiplexer])
        return;
    remove_name(document, multiplexer, arena);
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

    objections found = vet(setup, &setup->target, document, CHECK, arena);
    if (first_gained(known, found) && guard_if_lost(document, &found, setup, arena))
        remark_on_guard(publisher);
    const struct objection *gained = first_gained(known, found);
    return gained
               ? refuse_result(gained)
               : is_as_wished(before, meaning_of(document, &setup->target, arena), wishes, arena);
}
