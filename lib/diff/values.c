/* Several exact descriptions are tried, and the one that is easiest to read wins. */
#include "diff/values.h"

#include <string.h>

/* What a reader pays for each part of a description. */
enum { VALUE_COST = 2, RANGE_COST = 3, MASKED_RANGE_COST = 4, MASK_COST = 3, EXCLUDING_COST = 1 };

/* A pattern that fewer values match is clearer as a list of them. */
enum { SMALLEST_PATTERN = 256, SHORT_RANGE = 16 };

enum { SHORT_TRIAL = 20 }; /* tests */

enum style {
    PLAIN_RANGES,
    MASKED_RANGES, /* of the bits that matter */
    PATTERNS,      /* each with its own mask, and plain ranges where those hold more */
    STYLE_COUNT
};

/* The bits that matter to a set, and those that may be set or clear in its values. */
struct bits {
    uint64_t tested, may_set, may_clear;
};

struct describer {
    struct value_sets *sets;
    struct bdds *bdds;
    size_t operand, room;
    uint64_t plain; /* the mask that need not be said */
    struct description *best, draft;
    size_t best_cost, cost;
};

bool scb_begin_walk(struct value_sets *sets)
{
    struct bdds *bdds = &sets->bdds;
    const size_t more = bdds->nodes.count - sets->marks.count;
    if (!bdds->error)
        bdds->error = RESERVE(bdds->arena, &sets->marks, more);
    if (bdds->error)
        return false;
    memset(sets->marks.items + sets->marks.count, 0, more * sizeof *sets->marks.items);
    sets->marks.count += more;
    sets->round++;
    return true;
}

static bool first_visit(struct value_sets *sets, bdd node)
{
    struct mark *mark = &sets->marks.items[node];
    const bool first = mark->round != sets->round;
    mark->round = sets->round;
    return first && scb_bdds_work(&sets->bdds, 1);
}

/* `below` are the bits that the way to this node has not passed yet. */
static void gather_bits(struct value_sets *sets, bdd set, uint64_t below, struct bits *bits)
{
    if (set == BDD_NONE)
        return;
    struct bdd_halves halves = {0};
    if (set != BDD_ALL)
        halves = scb_bdd_halves(&sets->bdds, set, set);
    const uint64_t skipped = halves.bit ? below & ~(halves.bit | (halves.bit - 1)) : below;
    bits->may_set |= skipped | (halves.if_set[0] == BDD_NONE ? 0 : halves.bit);
    bits->may_clear |= skipped | (halves.if_clear[0] == BDD_NONE ? 0 : halves.bit);
    bits->tested |= halves.bit;
    if (set == BDD_ALL || !first_visit(sets, set))
        return;
    gather_bits(sets, halves.if_clear[0], halves.bit - 1, bits);
    gather_bits(sets, halves.if_set[0], halves.bit - 1, bits);
}

static struct bits bits_of(struct value_sets *sets, bdd set)
{
    struct bits bits = {0};
    if (scb_begin_walk(sets))
        gather_bits(sets, set, UINT64_MAX, &bits);
    return bits;
}

/* Whether the set has every value that matches. The first miss ends the walk. */
static bool has_all(struct value_sets *sets, bdd set, uint64_t mask, uint64_t value)
{
    if (set == BDD_NONE || set == BDD_ALL || !first_visit(sets, set))
        return set != BDD_NONE;
    const struct bdd_halves halves = scb_bdd_halves(&sets->bdds, set, set);
    if (mask & halves.bit)
        return has_all(sets, value & halves.bit ? halves.if_set[0] : halves.if_clear[0], mask,
                       value);
    return has_all(sets, halves.if_set[0], mask, value) &&
           has_all(sets, halves.if_clear[0], mask, value);
}

/* The mask without the bits that one of the set's values can do without. */
static uint64_t loosest_mask(struct value_sets *sets, bdd set, uint64_t mask, uint64_t value)
{
    for (uint64_t bit = 1; bit; bit <<= 1)
        if (mask & bit && scb_begin_walk(sets) && has_all(sets, set, mask & ~bit, value))
            mask &= ~bit;
    return mask;
}

