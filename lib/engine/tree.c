#include "engine/tree.h"

#include <errno.h>

#include "engine/offer.h"

/* Far above any budget, and far from overflowing when it is summed or weighted. */
#define MANY_VISITS (UINT64_C(1) << 40)

/* Passing a test without looking at it is cheaper. */
enum { REWINDS_PER_VISIT = 3 };

static bool is_negated(unsigned op)
{
    return op == OP_NE || op == OP_LT || op == OP_LE;
}

/* The test that libseccomp makes of a word; for a negated operator, false means a match. */
static struct tree_test word_test(const struct condition *condition, bool upper)
{
    static const uint8_t ops[] = {
        [OP_NE] = OP_EQ,
        [OP_LT] = OP_GE,
        [OP_LE] = OP_GT,
        [OP_EQ] = OP_EQ,
        [OP_GE] = OP_GE,
        [OP_GT] = OP_GT,
        [OP_MASKED_EQ] = OP_MASKED_EQ,
    };
    const bool masked = condition->op == OP_MASKED_EQ;
    const unsigned shift = upper ? 32 : 0;
    const uint32_t mask = masked ? (uint32_t)(condition->value >> shift) : UINT32_MAX;
    const uint32_t value = (uint32_t)((masked ? condition->expected : condition->value) >> shift);
    return (struct tree_test){.value = value & mask,
                              .mask = mask,
                              .word = (uint8_t)(2 * condition->index + upper),
                              .op = ops[condition->op],
                              .source = (uint8_t)condition->op};
}

/* Puts a condition in front of `rest`. A 64-bit bound or NE leads there on two paths. */
static int prepend(struct tree_branch *rest, const struct condition *condition, bool wide,
                   struct arena *arena)
{
    const uint64_t width = wide ? UINT64_MAX : UINT32_MAX;
    if (condition->op == OP_MASKED_EQ && !(condition->value & width))
        return 0;
    struct tree_test *tests = NEW(arena, struct tree_test, 3);
    if (!tests)
        return -ENOMEM;
    struct tree_test *lower = &tests[0];
    struct tree_test *equal = &tests[1];
    struct tree_test *above = &tests[2];
    const bool negated = is_negated(condition->op);
    *lower = word_test(condition, false);
    lower->on[!negated] = *rest;
    struct tree_test *first = lower;
    if (wide) {
        *equal = word_test(condition, true);
        equal->on[true].tests = lower;
        if (negated)
            equal->on[false] = *rest;
        first = equal;
    }
    if (wide && (lower->op == OP_GE || lower->op == OP_GT)) {
        equal->op = OP_EQ;
        *above = word_test(condition, true);
        above->op = OP_GT;
        above->on[false].tests = equal;
        if (!negated)
            above->on[true] = *rest;
        first = above;
    }
    *rest = (struct tree_branch){.tests = first};
    return 0;
}

static bool is_same(const struct tree_test *a, const struct tree_test *b)
{
    return a->word == b->word && a->op == b->op && a->value == b->value && a->mask == b->mask;
}

static bool is_upper_bound(const struct tree_test *test)
{
    return test->source == OP_LT || test->source == OP_LE;
}

/* Alternatives go from high ranks to low: by word, then equalities, upper bounds, lower bounds. */
static unsigned rank(const struct tree_test *test)
{
    if (test->source == OP_GE || test->source == OP_GT)
        return 3U * test->word;
    return 3U * test->word + (is_upper_bound(test) ? 1 : 2);
}

static bool goes_after(const struct tree_test *a, const struct tree_test *b)
{
    if (rank(a) != rank(b))
        return rank(a) < rank(b);
    return is_upper_bound(a) ? a->value > b->value : a->value < b->value;
}

static bool is_last(const struct tree_test *test)
{
    return !test->on[false].tests && !test->on[true].tests;
}

static bool is_used(const struct tree_branch *branch)
{
    return branch->tests || branch->decides;
}

/*
 * Before it adds a rule, libseccomp searches the tree for a rule that covers it or that it covers.
 * The search may skip leading tests of either, but not of both, and none once two have been equal.
 */
enum skipped { NEITHER, OF_TREE, OF_RULE };

struct search {
    uint64_t visits;
    bool found;   /* it ended early, on equal tests */
    bool covered; /* the tree has a shorter rule, so the new one is left out */
};

static struct search search_level(struct tree_test **level, const struct tree_test *added,
                                  enum skipped skipped, bool aligned);

