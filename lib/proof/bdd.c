#include "proof/bdd.h"

#include <errno.h>
#include <string.h>

#include "base/limits.h"

/* Variable 0 is the top bit of the first operand. */
enum { END = OPERAND_COUNT * 64 };

#define NO_DIAGRAM UINT32_MAX

/* A remembered result; `set` is NO_DIAGRAM for scb_bdd_differ(). */
struct bdd_result {
    bdd set, a, b, result;
};

static size_t hash(uint32_t a, uint32_t b, uint32_t c)
{
    const uint64_t sum =
        a * 0x9e3779b97f4a7c15U + b * 0xc2b2ae3d27d4eb4fU + c * 0x165667b19e3779f9U;
    return (size_t)(sum >> 36);
}

static bdd *place_of(const struct bdds *bdds, struct bdd_node node)
{
    for (size_t at = hash(node.variable, node.if_clear, node.if_set);; at++) {
        bdd *place = &bdds->index[at & (bdds->index_size - 1)];
        if (!*place || memcmp(&bdds->nodes.items[*place], &node, sizeof node) == 0)
            return place;
    }
}

static int resize(struct bdds *bdds, size_t size)
{
    bdd *index = NEW(bdds->arena, bdd, size);
    struct bdd_result *results = NEW(bdds->arena, struct bdd_result, size / 8);
    if (!index || !results)
        return -ENOMEM;
    TRY(RESERVE(bdds->arena, &bdds->nodes, size / 2 - bdds->nodes.count));
    bdds->index = index;
    bdds->results = results;
    bdds->index_size = size;
    for (bdd id = BDD_ALL + 1; id < bdds->nodes.count; id++)
        *place_of(bdds, bdds->nodes.items[id]) = id;
    return 0;
}

int scb_bdds_init(struct bdds *bdds, const size_t masks[OPERAND_COUNT], struct arena *arena)
{
    *bdds = (struct bdds){.arena = arena};
    for (size_t i = 0; i < OPERAND_COUNT; i++)
        for (size_t j = 0; j < i; j++)
            bdds->place[masks && masks[j] > masks[i] ? j : i]++;
    TRY(resize(bdds, 4096));
    for (uint32_t value = BDD_NONE; value <= BDD_ALL; value++)
        bdds->nodes.items[bdds->nodes.count++] = (struct bdd_node){END, value, value};
    return 0;
}

bool scb_bdds_work(struct bdds *bdds, size_t steps)
{
    bdds->steps += steps;
    if (bdds->steps > LIMIT_WORK && !bdds->error)
        bdds->error = -E2BIG;
    return !bdds->error;
}

static bdd intern(struct bdds *bdds, struct bdd_node node)
{
    if (!bdds->error && bdds->nodes.count == bdds->index_size / 2)
        bdds->error =
            bdds->nodes.count >= LIMIT_DIAGRAM_NODES ? -E2BIG : resize(bdds, bdds->index_size * 2);
    if (bdds->error)
        return BDD_NONE;
    bdd *place = place_of(bdds, node);
    if (!*place) {
        *place = (bdd)bdds->nodes.count;
        bdds->nodes.items[bdds->nodes.count++] = node;
    }
    return *place;
}

static bdd branch(struct bdds *bdds, uint32_t variable, bdd if_clear, bdd if_set)
{
    return if_clear == if_set ? if_set
                              : intern(bdds, (struct bdd_node){variable, if_clear, if_set});
}

bdd scb_bdd_value(struct bdds *bdds, uint32_t value)
{
    return value <= BDD_ALL ? value : intern(bdds, (struct bdd_node){END, value, value});
}

bool scb_bdd_is_value(const struct bdds *bdds, bdd diagram)
{
    return bdds->nodes.items[diagram].variable == END;
}

/* The highest bit at which field and value differ decides, so build from the lowest up. */
bdd scb_bdd_compare(struct bdds *bdds, struct bit_field field, uint64_t value, bool below, bool at,
                    bool above)
{
    bdd rest = at;
    for (unsigned bit = 0; bit < 64 && (field.mask | value) >> bit; bit++) {
        const bool wanted = value >> bit & 1;
        const uint32_t variable = bdds->place[field.operand] * 64U + 63 - field.shift - bit;
        if (field.mask >> bit & 1)
            rest =
                wanted ? branch(bdds, variable, below, rest) : branch(bdds, variable, rest, above);
        else if (wanted)
            rest = below;
    }
    scb_bdds_work(bdds, 16);
    return rest;
}

