/* Rules: a verdict, and conditions on different arguments that must all hold. */
#pragma once

#include "names/syscalls.h"
#include "profile/profile.h"

struct rule {
    const struct condition *conditions; /* sorted by index */
    uint32_t count;
    uint32_t verdict;
    uint32_t entry; /* where it came from, which breaks ties; no part of the key */
    uint32_t slot;
};

/* How many rules an entry makes for each of its names, and the one with this index. */
static inline uint32_t alternatives(const struct entry *entry)
{
    return entry->any_of ? entry->condition_count : 1;
}

struct rule scb_rule_of(const struct profile *profile, uint32_t entry, uint32_t alternative);

/* Rewrites a rule for the multiplexer: the call's number replaces its condition on argument 0. */
int scb_rule_multiplex(struct rule *rule, const struct multiplexed *call, struct arena *arena);

/* `width` masks the bits that the ABI compares. */
bool scb_rule_matches(const struct rule *rule, const uint64_t args[ARG_COUNT], uint64_t width);
bool scb_rules_overlap(const struct rule *a, const struct rule *b, uint64_t width);

/* A total order that looks at conditions alone. */
int scb_compare_conditions(const struct rule *a, const struct rule *b);

/* Such as "arg0 == 16 and arg2 != 9". */
struct text scb_conditions_text(const struct rule *rule, const char *joiner);
