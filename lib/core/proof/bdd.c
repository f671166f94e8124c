#include "proof/bdd.h"

#include <errno.h>
#include <string.h>

#include "base/limits.h"
#include "names/verdict.h"

/* Variable 0 is the top bit of the first operand. */
enum { END = OPERAND_COUNT * 64 };

enum end_kind { END_VALUE, END_STOP, END_OPEN };

/* In the place of a choice's set, these name the other operations. */
#define DIFFER UINT32_MAX
#define STRICTER (UINT32_MAX - 1)
#define FILL (1U << 31) /* plus the hole */

/* No diagram has this number. */
#define UNKNOWN UINT32_MAX

struct operation {
    bdd set, a, b;
};

/* A remembered result. */
struct bdd_result {
    struct operation operation;
    bdd result;
};

/* An operation that waits for the results of its two halves. */
struct bdd_split {
    struct operation operation;
    uint32_t variable;
    bdd if_clear; /* UNKNOWN at first */
};

static size_t hash(uint32_t a, uint32_t b, uint32_t c)
{
    const uint64_t sum =
        a * 0x9e3779b97f4a7c15U + b * 0xc2b2ae3d27d4eb4fU + c * 0x165667b19e3779f9U;
    /* Ids come in runs, and a plain sum would keep them in runs that linear probing must cross. */
    return (size_t)((sum ^ sum >> 32) * 0x9e3779b97f4a7c15U >> 36);
}

static bool is_node(const struct bdd_node *node, uint32_t variable, bdd if_clear, bdd if_set)
{
    return node->variable == variable && node->if_clear == if_clear && node->if_set == if_set;
}

static bdd *place_in_index(const struct bdds *bdds, uint32_t variable, bdd if_clear, bdd if_set)
{
    for (size_t at = hash(variable, if_clear, if_set);; at++) {
        bdd *place = &bdds->index[at & (bdds->index_size - 1)];
        if (!*place || is_node(&bdds->nodes.items[*place], variable, if_clear, if_set))
            return place;
    }
}

static bdd *first_above(const struct bdds *bdds, bdd if_clear, bdd if_set)
{
    return &bdds->nodes.items[if_clear > if_set ? if_clear : if_set].first_above;
}

static bool is_indexed(const struct bdds *bdds, bdd id)
{
    const struct bdd_node *node = &bdds->nodes.items[id];
    return node->variable == END || *first_above(bdds, node->if_clear, node->if_set) != id;
}

static int resize_index(struct bdds *bdds, size_t size)
{
    bdd *index = NEW(bdds->arena, bdd, size);
    if (!index)
        return -ENOMEM;
    scb_release(bdds->arena, bdds->index, bdds->index_size * sizeof *index);
    bdds->index = index;
    bdds->index_size = size;
    for (bdd id = BDD_OPEN + 1; id < bdds->nodes.count; id++) {
        const struct bdd_node *node = &bdds->nodes.items[id];
        if (is_indexed(bdds, id))
            *place_in_index(bdds, node->variable, node->if_clear, node->if_set) = id;
    }
    return 0;
}

static size_t result_count(const struct bdds *bdds)
{
    return bdds->nodes.capacity / 4;
}

/* For one more node, wherever it is to be found. */
static int make_room(struct bdds *bdds)
{
    if (bdds->nodes.count == bdds->nodes.capacity) {
        if (bdds->nodes.count >= LIMIT_DIAGRAM_NODES)
            return -E2BIG;
        scb_release(bdds->arena, bdds->results, result_count(bdds) * sizeof *bdds->results);
        bdds->results = NULL;
        TRY(RESERVE_AND_FREE(bdds->arena, &bdds->nodes, 1));
    }
    return bdds->indexed < bdds->index_size / 2 ? 0 : resize_index(bdds, bdds->index_size * 2);
}

