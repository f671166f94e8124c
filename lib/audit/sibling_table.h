/* Calls that do the same: whole syscalls, and calls with certain arguments. */
#pragma once

#include "audit/value_table.h"

/* The kernel's values, which are the same on every ABI unless noted. */
enum {
    NEW_NAMESPACES = 0x7e020000,
    NEW_TIME_NAMESPACE = 0x80, /* not for clone */
    NEW_THREAD = 0x10000,
    FORK_FLAGS = 17, /* SIGCHLD; neither its number nor vfork's other flags matter here */
    REMOVE_DIRECTORY = 0x200,
    CREAT_FLAGS = 01101, /* as on x86_64 */
};

/*
 * Most groups have one value that says what a call does, such as a mode or a signal. A member takes
 * it from an argument, 0 to 5 as on x86_64, or in one of these ways.
 */
enum {
    NO_VALUE = 6, /* the group has none */
    FIXED,        /* it is always `value` */
    IN_MEMORY,    /* behind a pointer. To deny such a call says nothing of the others. */
    ONE_WAY,      /* no value, and likewise people deny it for other reasons */
};

struct member {
    uint16_t name;
    uint16_t value;
    uint8_t source;
    bool present;
    uint8_t address; /* if not 0, an argument: whoever tests it has dealt with this member */
};

enum { MEMBER_LIMIT = 9 };

struct sibling_group {
    char effect[40]; /* what all of them can do */
    struct member members[MEMBER_LIMIT];

    /* If there is a mask, only the values with or without one of its bits have the effect. */
    bool with_a_bit;
    uint32_t mask;
};

extern const struct sibling_group scb_sibling_groups[];
extern const size_t scb_sibling_group_count;

/* `(argument & mask) == value`, or the opposite. A mask of 0 ends a list. */
struct value_test {
    uint8_t index;
    bool differs;
    uint64_t mask;
    char value[SPELLING_SIZE];
};

enum { TEST_LIMIT = 3, PATTERN_LIMIT = 9 };

/* Some calls of one syscall. The first test is the one that sets them apart. */
struct pattern {
    char label[20];
    uint16_t name;
    enum { AS_DENIED = 1, AS_ALLOWED = 2, BOTH_WAYS = 3 } role; /* on which side of a finding */
    struct value_test tests[TEST_LIMIT];
};

/* Those that can be denied are all of one syscall, and one of them comes first. */
struct value_group {
    char effect[32];
    struct pattern patterns[PATTERN_LIMIT];
};

extern const struct value_group scb_value_groups[];
extern const size_t scb_value_group_count;
