/* Rules for the calls that runtimes and C libraries make, where the author has not decided them. */
#include "audit/libc_table.h"
#include "author/remedy.h"
#include "author/separate.h"
#include "names/errnos.h"
#include "names/verdict.h"

/* Any rule for it is a decision, but for one that plainly allows it on another architecture. */
static bool is_singled_out(const struct edit *edit, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->entry_count; i++) {
        const struct entry *entry = &profile->entries[i];
        const struct gates *gates = gates_of(entry);
        const bool is_plain = entry->verdict == SECCOMP_RET_ALLOW && !entry->condition_count &&
                              !gates->includes.capabilities && !gates->excludes.capabilities;
        if (rule_has_name(&edit->document->rules.items[i], edit->name) &&
            !(gates->never && is_plain))
            return true;
    }
    return false;
}

/* Whether a container with other capabilities, or on another kernel, is denied more of it. */
static bool is_denied_elsewhere(const struct edit *edit, const struct profile *profile,
                                uint32_t name)
{
    for (uint32_t i = 0; i < profile->entry_count; i++) {
        const struct entry *entry = &profile->entries[i];
        if (entry->left_out && !gates_of(entry)->never && !runs(entry->verdict) &&
            rule_has_name(&edit->document->rules.items[i], name))
            return true;
    }
    return false;
}

/* One rule cannot suit s390, which has clone's flags as its second argument, and another machine.
 */
static bool has_one_position(const struct edit *edit, const struct abi *target, unsigned index)
{
    const struct document *document = edit->document;
    uint32_t abis = edit->fleet;
    for (size_t i = 0; i < document->architectures.count + document->arch_map.count; i++) {
        const size_t listed = document->architectures.count;
        const char *name = i < listed ? document->architectures.items[i]
                                      : document->arch_map.items[i - listed].architecture;
        abis |= scb_abi_find(name) ? 1U << scb_abi_find(name)->id : 0;
    }
    for (; abis; abis &= abis - 1)
        if (scb_argument_position(&scb_abis[__builtin_ctz(abis)], (int)edit->name, index) !=
            scb_argument_position(target, (int)edit->name, index))
            return false;
    return true;
}

/* Nothing, if a condition has no place on the newer call. */
static void add_moved(rule_vector *out, struct rule rule, const struct successor *row,
                      const struct abi *target, struct arena *arena)
{
    const struct rule older = rule;
    rule.count = 0;
    for (uint32_t i = 0; i < older.count; i++) {
        struct condition condition = older.conditions[i];
        const int index = scb_moved_argument(row, condition.index);
        condition.index = (uint8_t)index;
        rule_vector longer = {0};
        if (index >= 0)
            add_restricted(&longer, &rule, condition, arena);
        if (!longer.count)
            return;
        rule = longer.items[0];
    }
    const struct restriction *only = &row->restriction;
    const uint8_t index = (uint8_t)scb_argument_position(target, row->newer, only->index);
    if (only->mask)
        add_restricted(out, &rule, masked(index, only->mask, only->value), arena);
    else
        must(PUSH(arena, out, rule));
}

/* A list from a 32-bit ABI may have only the wider call, which stands for the plain one. */
static uint32_t stand_in(const struct edit *edit, const struct abi *target, uint32_t name)
{
    for (const struct successor *row = scb_successors;
         !is_named(edit->document, name) && row < scb_successors + scb_successor_count; row++)
        if (row->is_wider && row->older == name && slot_of_index(target, row->newer) < 0 &&
            is_named(edit->document, row->newer))
            return row->newer;
    return name;
}

struct inheritance {
    rule_vector rules; /* each has the `entry` of the older call's rule */
    bool is_limited;   /* an older call has conditions */
};

static void inherit_from(struct inheritance *found, const struct edit *edit,
                         const struct meaning *meaning, struct successor row)
{
    const struct profile *profile = &meaning->profile;
    const uint32_t older = stand_in(edit, profile->target, row.older);
    if (older != row.older)
        row.arguments[0] = '\0';
    if (is_denied_elsewhere(edit, profile, older) ||
        (row.restriction.mask && !has_one_position(edit, profile->target, row.restriction.index)))
        return;
    const struct rule_list rules = separate(rules_for(meaning, older, edit->arena),
                                            profile->default_verdict, VERDICTS_APART, edit->arena);
    for (size_t i = 0; i < rules.count; i++) {
        const struct rule *rule = &rules.rules[i];
        found->is_limited |= rule->count > 0;
        if (runs(rule->verdict))
            add_moved(&found->rules, *rule, &row, profile->target, edit->arena);
    }
}

