#include "proof/chain.h"

#include <errno.h>

#include "proof/conditions.h"

struct checker {
    struct machine *machine;
    struct bdds *bdds;
    const struct abi *abi;
    bdd past_gate; /* where a call that matches goes on to; BDD_OPEN if it gets the verdict */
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
        for (size_t j = 0; j < outline->chains.items[i].stage_count; j++)
            mark_links(outline->chains.items[i].stages[j].link, stops, length);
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

/* Writes each rule's mask at `position` as two conditions, on its high half and on its low half.
 * The rules match what they did before. */
static int halve_masks(struct rule_list *list, uint32_t position, struct arena *arena)
{
    struct rule *halved = NEW(arena, struct rule, list->count);
    if (!halved)
        return -ENOMEM;
    for (size_t i = 0; i < list->count; i++) {
        const struct rule *rule = &list->rules[i];
        halved[i] = *rule;
        if (rule->count <= position || rule->conditions[position].op != OP_MASKED_EQ)
            continue;
        struct condition *conditions = NEW(arena, struct condition, ++halved[i].count);
        if (!conditions)
            return -ENOMEM;
        for (uint32_t to = 0; to <= rule->count; to++)
            conditions[to] = rule->conditions[to > position ? to - 1 : to];
        struct condition *high = &conditions[position];
        struct condition *low = high + 1;
        low->value &= UINT32_MAX;
        low->expected &= UINT32_MAX;
        high->value -= low->value;
        high->expected -= low->expected;
        halved[i].conditions = conditions;
    }
    list->rules = halved;
    return 0;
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
    if (link->inner && !share_condition(own, assumed) &&
        halve_masks(&own, assumed, bdds->arena) < 0) {
        bdds->error = -ENOMEM;
        return false;
    }
    if (link->inner && (!share_condition(own, assumed) ||
                        !links_hold(checker, link->inner, own, assumed + 1, miss)))
        return false;
    order_for(bdds, own);
    bdd wanted;
    if (link->inner) {
        const bdd shared = scb_condition_calls(bdds, &own.rules->conditions[assumed], checker->abi);
        wanted = scb_bdd_choose(bdds, shared, scb_bdd_stop(bdds, link->inner->pc), miss);
    } else if (checker->past_gate != BDD_OPEN) {
        const bdd verdicts = scb_rules_verdicts(bdds, own, assumed, checker->abi, BDD_OPEN);
        wanted = scb_bdd_choose(bdds, scb_bdd_differ(bdds, verdicts, BDD_OPEN), checker->past_gate,
                                miss);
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

/* A rule that reads alike cannot match in a stage if an earlier one has tried it. */
static bool was_tried(const struct chain *chain, const struct stage *stage)
{
    for (const struct stage *earlier = chain->stages; earlier < stage; earlier++)
        if (earlier->kind == STAGE_DECIDE && earlier->first <= stage->first &&
            earlier->end >= stage->end)
            return true;
    return false;
}

bool scb_chain_fits(const struct chain *chain, size_t rule_count)
{
    for (size_t i = 0; i < chain->stage_count; i++) {
        const struct stage *stage = &chain->stages[i];
        if (stage->first >= stage->end || stage->end > rule_count ||
            (stage->reading != READING_REGISTERS && stage->reading != READING_NARROW) ||
            (stage->kind == STAGE_REPEAT && !was_tried(chain, stage)) ||
            (stage->kind == STAGE_RETURN) != !stage->link)
            return false;
    }
    return chain->stage_count && chain->stages->link;
}

/* `next` is the end that stands for the later stages. */
static bool stage_holds(struct machine *machine, const struct stage *stage, struct rule_list own,
                        struct callee callee, bdd next, bdd otherwise)
{
    struct bdds *bdds = machine->bdds;
    if ((stage->kind == STAGE_REPEAT &&
         scb_list_drop_alike(&own, callee, scb_is_proved_alike, bdds->arena) < 0) ||
        (stage->reading == READING_NARROW && scb_list_narrow(&own, callee, bdds->arena) < 0)) {
        bdds->error = -ENOMEM;
        return false;
    }
    const bool is_gate = stage->kind == STAGE_GATE;
    const struct checker checker = {machine, bdds, callee.abi, is_gate ? next : BDD_OPEN};
    return links_hold(&checker, stage->link, own, 0, is_gate ? otherwise : next);
}

bool scb_chain_holds(struct machine *machine, const struct chain *chain, struct rule_list rules,
                     struct callee callee, bdd otherwise)
{
    struct bdds *bdds = machine->bdds;
    const struct bdd_order order = bdds->order;
    bool holds = true;
    bdd next = otherwise;
    for (size_t i = chain->stage_count; holds && i-- > 0;) {
        const struct stage *stage = &chain->stages[i];
        const struct rule_list own = {rules.rules + stage->first, stage->end - stage->first};
        holds = !stage->link || stage_holds(machine, stage, own, callee, next, otherwise);
        next = stage->link ? scb_bdd_stop(bdds, stage->link->pc)
                           : scb_bdd_value(bdds, own.rules->verdict);
    }
    bdds->order = order;
    return holds;
}