static uint64_t least_of(const struct describer *describer, bdd set)
{
    uint64_t operands[OPERAND_COUNT];
    scb_bdd_example(describer->bdds, set, operands);
    return operands[describer->operand];
}

/* The longest range of the set from one of its values. The set tests no bit outside the mask. */
static struct scbpf_test range_from(const struct describer *describer, bdd set, uint64_t mask,
                                    uint64_t low)
{
    struct bdds *bdds = describer->bdds;
    const bdd above = masked_values(bdds, describer->operand, mask, low, ABOVE);
    const bdd gaps = set_without(bdds, above, set);
    const uint64_t high = gaps == BDD_NONE ? mask : (least_of(describer, gaps) - 1) & mask;
    return (struct scbpf_test){mask, low, high, (uint32_t)describer->operand, false};
}

static struct scbpf_test test_from(const struct describer *describer, bdd set, uint64_t tested,
                                   enum style style, uint64_t low)
{
    struct scbpf_test test =
        range_from(describer, set, style == MASKED_RANGES ? tested : describer->plain, low);
    if (style != PATTERNS)
        return test;
    const uint64_t mask = loosest_mask(describer->sets, set, tested, low);
    const uint64_t others =
        (UINT64_C(1) << __builtin_popcountll(describer->plain & ~mask) % 64) - 1;
    if (others >= SMALLEST_PATTERN - 1 && others > test.high - test.low) {
        test.mask = mask;
        test.low = test.high = low & mask;
    }
    return test;
}

static bdd values_of(struct bdds *bdds, const struct scbpf_test *test)
{
    if (test->low == test->high)
        return masked_values(bdds, test->index, test->mask, test->low, AT);
    return bdd_both(bdds, masked_values(bdds, test->index, test->mask, test->low, AT | ABOVE),
                    masked_values(bdds, test->index, test->mask, test->high, AT | BELOW));
}

static void add_test(struct describer *describer, struct scbpf_test test)
{
    struct description *draft = &describer->draft;
    const struct scbpf_test *last = draft->count ? &draft->tests[draft->count - 1] : NULL;
    const bool masked = test.mask != describer->plain;
    if (masked && (!last || last->mask != test.mask))
        describer->cost += MASK_COST;
    if (test.low == test.high)
        describer->cost += VALUE_COST;
    else if (masked)
        describer->cost += MASKED_RANGE_COST;
    else
        describer->cost += test.low && test.high != test.mask ? RANGE_COST : VALUE_COST;
    draft->tests[draft->count++] = test;
}

/* How to cover some values. */
struct task {
    bdd needed, allowed;
    enum style style;
    bool excludes;
    uint64_t known; /* bits that an earlier test has settled, so that masks can leave them out */
};

/* Adds tests that hold the needed values between them, and says whether they do. */
static bool cover(struct describer *describer, struct task task)
{
    struct bdds *bdds = describer->bdds;
    const uint64_t tested = bits_of(describer->sets, task.allowed).tested;
    if (task.style == MASKED_RANGES && tested == describer->plain)
        return false;
    for (bdd left = task.needed; left != BDD_NONE;) {
        if (describer->draft.count == describer->room || describer->cost >= describer->best_cost)
            return false;
        struct scbpf_test test =
            test_from(describer, task.allowed, tested, task.style, least_of(describer, left));
        left = set_without(bdds, left, values_of(bdds, &test));
        if (bdds->error)
            return false;
        if (test.mask != describer->plain) {
            test.mask &= ~task.known;
            test.low &= ~task.known;
            test.high &= ~task.known;
        }
        test.excludes = task.excludes;
        add_test(describer, test);
    }
    return !bdds->error;
}

static void start_draft(struct describer *describer, size_t cost)
{
    describer->draft.count = 0;
    describer->cost = cost;
}

static void offer_draft(struct describer *describer, bool whole)
{
    if (whole && describer->cost >= describer->best_cost)
        return;
    *describer->best = describer->draft;
    describer->best->whole = whole;
    describer->best_cost = whole ? describer->cost : SIZE_MAX;
}