int scb_bdds_init(struct bdds *bdds, size_t step_limit, struct arena *arena)
{
    *bdds = (struct bdds){.arena = arena, .step_limit = step_limit};
    scb_bdds_order(bdds, (const size_t[OPERAND_COUNT]){0});
    TRY(RESERVE(arena, &bdds->nodes, 1024));
    TRY(resize_index(bdds, 256));
    bdds->nodes.items[BDD_NONE] = (struct bdd_node){END, END_VALUE, 0, 0};
    bdds->nodes.items[BDD_ALL] = (struct bdd_node){END, END_VALUE, 1, 0};
    bdds->nodes.items[BDD_OPEN] = (struct bdd_node){END, END_OPEN, 0, 0};
    bdds->nodes.count = BDD_OPEN + 1;
    return 0;
}

void scb_bdds_order(struct bdds *bdds, const size_t weights[OPERAND_COUNT])
{
    /* An operand's place is the number of operands that come before it. */
    bdds->order = (struct bdd_order){0};
    for (size_t i = 0; i < OPERAND_COUNT; i++)
        for (size_t j = 0; j < i; j++)
            bdds->order.place[weights[j] > weights[i] ? j : i]++;
}

static bdd add_node(struct bdds *bdds, uint32_t variable, bdd if_clear, bdd if_set)
{
    const bdd id = (bdd)bdds->nodes.count++;
    bdds->nodes.items[id] = (struct bdd_node){variable, if_clear, if_set, 0};
    return id;
}

/* Gives the one node with these contents. */
static bdd intern(struct bdds *bdds, uint32_t variable, bdd if_clear, bdd if_set)
{
    if (!bdds->error)
        bdds->error = make_room(bdds);
    if (bdds->error)
        return BDD_NONE;
    if (variable != END) {
        bdd *first = first_above(bdds, if_clear, if_set);
        if (!*first)
            *first = add_node(bdds, variable, if_clear, if_set);
        if (is_node(&bdds->nodes.items[*first], variable, if_clear, if_set))
            return *first;
    }
    bdd *place = place_in_index(bdds, variable, if_clear, if_set);
    if (!*place) {
        *place = add_node(bdds, variable, if_clear, if_set);
        bdds->indexed++;
    }
    return *place;
}

/* Most nodes need neither the index nor more room. */
static inline bdd branch(struct bdds *bdds, uint32_t variable, bdd if_clear, bdd if_set)
{
    if (if_clear == if_set)
        return if_set;
    bdd *first = first_above(bdds, if_clear, if_set);
    if (!*first && bdds->nodes.count < bdds->nodes.capacity)
        return *first = add_node(bdds, variable, if_clear, if_set);
    if (is_node(&bdds->nodes.items[*first], variable, if_clear, if_set))
        return *first;
    return intern(bdds, variable, if_clear, if_set);
}

/* Only for the newest node: that leaves no gap in a run of probes. */
static void forget(struct bdds *bdds, bdd id)
{
    const struct bdd_node *node = &bdds->nodes.items[id];
    if (is_indexed(bdds, id)) {
        *place_in_index(bdds, node->variable, node->if_clear, node->if_set) = 0;
        bdds->indexed--;
    } else {
        *first_above(bdds, node->if_clear, node->if_set) = 0;
    }
}

/* Forgets the nodes from `mark` on, and makes anew those that `kept` leads to.
 * `moved` has an entry for each: 0 if it is not needed, and in the end its new number. */
static bdd compact(struct bdds *bdds, size_t mark, bdd kept, bdd *moved)
{
    const struct bdd_node *nodes = bdds->nodes.items;
    const size_t end = bdds->nodes.count;
    if (kept >= mark)
        moved[kept - mark] = UNKNOWN;
    /* A node is newer than those below it. */
    for (size_t id = end; id-- > mark;) {
        forget(bdds, (bdd)id);
        const bdd below[] = {nodes[id].if_clear, nodes[id].if_set};
        for (size_t i = 0; i < 2 && moved[id - mark] && nodes[id].variable != END; i++)
            if (below[i] >= mark)
                moved[below[i] - mark] = UNKNOWN;
    }
    bdds->nodes.count = mark;
    for (size_t id = mark; id < end; id++) {
        if (!moved[id - mark])
            continue;
        struct bdd_node node = nodes[id];
        bdd *below[] = {&node.if_clear, &node.if_set};
        for (size_t i = 0; i < 2 && node.variable != END; i++)
            if (*below[i] >= mark)
                *below[i] = moved[*below[i] - mark];
        moved[id - mark] = intern(bdds, node.variable, node.if_clear, node.if_set);
    }
    return kept >= mark ? moved[kept - mark] : kept;
}

