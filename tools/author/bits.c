#include "author/bits.h"

#include "audit/value_table.h"
#include "explain/constants.h"

enum { FAMILY_BOUND = 64, MOST_VALUES = 64, MOST_PIECES = 256 };

/* Whether the rule is for a command that casts this long argument to an int. */
static bool takes_an_int(const struct rule *rule, struct callee callee, unsigned index)
{
    for (const struct int_argument *row = scb_int_arguments;
         row < scb_int_arguments + scb_int_argument_count; row++) {
        uint64_t first, last;
        if (row->name != callee.name || row->index != index ||
            !scb_spelled_value(callee.abi, row->name, row->command_index, row->first, &first) ||
            !scb_spelled_value(callee.abi, row->name, row->command_index, row->last, &last))
            continue;
        for (size_t i = 0; i < rule->count; i++) {
            const struct condition *at = &rule->conditions[i];
            const uint64_t command = at->op == OP_EQ ? at->value : at->expected;
            const bool is_one_value =
                at->op == OP_EQ || (at->op == OP_MASKED_EQ && at->value == UINT32_MAX);
            if (at->index == row->command_index && is_one_value && command >= first &&
                command <= last)
                return true;
        }
    }
    return false;
}

/* The bits of an argument that the kernel reads. */
static uint64_t width_of(const struct rule *rule, struct callee callee, unsigned index)
{
    if (callee.name == NAME_ipc && index == 0)
        return UINT16_MAX;
    if (takes_an_int(rule, callee, index))
        return UINT32_MAX;
    return UINT64_MAX >> (64 - scb_declared_argument(callee.abi, (int)callee.name, index).bits);
}

static bool is_family(struct callee callee, unsigned index)
{
    return (callee.name == NAME_socket || callee.name == NAME_socketpair) && index == 0;
}

/* An open range would also take any family with a high bit set. */
static void add_families_from(condition_vector *out, struct callee callee, uint64_t first,
                              struct arena *arena)
{
    for (uint64_t family = first; family < FAMILY_BOUND; family++)
        if (scb_constant_text((struct argument){callee.abi, "socket", 0}, family).length)
            must(PUSH(arena, out, masked(0, UINT64_MAX, family)));
}

/* The same on the bits of `mask`; a bound needs those to be the lowest. */
struct counted {
    uint64_t mask, range_mask;
};

static struct counted counted_bits(const struct condition *condition, uint64_t width,
                                   struct callee callee)
{
    const struct masked_argument *row =
        scb_masked_argument(callee.abi, callee.name, condition->index);
    const uint64_t value = condition->op == OP_MASKED_EQ ? condition->expected : condition->value;
    const uint64_t mask = row && denial_mask(row, value) ? denial_mask(row, value) & width : width;
    return (struct counted){mask, row && !row->flags && value <= mask ? mask : width};
}

static bool add_wider(condition_vector *out, struct condition condition, struct counted bits,
                      struct arena *arena)
{
    const uint8_t index = condition.index;
    const uint64_t value = condition.value;
    if (condition.op == OP_EQ)
        must(PUSH(arena, out, masked(index, bits.mask, value)));
    else if (condition.op == OP_MASKED_EQ && value & bits.range_mask)
        must(PUSH(arena, out, masked(index, value & bits.range_mask, condition.expected)));
    else if ((condition.op == OP_LE || (condition.op == OP_LT && value)) &&
             value <= bits.range_mask)
        add_masked_range(out, index, bits.range_mask, 0, value - (condition.op == OP_LT), arena);
    else
        return false;
    return true;
}

static bool add_narrower(condition_vector *out, struct condition condition, struct counted bits,
                         struct callee callee, struct arena *arena)
{
    const uint8_t index = condition.index;
    const bool is_bound =
        (condition.op == OP_GT || condition.op == OP_GE) && condition.value <= bits.range_mask;
    const uint64_t first = condition.value + (condition.op != OP_GE);
    if (condition.op != OP_NE && !is_bound)
        return false;
    if (is_family(callee, index) && condition.value < FAMILY_BOUND) {
        if (condition.op == OP_NE && condition.value)
            must(PUSH(arena, out, ((struct condition){.op = OP_LT, .value = condition.value})));
        add_families_from(out, callee, first, arena);
    } else if (is_bound) {
        add_masked_range(out, index, bits.range_mask, first, bits.range_mask, arena);
    } else {
        add_negation(out, masked(index, bits.mask, condition.value), arena);
    }
    return true;
}

static condition_vector tightened(const struct rule *rule, struct condition condition,
                                  struct callee callee, bool is_denial, struct arena *arena)
{
    const uint64_t width = width_of(rule, callee, condition.index);
    const struct counted bits = counted_bits(&condition, width, callee);
    const bool has_ignored_bits = (bits.mask & abi_width(callee.abi)) != abi_width(callee.abi);
    condition_vector out = {0};
    const uint64_t end = condition.value + (condition.op == OP_LE);
    const bool is_short_range =
        (condition.op == OP_LT || condition.op == OP_LE) && condition.value < MOST_VALUES;
    /* The bits that count may depend on the value. */
    if (is_denial && has_ignored_bits && is_short_range) {
        for (uint64_t value = 0; value < end; value++) {
            const struct condition one = masked(condition.index, UINT64_MAX, value);
            add_wider(&out, one, counted_bits(&one, width, callee), arena);
        }
    } else if (!has_ignored_bits || !scb_value_fits(&condition, width, callee.abi) ||
               !(is_denial ? add_wider(&out, condition, bits, arena)
                           : add_narrower(&out, condition, bits, callee, arena)))
        must(PUSH(arena, &out, condition));
    return out;
}

void add_tightened(rule_vector *out, const struct rule *rule, struct callee callee, bool is_denial,
                   struct arena *arena)
{
    rule_vector pieces = {0};
    must(PUSH(arena, &pieces, *rule));
    pieces.items[0].count = 0;
    for (uint32_t i = 0; i < rule->count && pieces.count <= MOST_PIECES; i++) {
        const condition_vector choices =
            tightened(rule, rule->conditions[i], callee, is_denial, arena);
        const rule_vector shorter = pieces;
        pieces = (rule_vector){0};
        for (size_t j = 0; j < shorter.count * choices.count; j++)
            add_restricted(&pieces, &shorter.items[j / choices.count],
                           choices.items[j % choices.count], arena);
    }
    const struct rule_list kept =
        pieces.count > MOST_PIECES ? (struct rule_list){rule, 1} : list_of(pieces);
    for (size_t i = 0; i < kept.count; i++)
        must(PUSH(arena, out, kept.rules[i]));
}
