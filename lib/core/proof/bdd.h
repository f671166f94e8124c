/*
 * Reduced, ordered binary decision diagrams over the bits of a call's arguments, with numbers at
 * their ends. Two are the same function exactly when they are the same diagram. A set of calls is
 * a diagram that ends in 0 and 1.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef uint32_t bdd;

/* BDD_OPEN is an end that is no number: it marks the calls that are still to be decided. */
enum { BDD_NONE, BDD_ALL, BDD_OPEN };

/* Six arguments, then the instruction pointer. */
enum { OPERAND_COUNT = 7 };

struct bdd_node {
    uint32_t variable;
    bdd if_clear, if_set; /* at an end, its kind and its value */
    /* The first node that has this one as its newer half, or 0. A comparison makes a long run of
     * nodes, each on top of the last, and those need no place in the index. */
    bdd first_above;
};

/* An end that was asked for lately. Zeroed, it says rightly that 0 is BDD_NONE. */
struct bdd_recent {
    uint32_t value;
    bdd end;
};

struct bdd_order {
    uint8_t place[OPERAND_COUNT]; /* of each operand, among the variables */
};

struct bdds {
    struct arena *arena;
    VECTOR(struct bdd_node) nodes;
    bdd *index;
    size_t indexed, index_size;
    struct bdd_recent recent[16]; /* by a hash of the value */
    struct bdd_result *results;
    VECTOR(struct bdd_split) splits; /* the stack of the operation at hand */
    struct bdd_order order;
    size_t steps, step_limit;
    int error; /* -ENOMEM or -E2BIG; sticky, and results mean nothing while it is set */
};

/* Some bits of an operand, read as a number: (operand >> shift) & mask. */
struct bit_field {
    uint64_t mask;
    uint8_t operand;
    uint8_t shift;
};

enum { BELOW = 1, AT = 2, ABOVE = 4 };

/* Holds for the calls whose field lies on one of these sides of the value. */
struct bit_test {
    struct bit_field field;
    uint64_t value;
    unsigned sides;
};

int scb_bdds_init(struct bdds *bdds, size_t step_limit, struct arena *arena);

/* Heavier operands come later: diagrams stay smallest if those tested through many masks or
 * bounds are last. Apart from ends, diagrams of different orders must not meet. */
void scb_bdds_order(struct bdds *bdds, const size_t weights[OPERAND_COUNT]);

/* Counts work against the limit; false once there is an error. */
static inline bool scb_bdds_work(struct bdds *bdds, size_t steps)
{
    bdds->steps += steps;
    if (bdds->steps > bdds->step_limit && !bdds->error)
        bdds->error = -E2BIG;
    return !bdds->error;
}

/* May free the diagrams that were made since nodes.count was `mark`, but for `kept`, whose new
 * number it gives. Older diagrams stay as they are. */
bdd scb_bdds_collect(struct bdds *bdds, size_t mark, bdd kept);

/* The end for a number. The second is quicker: a sweep asks for the same few again and again. */
bdd scb_bdd_find_value(struct bdds *bdds, uint32_t value);

static inline bdd scb_bdd_value(struct bdds *bdds, uint32_t value)
{
    struct bdd_recent *recent = &bdds->recent[value * 0xcc9e2d51U >> 28];
    if (recent->value != value)
        *recent = (struct bdd_recent){value, scb_bdd_find_value(bdds, value)};
    return recent->end;
}

/* An end that stands for whatever a program does from this instruction on. */
bdd scb_bdd_stop(struct bdds *bdds, uint32_t pc);

bdd scb_bdd_compare(struct bdds *bdds, struct bit_test test);

/* `first`, with `rest` for the calls that come to the end `hole` there. */
bdd scb_bdd_fill(struct bdds *bdds, bdd first, bdd hole, bdd rest);

/* `inside` for the calls of the set, and `outside` for the others. */
bdd scb_bdd_choose(struct bdds *bdds, bdd set, bdd inside, bdd outside);

/* The same for the set of a comparison, and mostly much quicker. */
bdd scb_bdd_select(struct bdds *bdds, struct bit_test test, bdd inside, bdd outside);

/* The same choice, only noted down. Equal sketches are equal functions, but not the reverse, and
 * they serve for nothing but more sketches, comparing with ==, and scb_bdd_is_end(). */
bdd scb_bdd_sketch(struct bdds *bdds, bdd set, bdd inside, bdd outside);

/* The calls on which two diagrams differ. */
bdd scb_bdd_differ(struct bdds *bdds, bdd a, bdd b);

/* Of two diagrams of verdicts, the stricter action for each call; `a` where they are equal. */
bdd scb_bdd_stricter(struct bdds *bdds, bdd a, bdd b);

/* A small call of a set that is not empty. */
void scb_bdd_example(const struct bdds *bdds, bdd set, uint64_t operands[OPERAND_COUNT]);

/* Two diagrams, not both ends, on either side of the first bit that one of them tests. */
struct bdd_halves {
    size_t operand;
    uint64_t bit;
    bdd if_clear[2], if_set[2];
};

struct bdd_halves scb_bdd_halves(const struct bdds *bdds, bdd a, bdd b);

/* The end that a call comes to. */
bdd scb_bdd_follow(const struct bdds *bdds, bdd diagram, const uint64_t operands[OPERAND_COUNT]);

/* The same for a diagram that ends only in numbers, as that number. */
uint32_t scb_bdd_evaluate(const struct bdds *bdds, bdd diagram,
                          const uint64_t operands[OPERAND_COUNT]);
bool scb_bdd_is_end(const struct bdds *bdds, bdd diagram);
bool scb_bdd_is_value(const struct bdds *bdds, bdd diagram);

static inline bdd bdd_both(struct bdds *bdds, bdd a, bdd b)
{
    return scb_bdd_choose(bdds, a, b, BDD_NONE);
}