bdd scb_bdds_collect(struct bdds *bdds, size_t mark, bdd kept)
{
    /* Fewer are not worth forgetting the results for. */
    const size_t made = bdds->nodes.count - mark;
    if (bdds->error || made < bdds->nodes.capacity / 8)
        return kept;
    SCOPED_ARENA scratch = {0};
    bdd *moved = NEW(&scratch, bdd, made);
    if (!moved) {
        bdds->error = -ENOMEM;
        return BDD_NONE;
    }
    if (bdds->results)
        memset(bdds->results, 0, result_count(bdds) * sizeof *bdds->results);
    memset(bdds->recent, 0, sizeof bdds->recent);
    return compact(bdds, mark, kept, moved);
}

bdd scb_bdd_find_value(struct bdds *bdds, uint32_t value)
{
    return value <= BDD_ALL ? value : intern(bdds, END, END_VALUE, value);
}

bdd scb_bdd_stop(struct bdds *bdds, uint32_t pc)
{
    return intern(bdds, END, END_STOP, pc);
}

bool scb_bdd_is_end(const struct bdds *bdds, bdd diagram)
{
    return bdds->nodes.items[diagram].variable == END;
}

bool scb_bdd_is_value(const struct bdds *bdds, bdd diagram)
{
    return scb_bdd_is_end(bdds, diagram) && bdds->nodes.items[diagram].if_clear == END_VALUE;
}

/* The highest bit at which field and value differ decides, so build from the lowest up. `rest` is
 * the answer for calls that agree with the value on all higher bits. */
