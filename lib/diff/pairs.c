/* One walk over both diagrams, which builds none and visits each pair of nodes once. */
#include "diff/pairs.h"

#include <errno.h>

#include "base/limits.h"
#include "diff/values.h"

/* Two different nodes that some call comes to. A meeting stands after those that it leads to. */
struct meeting {
    bdd a, b;
    uint32_t if_clear, if_set; /* meetings, or AGREED */
    bdd calls;                 /* that go from here to the pair last asked about */
    uint8_t operand, bit;
};

enum { AGREED = 0 };

/* Passing over a meeting is much quicker than a step of other work. */
enum { MEETINGS_PER_STEP = 32 };

struct walk {
    struct pairs *pairs;
    struct bdds *bdds;
    struct arena *arena;
    uint32_t *index; /* a hash table of meetings */
    size_t size;
    struct verdict_pair pair;
};

static uint32_t *place_of(const struct walk *walk, bdd a, bdd b)
{
    const struct meeting *meetings = walk->pairs->meetings.items;
    for (size_t at = (size_t)(((uint64_t)a << 32 | b) * 0x9e3779b97f4a7c15U >> 36);; at++) {
        uint32_t *place = &walk->index[at & (walk->size - 1)];
        if (*place == AGREED || (meetings[*place].a == a && meetings[*place].b == b))
            return place;
    }
}

static int grow(struct walk *walk)
{
    const struct pairs *pairs = walk->pairs;
    if (pairs->meetings.count >= LIMIT_DIAGRAM_NODES)
        return -E2BIG;
    walk->size = walk->size ? walk->size * 2 : 64;
    walk->index = NEW(walk->arena, uint32_t, walk->size);
    if (!walk->index)
        return -ENOMEM;
    for (uint32_t id = AGREED + 1; id < pairs->meetings.count; id++)
        *place_of(walk, pairs->meetings.items[id].a, pairs->meetings.items[id].b) = id;
    return 0;
}

static int remember(struct walk *walk, struct meeting meeting, uint32_t *id)
{
    if (walk->pairs->meetings.count == walk->size / 2)
        TRY(grow(walk));
    *id = (uint32_t)walk->pairs->meetings.count;
    TRY(PUSH(walk->arena, &walk->pairs->meetings, meeting));
    *place_of(walk, meeting.a, meeting.b) = *id;
    return 0;
}

/* It recurses at most once for each bit of the operands. */
static int visit(struct walk *walk, bdd a, bdd b, uint32_t *id)
{
    struct bdds *bdds = walk->bdds;
    *id = a == b ? AGREED : *place_of(walk, a, b);
    if (a == b || *id != AGREED || !scb_bdds_work(bdds, 1))
        return bdds->error;
    struct meeting meeting = {.a = a, .b = b};
    if (scb_bdd_is_end(bdds, a) && scb_bdd_is_end(bdds, b)) {
        TRY(remember(walk, meeting, id));
        walk->pair.verdicts[0] = scb_bdd_evaluate(bdds, a, walk->pair.operands);
        walk->pair.verdicts[1] = scb_bdd_evaluate(bdds, b, walk->pair.operands);
        walk->pair.meeting = *id;
        return PUSH(walk->arena, &walk->pairs->found, walk->pair);
    }
    const struct bdd_halves halves = scb_bdd_halves(bdds, a, b);
    meeting.operand = (uint8_t)halves.operand;
    meeting.bit = (uint8_t)__builtin_ctzll(halves.bit);
    TRY(visit(walk, halves.if_clear[0], halves.if_clear[1], &meeting.if_clear));
    walk->pair.operands[halves.operand] |= halves.bit;
    TRY(visit(walk, halves.if_set[0], halves.if_set[1], &meeting.if_set));
    walk->pair.operands[halves.operand] &= ~halves.bit;
    return remember(walk, meeting, id);
}

int scb_differing_pairs(struct pairs *pairs, struct bdds *bdds, const bdd diagrams[2],
                        struct arena *arena)
{
    *pairs = (struct pairs){0};
    struct walk walk = {.pairs = pairs, .bdds = bdds, .arena = arena};
    TRY(PUSH(arena, &pairs->meetings, (struct meeting){0}));
    TRY(grow(&walk));
    uint32_t first;
    return visit(&walk, diagrams[0], diagrams[1], &first);
}

bdd scb_pair_calls(struct pairs *pairs, const struct verdict_pair *pair, struct bdds *sets)
{
    struct meeting *meetings = pairs->meetings.items;
    const size_t count = pairs->meetings.count;
    if (!scb_bdds_work(sets, count / MEETINGS_PER_STEP))
        return BDD_NONE;
    for (size_t id = AGREED + 1; id < count; id++) {
        struct meeting *here = &meetings[id];
        if (id == pair->meeting)
            here->calls = BDD_ALL;
        else
            here->calls = bit_choice(sets, here->operand, UINT64_C(1) << here->bit,
                                     meetings[here->if_set].calls, meetings[here->if_clear].calls);
    }
    return meetings[count - 1].calls;
}
