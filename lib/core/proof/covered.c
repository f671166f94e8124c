#include "proof/covered.h"

#include "policy/narrow.h"
#include "proof/conditions.h"

enum {
    SHORT_LIST = 8,             /* its diagrams stay small as it is */
    MOST_COMPARISONS = 2000000, /* of two rules, for one ABI */
    FAILED_PROOF = 1000,        /* counts as this many */
};

struct search {
    struct arena *arena;
    struct bdds bdds; /* zero until a rule seems covered */
    const struct abi_policy *part;
    bool judges_twice;
    bool *dropped; /* by rule of the part */
    size_t drops, comparisons;
};

/* One or two rules that between them take every call that meets `conditions`. */
struct cover {
    const struct rule *rules[2];
    struct rule conditions;
};

/* Whether a call that matches both rules gets the same verdict without the one at `index`. */
static bool stands_in(const struct search *search, const struct rule *other, size_t index)
{
    const struct rule *rules = search->part->rules.items;
    const struct rule *rule = &rules[index];
    for (const struct rule *between = rule; between <= other; between++)
        if (between->verdict != rule->verdict)
            return false;
    return other != rule && other->syscall == rule->syscall && !search->dropped[other - rules];
}

static bdd calls_of(struct search *search, struct rule rule, bool as_read)
{
    const struct abi_policy *part = search->part;
    const struct callee callee = {part->abi, part->table.rows[rule.syscall].name};
    struct condition narrowed[ARG_COUNT];
    for (uint32_t i = 0; as_read && i < rule.count; i++)
        narrowed[i] = scb_condition_narrow(rule.conditions[i], callee);
    if (as_read)
        rule.conditions = narrowed;
    return scb_rule_calls(&search->bdds, &rule, part->abi);
}

static bool is_covered(struct search *search, const struct cover *cover, size_t index, bool as_read)
{
    struct bdds *bdds = &search->bdds;
    bdd left = calls_of(search, search->part->rules.items[index], as_read);
    for (size_t i = 0; i < COUNT_OF(cover->rules) && cover->rules[i]; i++)
        if (stands_in(search, cover->rules[i], index))
            left =
                scb_bdd_choose(bdds, calls_of(search, *cover->rules[i], as_read), BDD_NONE, left);
    scb_bdds_collect(bdds, BDD_OPEN + 1, BDD_NONE);
    return left == BDD_NONE;
}

/* This is the proof. The search below only picks the rules to ask about. */
static int drop_if_covered(struct search *search, const struct cover *cover, size_t index)
{
    if (!search->bdds.arena)
        TRY(scb_bdds_init(&search->bdds, SIZE_MAX, search->arena));
    if (is_covered(search, cover, index, false) &&
        (!search->judges_twice || is_covered(search, cover, index, true))) {
        search->dropped[index] = true;
        search->drops++;
    } else {
        search->comparisons += FAILED_PROOF;
    }
    return search->bdds.error;
}

static bool is_bound(const struct condition *condition)
{
    return condition->op != OP_EQ && condition->op != OP_MASKED_EQ;
}

/* Not for masks. */
static struct condition opposite(struct condition condition)
{
    static const uint8_t opposites[] = {[OP_NE] = OP_EQ, [OP_LT] = OP_GE, [OP_LE] = OP_GT,
                                        [OP_EQ] = OP_NE, [OP_GE] = OP_LT, [OP_GT] = OP_LE};
    condition.op = opposites[condition.op];
    return condition;
}

static bool implies(const struct condition *a, const struct condition *b, const struct abi *abi)
{
    if (a->index != b->index || !is_bound(b))
        return same_condition(a, b);
    const struct condition outside = opposite(*b);
    return !scb_rules_overlap(&(struct rule){.conditions = a, .count = 1},
                              &(struct rule){.conditions = &outside, .count = 1}, abi_width(abi));
}

static bool lies_within(struct search *search, const struct rule *rule, const struct rule *broad)
{
    search->comparisons++;
    uint32_t met = 0;
    for (uint32_t i = 0; i < rule->count && met < broad->count; i++)
        met += implies(&rule->conditions[i], &broad->conditions[met], search->part->abi);
    return met == broad->count;
}

/* A rule may have a partner among those from `first` to `end` that takes the calls which fail only
 * its last condition, as "not 1" has in "not 2". Then that condition does not count. */
