#include "policy/narrow.h"

#include <errno.h>

#include "names/arguments.h"

/* Whether a value is the zero- or sign-extension of one that fits `read`, to 64 bits or to the
 * ABI's. */
static bool extends(uint64_t value, uint64_t read, const struct abi *abi)
{
    const uint64_t sign_and_above = ~(read >> 1);
    const uint64_t high = value & sign_and_above;
    return value <= read || high == sign_and_above || high == (sign_and_above & abi_width(abi));
}

static struct condition narrowed(struct condition condition, const struct abi *abi, uint32_t name)
{
    condition.bits = (uint8_t)scb_declared_argument(abi, (int)name, condition.index).bits;
    const uint64_t read = compared_bits(&condition);
    if (extends(condition.op == OP_MASKED_EQ ? condition.expected : condition.value, read, abi)) {
        condition.value &= read;
        condition.expected &= read;
        return condition;
    }
    /* The value stays whole, so it is above every argument: all calls pass, or none. */
    const bool passes = condition.op == OP_NE || condition.op == OP_LT || condition.op == OP_LE;
    return (struct condition){.index = condition.index,
                              .op = passes ? OP_LE : OP_GT,
                              .value = read,
                              .bits = condition.bits};
}

int scb_rule_narrow(struct rule *rule, const struct abi *abi, uint32_t name, struct arena *arena)
{
    if (!rule->count)
        return 0;
    struct condition *conditions = NEW(arena, struct condition, rule->count);
    if (!conditions)
        return -ENOMEM;
    for (uint32_t i = 0; i < rule->count; i++)
        conditions[i] = narrowed(rule->conditions[i], abi, name);
    rule->conditions = conditions;
    return 0;
}