static struct inheritance inherit(const struct edit *edit, const struct meaning *meaning,
                                  enum successor_use least)
{
    struct inheritance found = {0};
    for (const struct successor *row = scb_successors; row < scb_successors + scb_successor_count;
         row++)
        if (row->newer == edit->name && scb_successor_use(row, meaning->profile.target) >= least)
            inherit_from(&found, edit, meaning, *row);
    const uint16_t name = (uint16_t)edit->name;
    inherit_from(&found, edit, meaning, (struct successor){.older = name, .newer = name});
    return found;
}

static bool append_inherited(const struct edit *edit, const struct profile *profile,
                             struct rule_list rules)
{
    bool has_selectors = false;
    for (size_t i = 0; i < rules.count; i++)
        has_selectors |= profile->entries[rules.rules[i].entry].gates != NULL;
    if (!has_selectors)
        rules = without_idle_rules(rules, profile->default_verdict, edit->arena);
    const struct written_rule *written = edit->document->rules.items;
    for (size_t i = 0; i < rules.count; i++) {
        const struct rule *rule = &rules.rules[i];
        append_rule(edit->document, new_rule(edit->name, rule, &written[rule->entry], edit->arena),
                    edit->arena);
    }
    return rules.count > 0;
}

bool allow_successor(const struct edit *edit)
{
    const struct meaning *meaning = meaning_of(edit->document, edit->target, edit->arena);
    if (is_singled_out(edit, &meaning->profile))
        return false;
    struct inheritance found = inherit(edit, meaning, USED_BY_GLIBC);
    if (!found.rules.count)
        found = inherit(edit, meaning, USED_BY_MUSL);
    return append_inherited(edit, &meaning->profile, list_of(found.rules));
}

/* The author's limits on open must not be lost because something needs openat. */
bool allow_need(const struct edit *edit)
{
    const struct meaning *meaning = meaning_of(edit->document, edit->target, edit->arena);
    if (is_singled_out(edit, &meaning->profile))
        return false;
    const struct inheritance found = inherit(edit, meaning, USED_BY_GLIBC);
    if (found.is_limited)
        return append_inherited(edit, &meaning->profile, list_of(found.rules));
    append_verdict(edit->document, edit->name, SECCOMP_RET_ALLOW, edit->arena);
    return true;
}

/* Another errno is still a denial. A rule that kills is the author's to change. */
bool answer_enosys(const struct edit *edit)
{
    const struct profile profile = profile_of(edit->document, edit->target, edit->arena);
    const struct rule enosys = {.verdict = SECCOMP_RET_ERRNO | scb_enosys(profile.target)};
    if (!is_named(edit->document, edit->name)) {
        append_verdict(edit->document, edit->name, enosys.verdict, edit->arena);
        return true;
    }
    bool changed = false;
    for (uint32_t i = profile.entry_count; i--;) {
        const struct entry *entry = &profile.entries[i];
        const struct written_rule *written = &edit->document->rules.items[i];
        if (entry->left_out || !rule_has_name(written, edit->name) || entry->condition_count ||
            action_of(entry->verdict) != SECCOMP_RET_ERRNO || entry->verdict == enosys.verdict)
            continue;
        const struct written_rule rule = new_rule(edit->name, &enosys, written, edit->arena);
        replace_name(edit->document, i, edit->name, &rule, 1, edit->arena);
        changed = true;
    }
    return changed;
}

/* The kernel ignores the version in the upper bits of ipc's first argument, and libseccomp does
 * not. */
bool deny_ipc_versions(const struct edit *edit)
{
    const struct profile profile = profile_of(edit->document, edit->target, edit->arena);
    const struct written_rule *written = edit->document->rules.items;
    if (edit->name != NAME_ipc || denies(profile.default_verdict))
        return false;
    for (uint32_t i = 0; i < profile.entry_count; i++) {
        const struct entry *entry = &profile.entries[i];
        for (size_t j = 0; j < entry->name_count && denies(entry->verdict); j++) {
            const struct multiplexed *call = scb_multiplexed_find(entry->names[j].index);
            if (!call || call->multiplexer != NAME_ipc || entry->condition_count)
                continue;
            const struct condition any_version = masked(0, UINT16_MAX, call->call);
            const struct rule denial = {&any_version, 1, .verdict = entry->verdict};
            append_rule(edit->document, rule_like(NAME_ipc, &denial, &written[i], edit->arena),
                        edit->arena);
        }
    }
    return edit->document->rules.count > profile.entry_count;
}
