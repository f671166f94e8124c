/*
 * The shape of the tree in which libseccomp keeps one syscall's rules, as far as its time depends
 * on it. It serves the estimate in cost.c alone: no filter is made from it.
 */
#pragma once

#include "policy/policy.h"

/* Where one outcome of a test leads: to more tests, to a verdict, or on to the next alternative. */
struct tree_branch {
    struct tree_test *tests;
    uint32_t verdict;
    bool decides;
};

/* A comparison of one 32-bit word. */
struct tree_test {
    struct tree_test *alternative;
    struct tree_branch on[2]; /* false, true */
    uint32_t value, mask;
    uint8_t word;   /* twice the argument's index, and one more for its upper half */
    uint8_t op;     /* OP_EQ, OP_MASKED_EQ, OP_GE or OP_GT */
    uint8_t source; /* the operator of the condition that it comes from */
};

struct tree {
    struct tree_branch root;
    uint64_t visits; /* that libseccomp has paid to tests while it added the rules; saturates */
};

/* Several rules must have one condition each, or only EQ conditions. */
int scb_tree_add(struct tree *tree, const struct rule *rule, bool wide, struct arena *arena);