static void absorb(struct search *search, struct search inner)
{
    search->visits += inner.visits;
    search->found |= inner.found;
    search->covered |= inner.found && inner.covered;
}

static bool decides_alike(const struct tree_test *a, const struct tree_test *b)
{
    for (int side = 0; side < 2; side++)
        if (a->on[side].decides && b->on[side].decides &&
            a->on[side].verdict != b->on[side].verdict)
            return false;
    return true;
}

/* Follows two equal tests. True if that ends the search of their level. */
static bool follow_equal(struct search *search, struct tree_test *test,
                         const struct tree_test *added, enum skipped skipped)
{
    search->found = true;
    for (int side = 0; side < 2; side++)
        if (is_used(&test->on[side]) && !is_used(&added->on[side]))
            return true;
    if (is_last(test) && is_last(added) && !decides_alike(test, added))
        return true;
    search->covered |= skipped == OF_RULE && is_last(test);
    for (int side = 0; side < 2; side++)
        if (added->on[side].tests)
            absorb(search,
                   search_level(&test->on[side].tests, added->on[side].tests, skipped, true));
    if (skipped == OF_TREE && is_last(added))
        memset(test->on, 0, sizeof test->on); /* the new rule covers it */
    return search->covered;
}

/* libseccomp repeats this for every test that goes before the rule's, and again within each
 * repeat: that is why its time is a high power of a level's length. Here it is done once. */
static struct search skip_added(struct tree_test **level, const struct tree_test *added)
{
    struct search search = {0};
    for (int side = 0; side < 2; side++)
        if (added->on[side].tests)
            absorb(&search, search_level(level, added->on[side].tests, OF_RULE, false));
    return search;
}

static struct search skip_existing(struct tree_test *test, const struct tree_test *added)
{
    struct search search = {0};
    for (int side = 0; side < 2; side++)
        if (test->on[side].tests)
            absorb(&search, search_level(&test->on[side].tests, added, OF_TREE, false));
    return search;
}

static struct search search_level(struct tree_test **level, const struct tree_test *added,
                                  enum skipped skipped, bool aligned)
{
    struct search search = {.visits = 1, .found = aligned};
    struct search repeated = {0};
    uint64_t position = 0;
    bool ended = false;
    for (struct tree_test **link = level; *link && !ended; position++) {
        struct tree_test *test = *link;
        struct search inner = {0};
        search.visits++;
        if (is_same(test, added)) {
            ended = follow_equal(&search, test, added, skipped);
        } else if (goes_after(test, added)) {
            ended = skipped == OF_RULE;
            if (!ended && !aligned)
                inner = skip_existing(test, added);
        } else {
            ended = skipped == OF_TREE;
            if (!ended && !aligned && !repeated.visits)
                repeated = skip_added(level, added);
            inner = repeated;
            /* Each repeat first walks back to the start of the level. */
            if (repeated.visits)
                inner.visits += position / REWINDS_PER_VISIT;
        }
        absorb(&search, inner);
        ended |= inner.found;
        if (is_used(&test->on[false]) || is_used(&test->on[true]))
            link = &test->alternative;
        else
            *link = test->alternative;
    }
    search.found &= ended;
    search.visits = search.visits < MANY_VISITS ? search.visits : MANY_VISITS;
    return search;
}

static void merge(struct tree_branch *branch, const struct tree_branch *added)
{
    if (branch->decides || !is_used(added))
        return;
    if (added->decides) {
        *branch = *added;
        return;
    }
    struct tree_test *test = added->tests;
    struct tree_test **link = &branch->tests;
    while (*link && !is_same(*link, test) && !goes_after(*link, test))
        link = &(*link)->alternative;
    if (*link && is_same(*link, test)) {
        merge(&(*link)->on[false], &test->on[false]);
        merge(&(*link)->on[true], &test->on[true]);
    } else {
        test->alternative = *link;
        *link = test;
    }
}

int scb_tree_add(struct tree *tree, const struct rule *rule, bool wide, struct arena *arena)
{
    struct tree_branch added = {.verdict = rule->verdict, .decides = true};
    for (uint32_t i = rule->count; i-- > 0;) {
        const struct condition condition = offered_condition(&rule->conditions[i]);
        TRY(prepend(&added, &condition, wide, arena));
    }
    struct search search = {0};
    if (added.tests && tree->root.tests)
        search = search_level(&tree->root.tests, added.tests, NEITHER, false);
    if (tree->visits < MANY_VISITS)
        tree->visits += search.visits;
    if (!search.found || !search.covered)
        merge(&tree->root, &added);
    return 0;
}
