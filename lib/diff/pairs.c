/* One walk over both diagrams, which builds none and visits each pair of nodes once. */
#include "diff/pairs.h"

#include <errno.h>

#include "base/limits.h"
#include "diff/values.h"

/* Two different nodes that some call comes to. Such a pair stands after those that it leads to. */
struct node_pair {
    bdd a, b;
    uint32_t if_clear, if_set; /* node pairs, or AGREED */
    bdd calls;                 /* that go from here to the pair last asked about */
    uint8_t operand, bit;
};

enum { AGREED = 0 };

/* Passing over a node pair is much quicker than a step of other work. */
enum { NODE_PAIRS_PER_STEP = 32 };

struct finder {
    struct pairs *pairs;
    struct bdds *bdds;
    struct arena *arena;
    uint32_t *index; /* a hash table of those node pairs */
    size_t size;
    struct verdict_pair pair;
};

static uint32_t *place_of(const struct finder *finder, bdd a, bdd b)
{
    const struct node_pair *node_pairs = finder->pairs->node_pairs.items;
    for (size_t at = (size_t)(((uint64_t)a << 32 | b) * 0x9e3779b97f4a7c15U >> 36);; at++) {
        uint32_t *place = &finder->index[at & (finder->size - 1)];
        if (*place == AGREED || (node_pairs[*place].a == a && node_pairs[*place].b == b))
            return place;
    }
}

static int grow(struct finder *finder)
{
    const struct pairs *pairs = finder->pairs;
    if (pairs->node_pairs.count >= LIMIT_DIAGRAM_NODES)
        return -E2BIG;
    finder->size = finder->size ? finder->size * 2 : 64;
    finder->index = NEW(finder->arena, uint32_t, finder->size);
    if (!finder->index)
        return -ENOMEM;
    for (uint32_t id = AGREED + 1; id < pairs->node_pairs.count; id++)
        *place_of(finder, pairs->node_pairs.items[id].a, pairs->node_pairs.items[id].b) = id;
    return 0;
}

static int remember(struct finder *finder, struct node_pair node_pair, uint32_t *id)
{
    if (finder->pairs->node_pairs.count == finder->size / 2)
        TRY(grow(finder));
    *id = (uint32_t)finder->pairs->node_pairs.count;
    TRY(PUSH(finder->arena, &finder->pairs->node_pairs, node_pair));
    *place_of(finder, node_pair.a, node_pair.b) = *id;
    return 0;
}

/* It recurses at most once for each bit of the operands. */
static int visit(struct finder *finder, bdd a, bdd b, uint32_t *id)
{
    struct bdds *bdds = finder->bdds;
    *id = a == b ? AGREED : *place_of(finder, a, b);
    if (a == b || *id != AGREED || !scb_bdds_work(bdds, 1))
        return bdds->error;
    struct node_pair node_pair = {.a = a, .b = b};
    if (scb_bdd_is_end(bdds, a) && scb_bdd_is_end(bdds, b)) {
        TRY(remember(finder, node_pair, id));
        finder->pair.verdicts[0] = scb_bdd_evaluate(bdds, a, finder->pair.operands);
        finder->pair.verdicts[1] = scb_bdd_evaluate(bdds, b, finder->pair.operands);
        finder->pair.node_pair = *id;
        return PUSH(finder->arena, &finder->pairs->found, finder->pair);
    }
    const struct bdd_halves halves = scb_bdd_halves(bdds, a, b);
    node_pair.operand = (uint8_t)halves.operand;
    node_pair.bit = (uint8_t)__builtin_ctzll(halves.bit);
    TRY(visit(finder, halves.if_clear[0], halves.if_clear[1], &node_pair.if_clear));
    finder->pair.operands[halves.operand] |= halves.bit;
    TRY(visit(finder, halves.if_set[0], halves.if_set[1], &node_pair.if_set));
    finder->pair.operands[halves.operand] &= ~halves.bit;
    return remember(finder, node_pair, id);
}

int scb_differing_pairs(struct pairs *pairs, struct bdds *bdds, const bdd diagrams[2],
                        struct arena *arena)
{
    *pairs = (struct pairs){0};
    struct finder finder = {.pairs = pairs, .bdds = bdds, .arena = arena};
    TRY(PUSH(arena, &pairs->node_pairs, (struct node_pair){0}));
    TRY(grow(&finder));
    uint32_t first;
    return visit(&finder, diagrams[0], diagrams[1], &first);
}

bdd scb_pair_calls(struct pairs *pairs, const struct verdict_pair *pair, struct bdds *sets)
{
    struct node_pair *node_pairs = pairs->node_pairs.items;
    const size_t count = pairs->node_pairs.count;
    if (!scb_bdds_work(sets, count / NODE_PAIRS_PER_STEP))
        return BDD_NONE;
    for (size_t id = AGREED + 1; id < count; id++) {
        struct node_pair *here = &node_pairs[id];
        if (id == pair->node_pair)
            here->calls = BDD_ALL;
        else
            here->calls =
                bit_choice(sets, here->operand, UINT64_C(1) << here->bit,
                           node_pairs[here->if_set].calls, node_pairs[here->if_clear].calls);
    }
    return node_pairs[count - 1].calls;
}
