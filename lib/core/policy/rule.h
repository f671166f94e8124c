/* Rules: a verdict, and conditions on different arguments that must all hold. */
#pragma once

#include "names/syscalls.h"
#include "profile/profile.h"

struct rule {
    const struct condition *conditions; /* sorted by index */
    uint32_t count;
    uint32_t verdict;
    uint32_t syscall; /* in a policy, a slot */
    /* These three are no part of the key. */
    uint32_t entry;   /* where it came from */
    uint32_t place;   /* between two of a kind, the lower wins */
    uint32_t sharers; /* syscalls that have this rule; 0 unless policy/sharing.c has counted */
};

struct rule_list {
    const struct rule *rules;
    size_t count;
};

/* How many rules an entry makes for each of its names, and the one with this index. */
static inline uint32_t alternatives(const struct entry *entry)
{
    return entry->any_of ? entry->condition_count : 1;
}

static inline struct rule rule_of_entry(const struct profile *profile, uint32_t entry,
                                        uint32_t alternative)
{
    const struct entry *source = &profile->entries[entry];
    struct rule rule = {source->conditions, source->condition_count, source->verdict,
                        .entry = entry};
    if (source->any_of) {
        rule.conditions += alternative;
        rule.count = 1;
    }
    return rule;
}

/* One syscall's rules, among some that are sorted by syscall. */
struct rule_list scb_rules_for(const struct rule *rules, size_t count, uint32_t syscall);

/* Rewrites a rule for the multiplexer: the call's number replaces its condition on argument 0. */
int scb_rule_multiplex(struct rule *rule, const struct multiplexed *call, uint32_t default_verdict,
                       const struct abi *abi, struct arena *arena);

/* `width` masks the bits that the ABI compares. */
bool scb_rule_matches(const struct rule *rule, const uint64_t args[ARG_COUNT], uint64_t width);
bool scb_rule_has_only_empty_masks(const struct rule *rule, uint64_t width);
bool scb_rules_overlap(const struct rule *a, const struct rule *b, uint64_t width);

/* Total orders; the second looks at a rule's conditions alone. */
int scb_compare_condition(const struct condition *a, const struct condition *b);
int scb_compare_conditions(const struct rule *a, const struct rule *b);

/* Such as "arg0 == 16 and arg2 != 9". */
struct text scb_conditions_text(const struct rule *rule, const char *joiner);
