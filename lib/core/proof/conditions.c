#include "proof/conditions.h"

enum { SHORT_LIST = 4 };

static struct bit_test test_of(const struct condition *condition, const struct abi *abi)
{
    static const uint8_t sides[] = {
        [OP_NE] = BELOW | ABOVE, [OP_LT] = BELOW, [OP_LE] = BELOW | AT, [OP_EQ] = AT,
        [OP_GE] = AT | ABOVE,    [OP_GT] = ABOVE};
    const uint64_t width = abi_width(abi) & compared_bits(condition);
    const uint64_t value = condition->value & width;
    if (condition->op == OP_MASKED_EQ)
        return (struct bit_test){{value, condition->index, 0}, condition->expected & value, AT};
    return (struct bit_test){{width, condition->index, 0}, value, sides[condition->op]};
}

bool scb_condition_holds(const struct condition *condition, const struct abi *abi, uint64_t arg)
{
    const struct bit_test test = test_of(condition, abi);
    const uint64_t field = arg & test.field.mask;
    if (field == test.value)
        return test.sides & AT;
    return test.sides & (field < test.value ? BELOW : ABOVE);
}

bool scb_is_proved_alike(const struct condition *condition, struct callee callee)
{
    if (!scb_reads_alike(condition, callee))
        return false;
    const struct condition twin = scb_condition_narrow(*condition, callee);
    const struct bit_test first = test_of(condition, callee.abi);
    const struct bit_test second = test_of(&twin, callee.abi);
    return first.field.mask == second.field.mask && first.value == second.value &&
           first.sides == second.sides;
}

bdd scb_condition_calls(struct bdds *bdds, const struct condition *condition, const struct abi *abi)
{
    return scb_bdd_compare(bdds, test_of(condition, abi));
}

static bdd calls_beyond(struct bdds *bdds, const struct rule *rule, uint32_t assumed,
                        const struct abi *abi)
{
    bdd calls = BDD_ALL;
    for (uint32_t i = rule->count; i-- > assumed;)
        calls = scb_bdd_select(bdds, test_of(&rule->conditions[i], abi), calls, BDD_NONE);
    return calls;
}

bdd scb_rule_calls(struct bdds *bdds, const struct rule *rule, const struct abi *abi)
{
    return calls_beyond(bdds, rule, 0, abi);
}

static bdd try_in_turn(struct bdds *bdds, struct rule_list list, uint32_t assumed,
                       const struct abi *abi, bdd otherwise)
{
    bdd verdicts = otherwise;
    for (size_t i = list.count; i-- > 0;) {
        const struct rule *rule = &list.rules[i];
        const bdd verdict = scb_bdd_value(bdds, rule->verdict);
        if (rule->count == assumed + 1)
            verdicts =
                scb_bdd_select(bdds, test_of(&rule->conditions[assumed], abi), verdict, verdicts);
        else
            verdicts =
                scb_bdd_choose(bdds, calls_beyond(bdds, rule, assumed, abi), verdict, verdicts);
    }
    return verdicts;
}

/* Ends in `hole` where no rule matches. Adding one rule at a time would rebuild the diagram of
 * all the others for each, so this joins halves. */
static bdd try_by_halves(struct bdds *bdds, struct rule_list list, uint32_t assumed,
                         const struct abi *abi, bdd hole)
{
    if (list.count <= SHORT_LIST)
        return try_in_turn(bdds, list, assumed, abi, hole);
    const size_t middle = list.count / 2;
    const struct rule_list first = {list.rules, middle};
    const struct rule_list rest = {list.rules + middle, list.count - middle};
    const size_t mark = bdds->nodes.count;
    const bdd verdicts = try_by_halves(bdds, first, assumed, abi, hole);
    const bdd both =
        scb_bdd_fill(bdds, verdicts, hole, try_by_halves(bdds, rest, assumed, abi, hole));
    return scb_bdds_collect(bdds, mark, both);
}

bdd scb_rules_verdicts(struct bdds *bdds, struct rule_list list, uint32_t assumed,
                       const struct abi *abi, bdd otherwise)
{
    if (list.count <= 2 * (size_t)SHORT_LIST)
        return try_in_turn(bdds, list, assumed, abi, otherwise);
    /* Filling the hole copies the diagram, so `otherwise` serves as that if no rule gives it. */
    bdd hole = scb_bdd_is_end(bdds, otherwise) ? otherwise : BDD_OPEN;
    for (size_t i = 0; i < list.count; i++)
        if (scb_bdd_value(bdds, list.rules[i].verdict) == otherwise)
            hole = BDD_OPEN;
    return scb_bdd_fill(bdds, try_by_halves(bdds, list, assumed, abi, hole), hole, otherwise);
}

void scb_weigh_operands(struct rule_list list, size_t weights[OPERAND_COUNT])
{
    enum { BOUNDED = 1, MASKED = 2 };
    for (size_t i = 0; i < list.count; i++) {
        const struct rule *rule = &list.rules[i];
        for (size_t j = 0; j < rule->count; j++) {
            const struct condition *each = &rule->conditions[j];
            if (each->op == OP_MASKED_EQ)
                weights[each->index] += MASKED;
            else if (each->op != OP_EQ && rule->count > 1)
                weights[each->index] += BOUNDED;
        }
    }
}
