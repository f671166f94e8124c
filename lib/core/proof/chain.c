#include "proof/chain.h"

#include <errno.h>

#include "proof/conditions.h"

struct checker {
    struct machine *machine;
    struct bdds *bdds;
    const struct abi *abi;
};

static void mark_links(const struct link *link, bool *stops, size_t length)
{
    for (; link; link = link->next) {
        if (link->pc < length)
            stops[link->pc] = true;
        mark_links(link->inner, stops, length);
    }
}

bool *scb_outline_stops(const struct outline *outline, size_t length, struct arena *arena)
{
    bool *stops = NEW(arena, bool, length);
    for (size_t i = 0; stops && i < outline->chains.count; i++)
        mark_links(outline->chains.items[i].first, stops, length);
    return stops;
}

int scb_chain_arrange(const struct chain *chain, struct rule_list *rules, struct arena *arena)
{
    if (!chain->order)
        return 0;
    const struct rule *given = rules->rules;
    const size_t count = rules->count;
    if (chain->order_count != count)
        return -ENOLINK;
    struct rule *arranged = NEW(arena, struct rule, count);
    bool *taken = NEW(arena, bool, count);
    if (!arranged || !taken)
        return -ENOMEM;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && given[end].verdict == given[first].verdict)
            end++;
        for (size_t i = first; i < end; i++) {
            const size_t from = chain->order[i];
            if (from < first || from >= end || taken[from])
                return -ENOLINK;
            taken[from] = true;
            arranged[i] = given[from];
        }
    }
    rules->rules = arranged;
    return 0;
}

static bool share_condition(struct rule_list list, uint32_t position)
{
    for (const struct rule *rule = list.rules; rule < list.rules + list.count; rule++)
        if (rule->count <= position ||
            !same_condition(&rule->conditions[position], &list.rules->conditions[position]))
            return false;
    return true;
}

/* No diagram but an end is kept from one link to the next, so each can have the order it likes. */
static void order_for(struct bdds *bdds, struct rule_list list)
{
    size_t weights[OPERAND_COUNT] = {0};
    scb_weigh_operands(list, weights);
    scb_bdds_order(bdds, weights);
}

static bool links_hold(const struct checker *checker, const struct link *link,
                       struct rule_list rules, uint32_t assumed, bdd end);

static bool link_holds(const struct checker *checker, const struct link *link, struct rule_list own,
                       uint32_t assumed, bdd miss)
{
    struct bdds *bdds = checker->bdds;
    if (link->inner && (!share_condition(own, assumed) ||
                        !links_hold(checker, link->inner, own, assumed + 1, miss)))
        return false;
    order_for(bdds, own);
    bdd wanted;
    if (link->inner) {
        const bdd shared = scb_condition_calls(bdds, &own.rules->conditions[assumed], checker->abi);
        wanted = scb_bdd_choose(bdds, shared, scb_bdd_stop(bdds, link->inner->pc), miss);
    } else {
        wanted = scb_rules_verdicts(bdds, own, assumed, checker->abi, miss);
    }
    bdd found;
    return link->pc < checker->machine->program->length &&
           scb_machine_resume(checker->machine, link->pc, &found) && found == wanted &&
           !bdds->error;
}

/* The links must take all the rules between them, in their order. */
static bool links_hold(const struct checker *checker, const struct link *link,
                       struct rule_list rules, uint32_t assumed, bdd end)
{
    const size_t mark = checker->bdds->nodes.count;
    for (; link; link = link->next) {
        if (!link->rule_count || link->rule_count > rules.count)
            return false;
        const struct rule_list own = {rules.rules, link->rule_count};
        const bdd miss = link->next ? scb_bdd_stop(checker->bdds, link->next->pc) : end;
        if (!link_holds(checker, link, own, assumed, miss))
            return false;
        scb_bdds_collect(checker->bdds, mark, BDD_NONE);
        rules = (struct rule_list){rules.rules + own.count, rules.count - own.count};
    }
    return rules.count == 0;
}

bool scb_chain_holds(struct machine *machine, const struct chain *chain, struct rule_list rules,
                     bdd otherwise)
{
    const struct checker checker = {machine, machine->bdds, chain->abi};
    const struct bdd_order order = checker.bdds->order;
    const bool holds = links_hold(&checker, chain->first, rules, 0, otherwise);
    checker.bdds->order = order;
    return holds;
}
