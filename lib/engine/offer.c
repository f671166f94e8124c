#include "engine/offer.h"

#include <errno.h>

#include "engine/libseccomp.h"

struct chooser {
    struct offers *offers;
    struct arena *arena;
    uint32_t default_verdict;
    size_t conditions_left;
};

int scb_multiplexer_slot(const struct abi_policy *part, uint32_t slot)
{
    const struct multiplexed *call = scb_multiplexed_find(part->table.rows[slot].name);
    return call ? slot_of_index(part->abi, call->multiplexer) : -1;
}

/* libseccomp can loop for ever on any other shape than these: one rule, only rules with one
 * condition, or only EQ conditions. */
static bool is_safe_shape(struct rule_list list)
{
    bool only_single = true;
    bool only_equal = true;
    for (size_t i = 0; i < list.count; i++) {
        const struct rule *rule = &list.rules[i];
        only_single &= rule->count == 1;
        for (uint32_t j = 0; j < rule->count; j++)
            only_equal &= offered_condition(&rule->conditions[j]).op == OP_EQ;
    }
    return list.count == 1 || only_single || only_equal;
}

/* libseccomp adds each rule for a call such as socket to its multiplexer too. So the conditions
 * count twice, and a withheld multiplexer holds back its calls. */
static enum withheld admit(struct chooser *chooser, const struct offer *offer)
{
    const struct abi_policy *part = chooser->offers->part;
    const int multiplexer = scb_multiplexer_slot(part, offer->slot);
    if (multiplexer >= 0 && chooser->offers->withheld[multiplexer] != GIVEN)
        return chooser->offers->withheld[multiplexer];
    /* It gives no number for a multiplexed call, though it knows it. */
    if (multiplexer < 0 && !scb_libseccomp_knows(part->abi, name_of_slot(part->abi, offer->slot)))
        return WITHHELD_UNKNOWN;
    if (!is_safe_shape(offer->list))
        return WITHHELD_SHAPE;
    const size_t conditions = (size_t)offer->conditions * (multiplexer >= 0 ? 2 : 1);
    if (conditions > chooser->conditions_left)
        return WITHHELD_SIZE;
    chooser->conditions_left -= conditions;
    chooser->offers->conditions += conditions;
    return GIVEN;
}

static int offer_syscall(struct chooser *chooser, uint32_t slot)
{
    struct offers *offers = chooser->offers;
    struct offer offer = {.slot = slot};
    const struct rule unconditional = {.verdict = offers->part->verdicts[slot]};
    if (unconditional.verdict == chooser->default_verdict) {
        offer.list = scb_rules_of(offers->part, slot);
    } else {
        offer.list.rules = scb_copy(chooser->arena, &unconditional, sizeof unconditional);
        offer.list.count = 1;
        if (!offer.list.rules)
            return -ENOMEM;
    }
    if (!offer.list.count)
        return 0;
    for (size_t i = 0; i < offer.list.count; i++)
        offer.conditions += offer.list.rules[i].count;
    offers->withheld[slot] = (uint8_t)admit(chooser, &offer);
    return offers->withheld[slot] == GIVEN ? PUSH(chooser->arena, &offers->syscalls, offer) : 0;
}

int scb_offer_rules(struct offers *offers, const struct policy *policy, size_t index,
                    size_t conditions, struct arena *arena)
{
    const struct abi_policy *part = &policy->abis[index];
    *offers = (struct offers){.part = part, .withheld = NEW(arena, uint8_t, part->table.count)};
    if (!offers->withheld)
        return -ENOMEM;
    struct chooser chooser = {offers, arena, policy->default_verdict, conditions};
    const int multiplexers[] = {slot_of_index(part->abi, NAME_socketcall),
                                slot_of_index(part->abi, NAME_ipc)};
    for (size_t i = 0; i < COUNT_OF(multiplexers); i++)
        if (multiplexers[i] >= 0)
            TRY(offer_syscall(&chooser, (uint32_t)multiplexers[i]));
    for (uint32_t slot = 0; slot < part->table.count; slot++)
        if (!is_multiplexer(part->table.rows[slot].name))
            TRY(offer_syscall(&chooser, slot));
    return 0;
}