static struct cover cover_of(struct search *search, const struct rule *rule, size_t first,
                             size_t end)
{
    struct cover cover = {{rule}, *rule};
    const uint32_t last = rule->count - 1;
    if (!is_bound(&rule->conditions[last]))
        return cover;
    struct condition conditions[ARG_COUNT];
    for (uint32_t i = 0; i <= last; i++)
        conditions[i] = i < last ? rule->conditions[i] : opposite(rule->conditions[i]);
    const struct rule missed = {.conditions = conditions, .count = rule->count};
    for (size_t i = first; i < end && !cover.rules[1]; i++) {
        const struct rule *partner = &search->part->rules.items[i];
        if (!search->dropped[i] && partner != rule && lies_within(search, &missed, partner))
            cover.rules[1] = partner;
    }
    cover.conditions.count -= cover.rules[1] != NULL;
    return cover;
}

/* A rule without bounds covers only rules that have more conditions. */
static uint32_t fewest_conditions_within(const struct rule *rule)
{
    for (uint32_t i = 0; i < rule->count; i++)
        if (is_bound(&rule->conditions[i]))
            return rule->count;
    return rule->count + 1;
}

/* The rules from `first` to `peers_end` have one verdict, so their order does not count. Each can
 * cover the others, and the syscall's later rules. */
static int drop_behind(struct search *search, size_t first, size_t peers_end, size_t end)
{
    const struct rule *rules = search->part->rules.items;
    uint32_t most_conditions = 0;
    for (size_t i = first; i < end; i++)
        most_conditions = rules[i].count > most_conditions ? rules[i].count : most_conditions;
    for (size_t peer = first; peer < peers_end && search->comparisons < MOST_COMPARISONS; peer++) {
        if (search->dropped[peer] || fewest_conditions_within(&rules[peer]) > most_conditions)
            continue;
        const struct cover cover = cover_of(search, &rules[peer], first, peers_end);
        const uint32_t fewest = cover.rules[1] ? 0 : fewest_conditions_within(&rules[peer]);
        for (size_t i = first; i < end; i++) {
            const bool is_cover = &rules[i] == cover.rules[0] || &rules[i] == cover.rules[1];
            if (rules[i].count >= fewest && !is_cover && !search->dropped[i] &&
                lies_within(search, &rules[i], &cover.conditions))
                TRY(drop_if_covered(search, &cover, i));
        }
    }
    return 0;
}

static int search_part(struct search *search)
{
    const struct rule *rules = search->part->rules.items;
    const size_t count = search->part->rules.count;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && rules[end].syscall == rules[start].syscall)
            end++;
        if (end - start <= SHORT_LIST)
            continue;
        if (!search->dropped)
            search->dropped = NEW(search->arena, bool, count);
        if (!search->dropped)
            return -ENOMEM;
        for (size_t first = start, peers_end = start; first < end; first = peers_end) {
            while (peers_end < end && rules[peers_end].verdict == rules[first].verdict)
                peers_end++;
            TRY(drop_behind(search, first, peers_end, end));
        }
    }
    return 0;
}

static int keep_the_rest(const struct search *search, struct abi_policy *part, struct arena *arena)
{
    const size_t count = part->rules.count - search->drops;
    struct rule *kept = NEW(arena, struct rule, count);
    if (!kept)
        return -ENOMEM;
    for (size_t from = 0, to = 0; to < count; from++)
        if (!search->dropped[from])
            kept[to++] = part->rules.items[from];
    part->rules.items = kept;
    part->rules.count = part->rules.capacity = count;
    return 0;
}

int scb_drop_covered_rules(const struct policy **policy, struct arena *arena)
{
    struct policy *copy = NULL;
    for (size_t i = 0; i < (*policy)->abi_count; i++) {
        SCOPED_ARENA scratch = {0};
        struct search search = {.arena = &scratch,
                                .part = &(*policy)->abis[i],
                                .judges_twice = (*policy)->reading == READING_BOTH};
        TRY(search_part(&search));
        if (!search.drops)
            continue;
        if (!copy)
            copy = scb_copy(arena, *policy, sizeof *copy);
        if (!copy)
            return -ENOMEM;
        TRY(keep_the_rest(&search, &copy->abis[i], arena));
        *policy = copy;
    }
    return 0;
}
