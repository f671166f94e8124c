#include "engine/portions.h"

#include <errno.h>

/* Fewer, and making each filter costs more than it saves. */
enum { LONERS_IN_A_PORTION = 32 };

/* Code for conditions is shared between syscalls, and a multiplexer inherits its calls' rules. */
static bool is_loner(const struct abi_policy *part, const struct offer *offer)
{
    return !offer->conditions && !is_multiplexer(part->table.rows[offer->slot].name) &&
           scb_multiplexer_slot(part, offer->slot) < 0;
}

int scb_cut_into_portions(const struct offers *whole, struct arena *arena, portion_list *portions)
{
    const struct abi_policy *part = whole->part;
    const struct portion empty = {.offers = {.part = part, .withheld = whole->withheld}};
    size_t *portion_of_slot = NEW(arena, size_t, part->table.count);
    if (!portion_of_slot)
        return -ENOMEM;
    TRY(PUSH(arena, portions, empty));
    size_t loners = 0;
    for (size_t i = 0; i < whole->syscalls.count; i++) {
        const struct offer *offer = &whole->syscalls.items[i];
        const size_t index = is_loner(part, offer) ? loners++ / LONERS_IN_A_PORTION : 0;
        if (index == portions->count)
            TRY(PUSH(arena, portions, empty));
        TRY(PUSH(arena, &portions->items[index].offers.syscalls, *offer));
        portion_of_slot[offer->slot] = index;
    }
    for (uint32_t slot = 0; slot < part->table.count; slot++)
        TRY(PUSH(arena, &portions->items[portion_of_slot[slot]].slots, slot));
    return 0;
}
