/* One walk over both diagrams, which builds none and visits each pair of nodes once. */
#include "inspect/pairs.h"

#include <errno.h>

#include "base/limits.h"

struct walk {
    struct bdds *bdds;
    struct arena *arena;
    uint64_t *seen; /* a hash set of pairs of different nodes, so none is 0 */
    size_t count, size;
    struct verdict_pair pair;
    void (*each)(void *data, const struct verdict_pair *pair);
    void *data;
};

static uint64_t *place_of(const struct walk *walk, uint64_t key)
{
    for (size_t at = (size_t)(key * 0x9e3779b97f4a7c15U >> 36);; at++) {
        uint64_t *place = &walk->seen[at & (walk->size - 1)];
        if (!*place || *place == key)
            return place;
    }
}

static int grow(struct walk *walk)
{
    const struct walk old = *walk;
    if (old.count >= LIMIT_DIAGRAM_NODES)
        return -E2BIG;
    walk->size = old.size ? old.size * 2 : 64;
    walk->seen = NEW(walk->arena, uint64_t, walk->size);
    if (!walk->seen)
        return -ENOMEM;
    for (size_t i = 0; i < old.size; i++)
        if (old.seen[i])
            *place_of(walk, old.seen[i]) = old.seen[i];
    return 0;
}

/* It recurses at most once for each bit of the operands. */
static int visit(struct walk *walk, bdd a, bdd b)
{
    struct bdds *bdds = walk->bdds;
    if (a == b)
        return 0;
    if (walk->count == walk->size / 2)
        TRY(grow(walk));
    const uint64_t key = (uint64_t)a << 32 | b;
    uint64_t *place = place_of(walk, key);
    if (*place || !scb_bdds_work(bdds, 1))
        return bdds->error;
    *place = key;
    walk->count++;
    if (scb_bdd_is_end(bdds, a) && scb_bdd_is_end(bdds, b)) {
        walk->pair.verdicts[0] = scb_bdd_evaluate(bdds, a, walk->pair.operands);
        walk->pair.verdicts[1] = scb_bdd_evaluate(bdds, b, walk->pair.operands);
        walk->each(walk->data, &walk->pair);
        return 0;
    }
    const struct bdd_halves halves = scb_bdd_halves(bdds, a, b);
    TRY(visit(walk, halves.if_clear[0], halves.if_clear[1]));
    walk->pair.operands[halves.operand] |= halves.bit;
    TRY(visit(walk, halves.if_set[0], halves.if_set[1]));
    walk->pair.operands[halves.operand] &= ~halves.bit;
    return 0;
}

int scb_differing_pairs(struct bdds *bdds, const bdd diagrams[2],
                        void (*each)(void *data, const struct verdict_pair *pair), void *data)
{
    SCOPED_ARENA arena = {0};
    struct walk walk = {.bdds = bdds, .arena = &arena, .each = each, .data = data};
    return visit(&walk, diagrams[0], diagrams[1]);
}