static void try_including(struct describer *describer, bdd set, enum style style)
{
    start_draft(describer, 0);
    const bool whole = cover(describer, (struct task){set, set, style, false, 0});
    /* Until something is whole, patterns tell the most about the set. */
    const bool stands_in = describer->best_cost == SIZE_MAX && style != MASKED_RANGES &&
                           describer->draft.count >= describer->best->count;
    if (whole || stands_in)
        offer_draft(describer, whole);
}

/* The values that have the bits `known` as in `value`, less those that the set lacks. */
static void try_excluding(struct describer *describer, bdd set, enum style style, uint64_t known,
                          uint64_t value)
{
    const struct scbpf_test hull = {known, value, value, (uint32_t)describer->operand, false};
    start_draft(describer, EXCLUDING_COST);
    if (known)
        add_test(describer, hull);
    const bdd lacking = set_without(describer->bdds, values_of(describer->bdds, &hull), set);
    if (cover(describer, (struct task){lacking, lacking, style, true, known}))
        offer_draft(describer, true);
}

/* Patterns for the large values, and then the small ones that they miss or must spare. */
static void try_exceptions(struct describer *describer, bdd set, uint64_t smallest_large)
{
    struct bdds *bdds = describer->bdds;
    const bdd small =
        masked_values(bdds, describer->operand, describer->plain, smallest_large, BELOW);
    const bdd allowed = scb_bdd_choose(bdds, small, BDD_ALL, set);
    start_draft(describer, EXCLUDING_COST);
    if (!cover(describer,
               (struct task){set_without(bdds, set, small), allowed, PATTERNS, false, 0}))
        return;
    bdd covered = BDD_NONE;
    for (size_t i = 0; i < describer->draft.count; i++)
        covered =
            scb_bdd_choose(bdds, values_of(bdds, &describer->draft.tests[i]), BDD_ALL, covered);
    const bdd missed = set_without(bdds, set, covered);
    const bdd spared = set_without(bdds, covered, set);
    if (cover(describer, (struct task){missed, missed, PLAIN_RANGES, false, 0}) &&
        cover(describer, (struct task){spared, spared, PLAIN_RANGES, true, 0}))
        offer_draft(describer, true);
}

/* It is as cheap as any mask, or a whole list of values, which is what its author wrote. */
static bool is_good_enough(const struct describer *describer)
{
    const struct description *best = describer->best;
    bool is_list = best->whole;
    for (size_t i = 0; is_list && i < best->count; i++)
        is_list = best->tests[i].mask == describer->plain &&
                  best->tests[i].high - best->tests[i].low < SHORT_RANGE;
    return is_list || describer->best_cost <= MASK_COST + VALUE_COST;
}

static void try_all(struct describer *describer, bdd set, struct bits bits)
{
    const uint64_t known = bits.may_set ^ bits.may_clear;
    /* Where few bits are free, naming them as a mask would only obscure a short list. */
    const bool hull_helps = known && __builtin_popcountll(describer->plain & ~known) > 8;
    for (enum style style = PLAIN_RANGES; style < STYLE_COUNT; style++) {
        try_including(describer, set, style);
        try_excluding(describer, set, style, 0, 0);
        if (hull_helps)
            try_excluding(describer, set, style, known, known & bits.may_set);
        if (is_good_enough(describer))
            return;
    }
    try_exceptions(describer, set, 0x100);
    try_exceptions(describer, set, 0x10000);
}

void scb_describe_values(struct value_sets *sets, bdd set, size_t operand, size_t room,
                         struct description *description)
{
    const struct bits bits = bits_of(sets, set);
    struct describer describer = {.sets = sets,
                                  .bdds = &sets->bdds,
                                  .operand = operand,
                                  .room = room,
                                  .plain = bits.tested & ~sets->width ? UINT64_MAX : sets->width,
                                  .best = description,
                                  .best_cost = SIZE_MAX};
    description->count = 0;
    description->whole = false;
    /* Most styles are hopeless for any one set, and a short trial spares them the whole room. */
    if (room > SHORT_TRIAL) {
        describer.room = SHORT_TRIAL;
        try_all(&describer, set, bits);
        describer.room = room;
    }
    if (room && !description->whole)
        try_all(&describer, set, bits);
}
