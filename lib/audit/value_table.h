/* How Linux reads the arguments that are not plain numbers. Names are indexes in the table of
 * names, and an argument's index is as on x86_64. */
#pragma once

#include "names/syscalls.h"

/* A table spells a value as a number, or as a name that `explain` takes. */
enum { SPELLING_SIZE = 18 };

/* False if the ABI has no such name. */
bool scb_spelled_value(const struct abi *abi, uint32_t name, unsigned index, const char *spelling,
                       uint64_t *value);

/* An argument in which only some bits say what the call does, so that a test for equality fails. */
struct masked_argument {
    uint16_t name;
    uint8_t index;
    uint32_t mask;                 /* those bits */
    uint32_t flags;                /* more that count if the denied value has them */
    char extras[2][SPELLING_SIZE]; /* bits that a caller can add and get the same done */
    uint32_t unusual;              /* bits that no program sets together */
    char reason[56];
};

/* Or NULL. Here `index` is the ABI's own. */
const struct masked_argument *scb_masked_argument(const struct abi *abi, uint32_t name,
                                                  unsigned index);

/* The mask with which to deny a value. */
static inline uint64_t denial_mask(const struct masked_argument *argument, uint64_t value)
{
    return argument->mask | (value & argument->flags);
}

/* An argument that is declared long, and is cast to an int for a range of commands. */
struct int_argument {
    uint16_t name;
    uint8_t index, command_index;
    char first[SPELLING_SIZE], last[SPELLING_SIZE];
};

extern const struct int_argument scb_int_arguments[];
extern const size_t scb_int_argument_count;

/* Only the commonly tested pointers are known. A null one asks for less if it is optional. */
enum pointer { NO_KNOWN_POINTER, POINTER, OPTIONAL_POINTER };

enum pointer scb_pointer_at(const struct abi *abi, uint32_t name, unsigned index);
