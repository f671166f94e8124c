/*
 * Rewrites a syscall's conditions where they stand. Rules with the same selectors apply together on
 * every target, so each such group is rewritten by itself, beside the rules that always apply, and
 * the template holds.
 */
#include "author/bits.h"
#include "author/remedy.h"
#include "author/separate.h"
#include "comparison/phrase.h"
#include "names/verdict.h"

/* Each new rule has the `entry` of the one that it comes from. */
typedef struct rule_list transform(const struct edit *edit, const struct profile *profile,
                                   struct rule_list rules);

static bool is_same_list(const struct strings *a, const struct strings *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (!is_same_text(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

static bool is_same_selector(const struct selector *a, const struct selector *b)
{
    return is_same_list(&a->arches, &b->arches) && is_same_list(&a->caps, &b->caps) &&
           is_same_text(a->min_kernel, b->min_kernel);
}

static bool is_unchanged(const struct profile *profile, uint32_t entry, struct rule_list rules)
{
    uint32_t count = 0;
    bool same = true;
    for (size_t i = 0; i < rules.count; i++) {
        const struct rule *rule = &rules.rules[i];
        if (rule->entry != entry)
            continue;
        const struct rule written = rule_of_entry(profile, entry, 0);
        same &= scb_compare_conditions(rule, &written) == 0;
        count++;
    }
    return same && count == 1 && !profile->entries[entry].any_of;
}

/* What becomes of each entry's name. */
struct outcome {
    bool is_planned, changes;
    VECTOR(struct written_rule) rules;
};

static void plan_group(const struct edit *edit, const struct profile *profile, uint32_t first,
                       transform *change, struct outcome *outcomes)
{
    const struct written_rule *written = edit->document->rules.items;
    bool *belongs = TAKE(edit->arena, bool, profile->entry_count);
    bool is_alone = true;
    struct profile group = *profile;
    group.entries =
        need(scb_copy(edit->arena, profile->entries, profile->entry_count * sizeof *group.entries));
    for (uint32_t i = 0; i < group.entry_count; i++) {
        const bool counts = rule_has_name(&written[i], edit->name) &&
                            group.entries[i].verdict != group.default_verdict;
        belongs[i] = counts && is_same_selector(&written[i].includes, &written[first].includes) &&
                     is_same_selector(&written[i].excludes, &written[first].excludes);
        group.entries[i].left_out = belongs[i] || !group.entries[i].gates ? NULL : "another group";
        outcomes[i].is_planned |= belongs[i];
        is_alone &= belongs[i] || !counts;
    }
    struct rule_list rules =
        rules_for(meaning_of_profile(&group, edit->arena), edit->name, edit->arena);
    const bool had_conditions = rules.count && rules.rules[0].count;
    if (had_conditions)
        rules = change(edit, &group, rules);
    /* A new rule without conditions would also beat those of the other groups. */
    if (had_conditions && !is_alone && rules.count && !rules.rules[0].count)
        return;
    for (uint32_t i = 0; i < group.entry_count; i++)
        outcomes[i].changes |= belongs[i] && !is_unchanged(&group, i, rules);
    for (size_t i = 0; i < rules.count; i++) {
        const struct rule *rule = &rules.rules[i];
        if (belongs[rule->entry])
            must(PUSH(edit->arena, &outcomes[rule->entry].rules,
                      rule_like(edit->name, rule, &written[rule->entry], edit->arena)));
    }
}

static bool rewrite(const struct edit *edit, transform *change)
{
    const struct profile profile = profile_of(edit->document, edit->target, edit->arena);
    struct outcome *outcomes = TAKE(edit->arena, struct outcome, profile.entry_count);
    for (uint32_t i = 0; i < profile.entry_count; i++)
        if (!outcomes[i].is_planned && !gates_of(&profile.entries[i])->never &&
            profile.entries[i].verdict != profile.default_verdict &&
            rule_has_name(&edit->document->rules.items[i], edit->name))
            plan_group(edit, &profile, i, change, outcomes);
    bool changed = false;
    for (uint32_t i = profile.entry_count; i--;) {
        if (outcomes[i].changes)
            replace_name(edit->document, i, edit->name, outcomes[i].rules.items,
                         outcomes[i].rules.count, edit->arena);
        changed |= outcomes[i].changes;
    }
    return changed;
}

/* libseccomp confuses the upper halves of several bounds on one argument, and not those of masks.
 */
static struct rule_list without_upper_bounds(struct rule_list list, struct arena *arena)
{
    rule_vector rules = {0};
    for (size_t j = 0; j < list.count; j++) {
        const struct rule *rule = &list.rules[j];
        const struct condition *last = rule->count ? &rule->conditions[rule->count - 1] : NULL;
        condition_vector masks = {0};
        if (last && (last->op == OP_LE || (last->op == OP_LT && last->value)))
            add_masked_range(&masks, last->index, UINT64_MAX, 0, last->value - (last->op == OP_LT),
                             arena);
        for (size_t i = 0; i < masks.count; i++)
            add_restricted(&rules, rule, masks.items[i], arena);
        if (!masks.count)
            must(PUSH(arena, &rules, *rule));
    }
    return list_of(rules);
}

static struct rule_list separated(const struct edit *edit, const struct profile *profile,
                                  struct rule_list rules)
{
    rules = separate(rules, profile->default_verdict, edit->attempt ? ALL_APART : VERDICTS_APART,
                     edit->arena);
    return edit->attempt == 2 ? without_upper_bounds(rules, edit->arena) : rules;
}

static struct rule_list tightened(const struct edit *edit, const struct profile *profile,
                                  struct rule_list rules)
{
    const struct abi *abi = abi_with(profile, edit->name);
    const struct callee callee = {abi ? abi : profile->target, edit->name};
    const uint32_t fallback = profile->default_verdict;
    rules = without_idle_rules(rules, fallback, edit->arena);
    rule_vector tight = {0};
    for (size_t i = 0; i < rules.count; i++) {
        const struct rule *rule = &rules.rules[i];
        add_tightened(&tight, rule, callee, leniency(rule->verdict) <= leniency(fallback),
                      edit->arena);
    }
    /* Denials that differed only in ignored bits are now alike. */
    return edit->attempt ? separate(list_of(tight), fallback, VERDICTS_APART, edit->arena)
                         : without_idle_rules(list_of(tight), fallback, edit->arena);
}

bool separate_rules(const struct edit *edit)
{
    return rewrite(edit, separated);
}

bool tighten_rules(const struct edit *edit)
{
    return rewrite(edit, tightened);
}