bdd scb_bdd_compare(struct bdds *bdds, struct bit_test test)
{
    const struct bit_field field = test.field;
    const uint64_t value = test.value;
    const unsigned sides = test.sides;
    const bdd below = (sides & BELOW) != 0;
    const bdd above = (sides & ABOVE) != 0;
    const uint32_t lowest = bdds->order.place[field.operand] * 64U + 63 - field.shift;
    bdd rest = (sides & AT) != 0;
    for (unsigned bit = 0; bit < 64 && (field.mask | value) >> bit; bit++) {
        const bool in_field = field.mask >> bit & 1;
        const bool in_value = value >> bit & 1;
        if (in_field && in_value)
            rest = branch(bdds, lowest - bit, below, rest);
        else if (in_field)
            rest = branch(bdds, lowest - bit, rest, above);
        else if (in_value)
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

/* Many proofs never come here, so the table is made on demand. NULL if memory runs out. */
static struct bdd_result *result_of(struct bdds *bdds, struct operation operation)
{
    const size_t count = result_count(bdds);
    if (!bdds->results && !bdds->error)
        bdds->results = NEW(bdds->arena, struct bdd_result, count);
    if (bdds->results)
        return &bdds->results[hash(operation.set, operation.a, operation.b) & (count - 1)];
    if (!bdds->error)
        bdds->error = -ENOMEM;
    return NULL;
}

/* The result where it takes no splitting, or UNKNOWN. */
static bdd plain_result(const struct bdds *bdds, bdd set, bdd a, bdd b)
{
    if (a == b)
        return set == DIFFER ? BDD_NONE : a;
    switch (set) {
    case BDD_ALL:
        return a;
    case BDD_NONE:
        return b;
    case DIFFER:
        return scb_bdd_is_end(bdds, a) && scb_bdd_is_end(bdds, b) ? BDD_ALL : UNKNOWN;
    case STRICTER:
        if (!scb_bdd_is_end(bdds, a) || !scb_bdd_is_end(bdds, b))
            return UNKNOWN;
        return leniency(bdds->nodes.items[b].if_set) < leniency(bdds->nodes.items[a].if_set) ? b
                                                                                             : a;
    default:
        break;
    }
    if (set < FILL)
        return a == BDD_ALL && b == BDD_NONE ? set : UNKNOWN;
    const bdd hole = set - FILL;
    if (a == hole)
        return b;
    return b == hole || scb_bdd_is_end(bdds, a) ? a : UNKNOWN;
}

/* Gives the result if it is at hand. Otherwise the operation goes on the stack: UNKNOWN. */
static bdd begin(struct bdds *bdds, struct operation operation)
{
    const bdd plain = plain_result(bdds, operation.set, operation.a, operation.b);
    if (plain != UNKNOWN)
        return plain;
    const struct bdd_result *known = result_of(bdds, operation);
    if (known && memcmp(&known->operation, &operation, sizeof operation) == 0)
        return known->result;
    if (!scb_bdds_work(bdds, 1))
        return BDD_NONE;
    uint32_t variable = first_variable(bdds, operation.a, first_variable(bdds, operation.b, END));
    if (operation.set < FILL)
        variable = first_variable(bdds, operation.set, variable);
    bdds->error =
        PUSH(bdds->arena, &bdds->splits, ((struct bdd_split){operation, variable, UNKNOWN}));
    return bdds->error ? BDD_NONE : UNKNOWN;
}

/* The half of a split that comes next. */
static struct operation next_half(const struct bdds *bdds, const struct bdd_split *split)
{
    const struct operation whole = split->operation;
    const bool bit = split->if_clear != UNKNOWN;
    return (struct operation){
        whole.set < FILL ? given(bdds, whole.set, split->variable, bit) : whole.set,
        given(bdds, whole.a, split->variable, bit), given(bdds, whole.b, split->variable, bit)};
}

/* Takes the latest split off the stack. */
static bdd finish(struct bdds *bdds, bdd if_set)
{
    const struct bdd_split *split = &bdds->splits.items[--bdds->splits.count];
    const bdd result = branch(bdds, split->variable, split->if_clear, if_set);
    struct bdd_result *place = result_of(bdds, split->operation);
    if (place && !bdds->error)
        *place = (struct bdd_result){split->operation, result};
    return result;
}

/* All operations split on the first variable and remember what they find. With hundreds of
 * variables, recursion would overflow a small thread's stack. */
static bdd apply(struct bdds *bdds, struct operation operation)
{
    for (;;) {
        bdd result = begin(bdds, operation);
        while (result != UNKNOWN) {
            if (!bdds->splits.count)
                return result;
            struct bdd_split *split = &bdds->splits.items[bdds->splits.count - 1];
            if (split->if_clear == UNKNOWN) {
                split->if_clear = result;
                break;
            }
            result = finish(bdds, result);
        }
        operation = next_half(bdds, &bdds->splits.items[bdds->splits.count - 1]);
    }
}

bdd scb_bdd_choose(struct bdds *bdds, bdd set, bdd inside, bdd outside)
{
    return apply(bdds, (struct operation){set, inside, outside});
}

/* Follows both diagrams down the value's own bits. At each, the calls that leave that path are
 * decided, so nothing is split. False if a diagram first tests a bit that the field lacks. */
static bool select_along(struct bdds *bdds, struct bit_test test, bdd inside, bdd outside,
                         bdd *result)
{
    const struct bit_field field = test.field;
    const uint64_t value = test.value;
    const uint32_t lowest = bdds->order.place[field.operand] * 64U + 63 - field.shift;
    const bool below_is_inside = test.sides & BELOW;
    const bool above_is_inside = test.sides & ABOVE;
    bdd off_path[64];
    uint64_t untested = field.mask;
    const uint32_t last = untested ? lowest - (unsigned)__builtin_ctzll(untested) : 0;
    while (untested) {
        const uint32_t next = first_variable(bdds, inside, first_variable(bdds, outside, END));
        if (next > last)
            break;
        const unsigned bit = 63U - (unsigned)__builtin_clzll(untested);
        untested ^= UINT64_C(1) << bit;
        const uint32_t variable = lowest - bit;
        if (next < variable)
            return false;
        if (value >> bit & 1) {
            off_path[bit] = given(bdds, below_is_inside ? inside : outside, variable, false);
            inside = given(bdds, inside, variable, true);
            outside = given(bdds, outside, variable, true);
        } else {
            off_path[bit] = given(bdds, above_is_inside ? inside : outside, variable, true);
            inside = given(bdds, inside, variable, false);
            outside = given(bdds, outside, variable, false);
        }
    }
    /* Neither diagram tests the bits that are left, so at those only the side counts. */
    const bdd below = below_is_inside ? inside : outside;
    const bdd above = above_is_inside ? inside : outside;
    bdd on_path = test.sides & AT ? inside : outside;
    for (uint64_t left = untested; left; left &= left - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(left);
        on_path = value >> bit & 1 ? branch(bdds, lowest - bit, below, on_path)
                                   : branch(bdds, lowest - bit, on_path, above);
    }
    for (uint64_t left = field.mask ^ untested; left; left &= left - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(left);
        on_path = value >> bit & 1 ? branch(bdds, lowest - bit, off_path[bit], on_path)
                                   : branch(bdds, lowest - bit, on_path, off_path[bit]);
    }
    *result = on_path;
    return true;
}

bdd scb_bdd_select(struct bdds *bdds, struct bit_test test, bdd inside, bdd outside)
{
    const bool fits = !(test.value & ~test.field.mask);
    bdd result;
    if (fits && select_along(bdds, test, inside, outside, &result))
        return scb_bdds_work(bdds, 32) ? result : BDD_NONE;
    return scb_bdd_choose(bdds, scb_bdd_compare(bdds, test), inside, outside);
}

bdd scb_bdd_sketch(struct bdds *bdds, bdd set, bdd inside, bdd outside)
{
    return branch(bdds, END + 1 + set, outside, inside);
}

bdd scb_bdd_differ(struct bdds *bdds, bdd a, bdd b)
{
    return apply(bdds, (struct operation){DIFFER, a, b});
}

bdd scb_bdd_fill(struct bdds *bdds, bdd first, bdd hole, bdd rest)
{
    return apply(bdds, (struct operation){FILL + hole, first, rest});
}

bdd scb_bdd_stricter(struct bdds *bdds, bdd a, bdd b)
{
    return apply(bdds, (struct operation){STRICTER, a, b});
}

static size_t operand_of(const struct bdds *bdds, uint32_t variable)
{
    size_t operand = 0;
    while (bdds->order.place[operand] != variable / 64)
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
    while (!scb_bdd_is_end(bdds, set)) {
        const struct bdd_node *node = &bdds->nodes.items[set];
        if (node->if_clear == BDD_NONE)
            operands[operand_of(bdds, node->variable)] |= bit_of(node->variable);
        set = node->if_clear == BDD_NONE ? node->if_set : node->if_clear;
    }
}

struct bdd_halves scb_bdd_halves(const struct bdds *bdds, bdd a, bdd b)
{
    const uint32_t variable = first_variable(bdds, a, first_variable(bdds, b, END));
    return (struct bdd_halves){operand_of(bdds, variable),
                               bit_of(variable),
                               {given(bdds, a, variable, false), given(bdds, b, variable, false)},
                               {given(bdds, a, variable, true), given(bdds, b, variable, true)}};
}

bdd scb_bdd_follow(const struct bdds *bdds, bdd diagram, const uint64_t operands[OPERAND_COUNT])
{
    while (!scb_bdd_is_end(bdds, diagram)) {
        const struct bdd_node *node = &bdds->nodes.items[diagram];
        const bool set = operands[operand_of(bdds, node->variable)] & bit_of(node->variable);
        diagram = set ? node->if_set : node->if_clear;
    }
    return diagram;
}

uint32_t scb_bdd_evaluate(const struct bdds *bdds, bdd diagram,
                          const uint64_t operands[OPERAND_COUNT])
{
    return bdds->nodes.items[scb_bdd_follow(bdds, diagram, operands)].if_set;
}
