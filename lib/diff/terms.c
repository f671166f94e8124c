/*
 * A term is a box: a set of values for each operand. Each box starts as the least call that none
 * holds yet, and grows as far as the set allows, so boxes may overlap but few are needed.
 */
#include "diff/terms.h"

#include <errno.h>

#include "diff/values.h"

struct box {
    bdd sides[OPERAND_COUNT];
};

static bdd calls_of(struct bdds *bdds, const struct box *box, size_t ignored)
{
    bdd calls = BDD_ALL;
    for (size_t i = OPERAND_COUNT; i--;)
        if (i != ignored)
            calls = bdd_both(bdds, box->sides[i], calls);
    return calls;
}

/* The values that one operand takes in the set. */
static bdd project(struct value_sets *sets, bdd set, size_t operand)
{
    struct bdds *bdds = &sets->bdds;
    if (set == BDD_NONE || set == BDD_ALL)
        return set;
    struct mark *mark = &sets->marks.items[set];
    if (mark->round == sets->round || !scb_bdds_work(bdds, 1))
        return mark->result;
    const struct bdd_halves halves = scb_bdd_halves(bdds, set, set);
    if (bdds->order.place[halves.operand] > bdds->order.place[operand])
        return BDD_ALL;
    const bdd if_clear = project(sets, halves.if_clear[0], operand);
    const bdd if_set = project(sets, halves.if_set[0], operand);
    const bdd result = halves.operand == operand
                           ? bit_choice(bdds, operand, halves.bit, if_set, if_clear)
                           : scb_bdd_choose(bdds, if_set, BDD_ALL, if_clear);
    *mark = (struct mark){sets->round, result};
    return result;
}

/* The calls outside the set that the box would take in if it left one operand free. */
static bdd spill(struct bdds *bdds, const struct box *box, size_t operand, bdd set)
{
    return set_without(bdds, calls_of(bdds, box, operand), set);
}

static struct box grow_box(struct value_sets *sets, bdd set, bdd left)
{
    struct bdds *bdds = &sets->bdds;
    uint64_t seed[OPERAND_COUNT];
    scb_bdd_example(bdds, left, seed);
    struct box box;
    for (size_t i = 0; i < OPERAND_COUNT; i++)
        box.sides[i] = masked_values(bdds, i, UINT64_MAX, seed[i], AT);
    /* Widening one operand could tie down another that need not be named at all. */
    for (size_t i = 0; i < OPERAND_COUNT; i++)
        if (spill(bdds, &box, i, set) == BDD_NONE)
            box.sides[i] = BDD_ALL;
    for (size_t i = 0; i < OPERAND_COUNT; i++) {
        if (box.sides[i] == BDD_ALL)
            continue;
        const bdd outside = spill(bdds, &box, i, set);
        if (scb_begin_walk(sets))
            box.sides[i] = set_without(bdds, BDD_ALL, project(sets, outside, i));
    }
    return box;
}

/* Leaves the term empty if nothing true can be said in the room. Says whether it is the whole box.
 */
static bool describe_box(struct value_sets *sets, const struct box *box, size_t room,
                         struct description *term)
{
    size_t named = 0;
    for (size_t i = 0; i < OPERAND_COUNT; i++)
        named += box->sides[i] != BDD_ALL;
    term->count = 0;
    if (room < named)
        return false;
    bool whole = true;
    for (size_t i = 0; i < OPERAND_COUNT; i++) {
        if (box->sides[i] == BDD_ALL)
            continue;
        struct description side;
        named--;
        scb_describe_values(sets, box->sides[i], i, room - term->count - named, &side);
        if (!side.count) {
            term->count = 0;
            return false;
        }
        whole &= side.whole;
        for (size_t j = 0; j < side.count; j++)
            term->tests[term->count++] = side.tests[j];
    }
    return whole;
}

static int describe_set(struct value_sets *sets, bdd set, struct scbpf_difference *difference,
                        struct arena *arena)
{
    struct bdds *bdds = &sets->bdds;
    VECTOR(struct scbpf_term) terms = {0};
    size_t room = LIMIT_SET_TESTS;
    bool whole = !bdds->error;
    for (bdd left = set; whole && left != BDD_NONE;) {
        const struct box box = grow_box(sets, set, left);
        left = set_without(bdds, left, calls_of(bdds, &box, OPERAND_COUNT));
        struct description term;
        term.count = 0;
        whole = !bdds->error && describe_box(sets, &box, room, &term);
        if (!term.count)
            break;
        const struct scbpf_term kept = {
            scb_copy(arena, term.tests, term.count * sizeof *term.tests), term.count};
        TRY(kept.tests ? PUSH(arena, &terms, kept) : -ENOMEM);
        room -= term.count;
    }
    difference->terms = terms.items;
    difference->term_count = terms.count;
    difference->cut_short = !whole;
    return bdds->error == -ENOMEM ? -ENOMEM : 0;
}

int scb_describe_pair(struct scbpf_difference *difference, struct pairs *pairs,
                      const struct verdict_pair *pair, struct bdd_order order, size_t *budget,
                      struct arena *arena)
{
    difference->cut_short = true;
    if (!*budget)
        return 0;
    const struct abi *abi =
        scb_abi_of_call(difference->example.audit_arch, difference->example.number);
    struct value_sets sets = {.width = abi ? abi_width(abi) : UINT64_MAX};
    TRY(scb_bdds_init(&sets.bdds, *budget < LIMIT_SET_WORK ? *budget : LIMIT_SET_WORK, arena));
    sets.bdds.order = order;
    TRY(describe_set(&sets, scb_pair_calls(pairs, pair, &sets.bdds), difference, arena));
    *budget -= sets.bdds.steps < *budget ? sets.bdds.steps : *budget;
    return 0;
}
