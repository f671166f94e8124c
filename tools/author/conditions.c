#include "author/conditions.h"

/* Up to so many values read better one by one than as masks. */
enum { MOST_LISTED = 64 };

static struct condition compared(uint8_t index, enum op op, uint64_t value)
{
    return (struct condition){.index = index, .op = (uint8_t)op, .value = value};
}

void add_negation(condition_vector *out, struct condition condition, struct arena *arena)
{
    static const enum op opposite[] = {[OP_NE] = OP_EQ, [OP_LT] = OP_GE, [OP_LE] = OP_GT,
                                       [OP_EQ] = OP_NE, [OP_GE] = OP_LT, [OP_GT] = OP_LE};
    if (condition.op != OP_MASKED_EQ) {
        must(PUSH(arena, out, compared(condition.index, opposite[condition.op], condition.value)));
        return;
    }
    /* One mask for each bit that can be the highest to differ. */
    for (uint64_t bit = UINT64_C(1) << 63; bit; bit >>= 1)
        if (condition.value & bit)
            must(PUSH(arena, out,
                      masked(condition.index, condition.value & -bit, condition.expected ^ bit)));
}

void add_masked_range(condition_vector *out, uint8_t index, uint64_t mask, uint64_t low,
                      uint64_t high, struct arena *arena)
{
    const bool is_listed = high - low < MOST_LISTED;
    while (low <= high) {
        uint64_t free_bits = is_listed ? 0 : ~low & (low - 1);
        while (free_bits > high - low)
            free_bits >>= 1;
        must(PUSH(arena, out, masked(index, mask & ~free_bits, low)));
        if ((low | free_bits) == high)
            return;
        low += free_bits + 1;
    }
}

static bool overlap(struct condition a, struct condition b)
{
    return scb_rules_overlap(&(struct rule){.conditions = &a, .count = 1},
                             &(struct rule){.conditions = &b, .count = 1}, UINT64_MAX);
}

static bool is_within(struct condition inner, struct condition outer)
{
    SCOPED_ARENA arena = {0};
    condition_vector outside = {0};
    add_negation(&outside, outer, &arena);
    for (size_t i = 0; i < outside.count; i++)
        if (overlap(inner, outside.items[i]))
            return false;
    return true;
}

struct range {
    uint64_t low, high;
};

/* Of a bound that some value meets. */
static struct range range_of(struct condition bound)
{
    if (bound.op == OP_LT || bound.op == OP_LE)
        return (struct range){0, bound.value - (bound.op == OP_LT)};
    return (struct range){bound.value + (bound.op == OP_GT), UINT64_MAX};
}

/* Conditions on one argument. */
static void add_common(condition_vector *out, struct condition a, struct condition b,
                       struct arena *arena)
{
    if (!overlap(a, b))
        return;
    if (is_within(a, b) || is_within(b, a)) {
        must(PUSH(arena, out, is_within(a, b) ? a : b));
    } else if (b.op == OP_NE) {
        add_common(out, a, compared(b.index, OP_LT, b.value), arena);
        add_common(out, a, compared(b.index, OP_GT, b.value), arena);
    } else if (a.op == OP_NE || (a.op == OP_MASKED_EQ && b.op != OP_MASKED_EQ)) {
        add_common(out, b, a, arena);
    } else if (a.op == OP_MASKED_EQ) {
        must(PUSH(arena, out, masked(a.index, a.value | b.value, a.expected | b.expected)));
    } else {
        const struct range first = range_of(a);
        const struct range second =
            b.op == OP_MASKED_EQ ? (struct range){b.expected, b.expected | ~b.value} : range_of(b);
        const uint64_t low = first.low > second.low ? first.low : second.low;
        const uint64_t high = first.high < second.high ? first.high : second.high;
        /* A 32-bit ABI would compare only the low halves of the masks. */
        condition_vector pieces = {0};
        add_masked_range(&pieces, a.index, UINT64_MAX, low, high > UINT32_MAX ? UINT32_MAX : high,
                         arena);
        for (size_t i = 0; i < pieces.count; i++)
            if (b.op == OP_MASKED_EQ)
                add_common(out, pieces.items[i], b, arena);
            else
                must(PUSH(arena, out, pieces.items[i]));
    }
}

void add_restricted(rule_vector *out, const struct rule *rule, struct condition condition,
                    struct arena *arena)
{
    uint32_t place = 0;
    while (place < rule->count && rule->conditions[place].index < condition.index)
        place++;
    const bool is_tested = place < rule->count && rule->conditions[place].index == condition.index;
    condition_vector common = {0};
    add_common(&common, is_tested ? rule->conditions[place] : condition, condition, arena);
    for (size_t i = 0; i < common.count; i++) {
        struct rule piece = *rule;
        piece.count += !is_tested;
        struct condition *conditions = TAKE(arena, struct condition, piece.count);
        for (uint32_t from = 0; from < rule->count; from++)
            conditions[from + (from >= place && !is_tested)] = rule->conditions[from];
        conditions[place] = common.items[i];
        piece.conditions = conditions;
        must(PUSH(arena, out, piece));
    }
}

void add_difference(rule_vector *out, const struct rule *rule, const struct rule *other,
                    struct arena *arena)
{
    if (!scb_rules_overlap(rule, other, UINT64_MAX)) {
        must(PUSH(arena, out, *rule));
        return;
    }
    if (!other->count)
        return;
    /* The calls that fail its first condition, and those that meet it and fail another. */
    const struct rule rest = {.conditions = other->conditions + 1, .count = other->count - 1};
    condition_vector outside = {0};
    add_negation(&outside, other->conditions[0], arena);
    for (size_t i = 0; i < outside.count; i++)
        add_restricted(out, rule, outside.items[i], arena);
    rule_vector inside = {0};
    if (rest.count)
        add_restricted(&inside, rule, other->conditions[0], arena);
    for (size_t i = 0; i < inside.count; i++)
        add_difference(out, &inside.items[i], &rest, arena);
}
