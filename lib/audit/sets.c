#include "audit/sets.h"

struct visit {
    uint32_t walk;
    bdd result;
};

/* A node, as the bit that it tests and where it leads. */
struct fork_on_bit {
    unsigned operand, bit;
    bdd if_clear, if_set;
};

/* Rebuilds a diagram from its ends up. */
struct walk {
    struct sets *sets;
    bdd (*rebuild)(struct walk *walk, struct fork_on_bit fork);
    bool (*test)(uint32_t verdict); /* NULL leaves the ends as they are */
    unsigned operand;
    uint64_t mask, value;
    unsigned read;
};

static struct fork_on_bit fork_of(const struct bdds *bdds, bdd diagram)
{
    const struct bdd_node node = bdds->nodes.items[diagram];
    struct fork_on_bit fork = {0, 63 - node.variable % 64, node.if_clear, node.if_set};
    while (bdds->order.place[fork.operand] != node.variable / 64)
        fork.operand++;
    return fork;
}

/* The depth is at most the number of variables. */
static bdd visit(struct walk *walk, bdd diagram)
{
    struct sets *sets = walk->sets;
    if (scb_bdd_is_end(&sets->bdds, diagram))
        return walk->test ? walk->test(scb_bdd_evaluate(&sets->bdds, diagram, NULL)) : diagram;
    struct visit *known = &sets->visits[diagram];
    if (known->walk != sets->walk && scb_bdds_work(&sets->bdds, 1))
        *known = (struct visit){sets->walk, walk->rebuild(walk, fork_of(&sets->bdds, diagram))};
    return known->result;
}

static bdd start(struct walk *walk, bdd diagram)
{
    struct sets *sets = walk->sets;
    struct bdds *bdds = &sets->bdds;
    if (!bdds->error && sets->visit_count < bdds->nodes.count) {
        sets->visit_count = bdds->index_size / 2;
        sets->visits = NEW(bdds->arena, struct visit, sets->visit_count);
        if (!sets->visits)
            bdds->error = -ENOMEM;
    }
    sets->walk++;
    return bdds->error ? BDD_NONE : visit(walk, diagram);
}

/* Forks on the same bit of `operand`. */
static bdd copy_to(struct walk *walk, struct fork_on_bit fork, unsigned operand)
{
    struct sets *sets = walk->sets;
    bdd *bit = &sets->bits[operand][fork.bit];
    if (*bit == BDD_NONE)
        *bit = calls_with(sets, operand, UINT64_C(1) << fork.bit, UINT64_MAX);
    const bdd if_set = visit(walk, fork.if_set);
    return scb_bdd_choose(&sets->bdds, *bit, if_set, visit(walk, fork.if_clear));
}

static bdd copy(struct walk *walk, struct fork_on_bit fork)
{
    walk->read |= 1U << fork.operand;
    return copy_to(walk, fork, fork.operand);
}

bdd scb_calls_where(struct sets *sets, bdd verdicts, bool (*test)(uint32_t verdict), unsigned *read)
{
    struct walk walk = {sets, copy, .test = test};
    const bdd calls = start(&walk, verdicts);
    if (read)
        *read = walk.read;
    return calls;
}

static bdd take_given_way(struct walk *walk, struct fork_on_bit fork)
{
    if (fork.operand != walk->operand || !(walk->mask >> fork.bit & 1))
        return copy(walk, fork);
    return visit(walk, walk->value >> fork.bit & 1 ? fork.if_set : fork.if_clear);
}

bdd scb_calls_given(struct sets *sets, bdd set, unsigned operand, uint64_t mask, uint64_t value)
{
    struct walk walk = {sets, take_given_way, .operand = operand, .mask = mask, .value = value};
    return start(&walk, set);
}

static bdd take_both_ways(struct walk *walk, struct fork_on_bit fork)
{
    if (fork.operand == walk->operand)
        return copy_to(walk, fork, 0);
    const bdd if_set = visit(walk, fork.if_set);
    return set_and(walk->sets, if_set, visit(walk, fork.if_clear));
}

bdd scb_values_always(struct sets *sets, bdd set, unsigned operand)
{
    struct walk walk = {sets, take_both_ways, .operand = operand};
    return start(&walk, set);
}
