/* Syscalls that do the same. */
#pragma once

#include "names/syscalls.h"

/*
 * Most kinds have one value that says what a call does, such as a mode or a signal. A member takes
 * it from an argument, 0 to 5 as on x86_64, or in one of these ways.
 */
enum {
    NO_VALUE = 6, /* the kind has none */
    FIXED,        /* it is always `value` */
    IN_MEMORY,    /* behind a pointer. To deny such a call says nothing of the others. */
    ONLY_A_MEANS, /* no value, and likewise people deny it for other reasons */
};

struct member {
    uint16_t name;
    uint16_t value;
    uint8_t source;
    bool present;
};

enum { MEMBER_LIMIT = 9 };

struct kind_of_call {
    char deed[40]; /* what all of them can do */
    struct member members[MEMBER_LIMIT];

    /* If there is a mask, only the values with or without one of its bits do the deed. */
    bool with_a_bit;
    uint32_t mask;
};

extern const struct kind_of_call scb_kinds[];
extern const size_t scb_kind_count;
