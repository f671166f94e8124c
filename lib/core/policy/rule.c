#include "policy/rule.h"

#include <errno.h>
#include <inttypes.h>

#include "base/bits.h"
#include "names/verdict.h"

struct rule_list scb_rules_for(const struct rule *rules, size_t count, uint32_t syscall)
{
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (rules[middle].syscall < syscall)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < count && rules[high].syscall == syscall)
        high++;
    return (struct rule_list){high > low ? &rules[low] : NULL, high - low};
}

/* The kernel ignores some bits of a call's number. A rule that holds calls back must ignore them
 * too, or setting one would get a call past it. */
static struct condition selector_of(const struct multiplexed *call, bool restricts,
                                    const struct abi *abi)
{
    const uint64_t read_bits = call->multiplexer == NAME_ipc ? UINT16_MAX : UINT32_MAX;
    if (!restricts || read_bits == abi_width(abi))
        return (struct condition){.op = OP_EQ, .value = call->call};
    return (struct condition){
        .op = OP_MASKED_EQ, .value = read_bits, .expected = call->call, .inherited = true};
}

int scb_rule_multiplex(struct rule *rule, const struct multiplexed *call, uint32_t default_verdict,
                       const struct abi *abi, struct arena *arena)
{
    struct condition *conditions = NEW(arena, struct condition, rule->count + 1);
    if (!conditions)
        return -ENOMEM;
    uint32_t count = 0;
    conditions[count++] =
        selector_of(call, leniency(rule->verdict) < leniency(default_verdict), abi);
    for (uint32_t i = 0; i < rule->count; i++)
        if (rule->conditions[i].index != 0)
            conditions[count++] = rule->conditions[i];
    rule->conditions = conditions;
    rule->count = count;
    return 0;
}

/* The values that pass a condition: those in a range that have certain bits, but for one. */
struct values {
    uint64_t low, high, mask, bits;
    bool has_hole;
    uint64_t hole;
};

static struct values values_of(const struct condition *condition, uint64_t width)
{
    width &= compared_bits(condition);
    const uint64_t value = condition->value & width;
    const struct values none = {.low = 1};
    switch (condition->op) {
    case OP_NE:
        return (struct values){.high = width, .has_hole = true, .hole = value};
    case OP_LT:
        return value ? (struct values){.high = value - 1} : none;
    case OP_LE:
        return (struct values){.high = value};
    case OP_EQ:
        return (struct values){.low = value, .high = value};
    case OP_GE:
        return (struct values){.low = value, .high = width};
    case OP_GT:
        return value < width ? (struct values){.low = value + 1, .high = width} : none;
    default:
        return (struct values){.high = width, .mask = value, .bits = condition->expected & width};
    }
}

static bool contains(const struct values *values, uint64_t x)
{
    return x >= values->low && x <= values->high && (x & values->mask) == values->bits &&
           !(values->has_hole && x == values->hole);
}

static bool intersect(const struct values *a, const struct values *b)
{
    if ((a->bits ^ b->bits) & a->mask & b->mask)
        return false;
    uint64_t x = a->low > b->low ? a->low : b->low;
    /* Only the two holes can stand between the first candidate and a common value. */
    for (int tries = 0; tries < 3; tries++, x++) {
        if (!next_match(x, a->mask | b->mask, a->bits | b->bits, &x))
            return false;
        if (contains(a, x) && contains(b, x))
            return true;
        if (x >= a->high || x >= b->high)
            return false;
    }
    return false;
}

bool scb_rule_matches(const struct rule *rule, const uint64_t args[ARG_COUNT], uint64_t width)
{
    for (uint32_t i = 0; i < rule->count; i++) {
        const struct condition *condition = &rule->conditions[i];
        const struct values values = values_of(condition, width);
        if (!contains(&values, args[condition->index] & width & compared_bits(condition)))
            return false;
    }
    return true;
}

bool scb_rule_has_only_empty_masks(const struct rule *rule, uint64_t width)
{
    for (uint32_t i = 0; i < rule->count; i++) {
        const struct condition *condition = &rule->conditions[i];
        if (condition->op != OP_MASKED_EQ || (condition->value | condition->expected) & width)
            return false;
    }
    return true;
}

static bool conditions_overlap(const struct condition *a, const struct condition *b, uint64_t width)
{
    /* Long lists are of this kind, and each of their pairs comes here. */
    if (a->op == OP_EQ && b->op == OP_EQ)
        return !((a->value ^ b->value) & width);
    const struct values first = values_of(a, width);
    const struct values second = values_of(b, width);
    return intersect(&first, &second);
}

bool scb_rules_overlap(const struct rule *a, const struct rule *b, uint64_t width)
{
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; j < b->count; j++)
            if (a->conditions[i].index == b->conditions[j].index &&
                !conditions_overlap(&a->conditions[i], &b->conditions[j], width))
                return false;
    return true;
}

int scb_compare_condition(const struct condition *a, const struct condition *b)
{
    if (a->index != b->index)
        return ORDER(a->index, b->index);
    if (a->op != b->op)
        return ORDER(a->op, b->op);
    if (a->value != b->value)
        return ORDER(a->value, b->value);
    if (a->expected != b->expected)
        return ORDER(a->expected, b->expected);
    if (a->bits != b->bits)
        return ORDER(a->bits, b->bits);
    return ORDER(a->inherited, b->inherited);
}

int scb_compare_conditions(const struct rule *a, const struct rule *b)
{
    for (uint32_t i = 0; i < a->count && i < b->count; i++) {
        const int order = scb_compare_condition(&a->conditions[i], &b->conditions[i]);
        if (order)
            return order;
    }
    return ORDER(a->count, b->count);
}

struct text scb_conditions_text(const struct rule *rule, const char *joiner)
{
    static const char signs[][3] = {[OP_NE] = "!=", [OP_LT] = "<",  [OP_LE] = "<=",
                                    [OP_EQ] = "==", [OP_GE] = ">=", [OP_GT] = ">"};
    struct text text = {0};
    for (uint32_t i = 0; i < rule->count; i++) {
        const struct condition *condition = &rule->conditions[i];
        scb_append(&text, "%s", i ? joiner : "");
        if (condition->op == OP_MASKED_EQ) {
            scb_append(&text, "(arg%d & 0x%" PRIx64 ") == 0x%" PRIx64, condition->index,
                       condition->value, condition->expected);
        } else {
            if (compared_bits(condition) != UINT64_MAX)
                scb_append(&text, "(u%d)", condition->bits);
            scb_append(&text, "arg%d %s ", condition->index, signs[condition->op]);
            scb_append_number(&text, condition->value);
        }
    }
    return text;
}
