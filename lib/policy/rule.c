#include "policy/rule.h"

#include <errno.h>
#include <inttypes.h>

#include "base/bits.h"
#include "names/verdict.h"

struct rule scb_rule_of(const struct profile *profile, uint32_t entry, uint32_t alternative)
{
    const struct entry *source = &profile->entries[entry];
    struct rule rule = {source->conditions, source->condition_count, source->verdict, entry, 0};
    if (source->any_of) {
        rule.conditions += alternative;
        rule.count = 1;
    }
    return rule;
}

int scb_rule_multiplex(struct rule *rule, const struct multiplexed *call, struct arena *arena)
{
    struct condition *conditions = NEW(arena, struct condition, rule->count + 1);
    if (!conditions)
        return -ENOMEM;
    uint32_t count = 0;
    conditions[count++] = (struct condition){.op = OP_EQ, .value = call->call};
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
        const struct values values = values_of(&rule->conditions[i], width);
        if (!contains(&values, args[rule->conditions[i].index] & width))
            return false;
    }
    return true;
}

bool scb_rules_overlap(const struct rule *a, const struct rule *b, uint64_t width)
{
    for (uint32_t i = 0; i < a->count; i++) {
        for (uint32_t j = 0; j < b->count; j++) {
            if (a->conditions[i].index != b->conditions[j].index)
                continue;
            const struct values first = values_of(&a->conditions[i], width);
            const struct values second = values_of(&b->conditions[j], width);
            if (!intersect(&first, &second))
                return false;
        }
    }
    return true;
}

int scb_compare_conditions(const struct rule *a, const struct rule *b)
{
    for (uint32_t i = 0; i < a->count && i < b->count; i++) {
        const struct condition *x = &a->conditions[i];
        const struct condition *y = &b->conditions[i];
        if (x->index != y->index)
            return ORDER(x->index, y->index);
        if (x->op != y->op)
            return ORDER(x->op, y->op);
        if (x->value != y->value)
            return ORDER(x->value, y->value);
        if (x->expected != y->expected)
            return ORDER(x->expected, y->expected);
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
            scb_append(&text, "arg%d %s ", condition->index, signs[condition->op]);
            scb_append_number(&text, condition->value);
        }
    }
    return text;
}
