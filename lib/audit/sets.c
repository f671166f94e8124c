#include "audit/sets.h"

struct memo {
    uint32_t pass;
    bdd result;
};

/* A node, as the bit that it tests and where it leads. */
struct branch {
    unsigned operand, bit;
    bdd if_clear, if_set;
};

/* Rebuilds a diagram from its ends up. */
struct rewrite {
    struct sets *sets;
    bdd (*rebuild)(struct rewrite *rewrite, struct branch branch);
    bool (*test)(uint32_t verdict); /* NULL leaves the ends as they are */
    unsigned operand;
    uint64_t mask, value;
    unsigned read;
};

static struct branch branch_of(const struct bdds *bdds, bdd diagram)
{
    const struct bdd_node node = bdds->nodes.items[diagram];
    struct branch branch = {0, 63 - node.variable % 64, node.if_clear, node.if_set};
    while (bdds->order.place[branch.operand] != node.variable / 64)
        branch.operand++;
    return branch;
}

/* The depth is at most the number of variables. */
static bdd rewrite_node(struct rewrite *rewrite, bdd diagram)
{
    struct sets *sets = rewrite->sets;
    if (scb_bdd_is_end(&sets->bdds, diagram))
        return rewrite->test ? rewrite->test(scb_bdd_evaluate(&sets->bdds, diagram, NULL))
                             : diagram;
    struct memo *known = &sets->memos[diagram];
    if (known->pass != sets->pass && scb_bdds_work(&sets->bdds, 1))
        *known =
            (struct memo){sets->pass, rewrite->rebuild(rewrite, branch_of(&sets->bdds, diagram))};
    return known->result;
}

static bdd run_rewrite(struct rewrite *rewrite, bdd diagram)
{
    struct sets *sets = rewrite->sets;
    struct bdds *bdds = &sets->bdds;
    if (!bdds->error && sets->memo_count < bdds->nodes.count) {
        sets->memo_count = bdds->nodes.capacity;
        sets->memos = NEW(bdds->arena, struct memo, sets->memo_count);
        if (!sets->memos)
            bdds->error = -ENOMEM;
    }
    sets->pass++;
    return bdds->error ? BDD_NONE : rewrite_node(rewrite, diagram);
}

/* Branches on the same bit of `operand`. */
static bdd copy_to(struct rewrite *rewrite, struct branch branch, unsigned operand)
{
    struct sets *sets = rewrite->sets;
    bdd *bit = &sets->bits[operand][branch.bit];
    if (*bit == BDD_NONE)
        *bit = calls_with(sets, operand, UINT64_C(1) << branch.bit, UINT64_MAX);
    const bdd if_set = rewrite_node(rewrite, branch.if_set);
    return scb_bdd_choose(&sets->bdds, *bit, if_set, rewrite_node(rewrite, branch.if_clear));
}

static bdd copy(struct rewrite *rewrite, struct branch branch)
{
    rewrite->read |= 1U << branch.operand;
    return copy_to(rewrite, branch, branch.operand);
}

bdd scb_calls_where(struct sets *sets, bdd verdicts, bool (*test)(uint32_t verdict), unsigned *read)
{
    struct rewrite rewrite = {sets, copy, .test = test};
    const bdd calls = run_rewrite(&rewrite, verdicts);
    if (read)
        *read = rewrite.read;
    return calls;
}

static bdd follow_given_bit(struct rewrite *rewrite, struct branch branch)
{
    if (branch.operand != rewrite->operand || !(rewrite->mask >> branch.bit & 1))
        return copy(rewrite, branch);
    return rewrite_node(rewrite,
                        rewrite->value >> branch.bit & 1 ? branch.if_set : branch.if_clear);
}

bdd scb_calls_given(struct sets *sets, bdd set, unsigned operand, uint64_t mask, uint64_t value)
{
    struct rewrite rewrite = {sets, follow_given_bit, .operand = operand, .mask = mask,
                              .value = value};
    return run_rewrite(&rewrite, set);
}

static bdd require_both(struct rewrite *rewrite, struct branch branch)
{
    if (branch.operand == rewrite->operand)
        return copy_to(rewrite, branch, 0);
    const bdd if_set = rewrite_node(rewrite, branch.if_set);
    return set_and(rewrite->sets, if_set, rewrite_node(rewrite, branch.if_clear));
}

bdd scb_values_always(struct sets *sets, bdd set, unsigned operand)
{
    struct rewrite rewrite = {sets, require_both, .operand = operand};
    return run_rewrite(&rewrite, set);
}