static uint32_t first_variable(const struct bdds *bdds, bdd a, uint32_t other)
{
    const uint32_t variable = bdds->nodes.items[a].variable;
    return variable < other ? variable : other;
}

static bdd given(const struct bdds *bdds, bdd diagram, uint32_t variable, bool set)
{
    const struct bdd_node *node = &bdds->nodes.items[diagram];
    if (node->variable != variable)
        return diagram;
    return set ? node->if_set : node->if_clear;
}

static struct bdd_result *result_of(const struct bdds *bdds, bdd set, bdd a, bdd b)
{
    return &bdds->results[hash(set, a, b) & (bdds->index_size / 8 - 1)];
}

/* Both operations split on the first variable and remember what they find. */
static bdd split(struct bdds *bdds, bdd set, bdd a, bdd b)
{
    const struct bdd_result *known = result_of(bdds, set, a, b);
    if (known->set == set && known->a == a && known->b == b)
        return known->result;
    if (!scb_bdds_work(bdds, 1))
        return BDD_NONE;
    uint32_t variable = first_variable(bdds, a, first_variable(bdds, b, END));
    if (set != NO_DIAGRAM)
        variable = first_variable(bdds, set, variable);
    bdd halves[2];
    for (int bit = 0; bit <= 1; bit++) {
        const bdd a_half = given(bdds, a, variable, bit);
        const bdd b_half = given(bdds, b, variable, bit);
        halves[bit] = set == NO_DIAGRAM
                          ? scb_bdd_differ(bdds, a_half, b_half)
                          : scb_bdd_choose(bdds, given(bdds, set, variable, bit), a_half, b_half);
    }
    const bdd result = branch(bdds, variable, halves[0], halves[1]);
    if (!bdds->error)
        *result_of(bdds, set, a, b) = (struct bdd_result){set, a, b, result};
    return result;
}

bdd scb_bdd_choose(struct bdds *bdds, bdd set, bdd inside, bdd outside)
{
    if (set == BDD_ALL || inside == outside)
        return inside;
    if (set == BDD_NONE)
        return outside;
    return inside == BDD_ALL && outside == BDD_NONE ? set : split(bdds, set, inside, outside);
}

bdd scb_bdd_differ(struct bdds *bdds, bdd a, bdd b)
{
    if (a == b)
        return BDD_NONE;
    if (scb_bdd_is_value(bdds, a) && scb_bdd_is_value(bdds, b))
        return BDD_ALL;
    return split(bdds, NO_DIAGRAM, a, b);
}

static size_t operand_of(const struct bdds *bdds, uint32_t variable)
{
    size_t operand = 0;
    while (bdds->place[operand] != variable / 64)
        operand++;
    return operand;
}

static uint64_t bit_of(uint32_t variable)
{
    return UINT64_C(1) << (63 - variable % 64);
}

void scb_bdd_example(const struct bdds *bdds, bdd set, uint64_t operands[OPERAND_COUNT])
{
    memset(operands, 0, OPERAND_COUNT * sizeof *operands);
    while (!scb_bdd_is_value(bdds, set)) {
        const struct bdd_node *node = &bdds->nodes.items[set];
        if (node->if_clear == BDD_NONE)
            operands[operand_of(bdds, node->variable)] |= bit_of(node->variable);
        set = node->if_clear == BDD_NONE ? node->if_set : node->if_clear;
    }
}

uint32_t scb_bdd_evaluate(const struct bdds *bdds, bdd diagram,
                          const uint64_t operands[OPERAND_COUNT])
{
    const struct bdd_node *node = &bdds->nodes.items[diagram];
    while (node->variable != END)
        node =
            &bdds->nodes.items[operands[operand_of(bdds, node->variable)] & bit_of(node->variable)
                                   ? node->if_set
                                   : node->if_clear];
    return node->if_set;
}
