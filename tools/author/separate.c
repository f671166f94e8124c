#include "author/separate.h"

#include "base/limits.h"
#include "proof/conditions.h"

/* That one rule may become, and that a syscall may gain. */
enum { MOST_PIECES = 128, MOST_GAINED = 256 };

struct rule_list without_idle_rules(struct rule_list list, uint32_t otherwise, struct arena *arena)
{
    SCOPED_ARENA scratch = {0};
    struct bdds bdds;
    must(scb_bdds_init(&bdds, LIMIT_WORK, &scratch));
    bdd *calls = TAKE(&scratch, bdd, list.count);
    bdd *taken = TAKE(&scratch, bdd, list.count + 1);
    for (size_t i = 0; i < list.count; i++) {
        calls[i] = scb_rule_calls(&bdds, &list.rules[i], &scb_abis[ABI_X86_64]);
        taken[i + 1] = scb_bdd_choose(&bdds, calls[i], BDD_ALL, taken[i]);
    }
    struct rule *kept = TAKE(arena, struct rule, list.count);
    size_t first = list.count;
    bdd rest = scb_bdd_value(&bdds, otherwise);
    for (size_t i = list.count; i--;) {
        const bdd with =
            scb_bdd_choose(&bdds, calls[i], scb_bdd_value(&bdds, list.rules[i].verdict), rest);
        if (scb_bdd_choose(&bdds, taken[i], rest, with) == rest)
            continue;
        kept[--first] = list.rules[i];
        rest = with;
    }
    if (must(bdds.error))
        return list;
    if (first == list.count || !scb_bdd_is_value(&bdds, rest))
        return (struct rule_list){kept + first, list.count - first};
    kept[first].count = 0;
    return (struct rule_list){kept + first, 1};
}

/* With one condition for each argument. */
static rule_vector spelled(const struct rule *rule, struct arena *arena)
{
    rule_vector pieces = {0};
    must(PUSH(arena, &pieces, *rule));
    pieces.items[0].count = 0;
    for (uint32_t i = 0; i < rule->count; i++) {
        const rule_vector wider = pieces;
        pieces = (rule_vector){0};
        for (size_t j = 0; j < wider.count && pieces.count < MOST_PIECES; j++)
            add_restricted(&pieces, &wider.items[j], rule->conditions[i], arena);
    }
    return pieces;
}

static void take_away(rule_vector *pieces, const struct rule *other, struct arena *arena)
{
    bool overlaps = false;
    for (size_t i = 0; i < pieces->count && !overlaps; i++)
        overlaps = scb_rules_overlap(&pieces->items[i], other, UINT64_MAX);
    if (!overlaps)
        return;
    const rule_vector wider = *pieces;
    *pieces = (rule_vector){0};
    for (size_t i = 0; i < wider.count && pieces->count < MOST_PIECES; i++)
        add_difference(pieces, &wider.items[i], other, arena);
    if (pieces->count > MOST_PIECES)
        pieces->count = MOST_PIECES;
}

struct rule_list separate(struct rule_list list, uint32_t otherwise, enum separation separation,
                          struct arena *arena)
{
    list = without_idle_rules(list, otherwise, arena);
    rule_vector rules = {0};
    for (size_t j = 0; j < list.count; j++) {
        const struct rule *rule = &list.rules[j];
        if (rule->verdict == otherwise || rules.count > list.count + MOST_GAINED)
            continue;
        rule_vector pieces = spelled(rule, arena);
        for (const struct rule *earlier = list.rules; earlier < rule; earlier++)
            if (separation == ALL_APART || earlier->verdict != rule->verdict)
                take_away(&pieces, earlier, arena);
        for (size_t i = 0; i < pieces.count; i++)
            must(PUSH(arena, &rules, pieces.items[i]));
    }
    return list_of(rules);
}
