/* Arithmetic on sets of values that a mask describes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The least x >= from with (x & mask) == bits, if there is one. `bits` lies within the mask. */
static inline bool next_match(uint64_t from, uint64_t mask, uint64_t bits, uint64_t *x)
{
    const uint64_t wrong = (from & mask) ^ bits;
    *x = from;
    if (!wrong)
        return true;
    uint64_t raised = UINT64_C(1) << (63 - __builtin_clzll(wrong));
    if (from & raised) {
        /* That bit must fall, so the lowest free zero above it must rise. */
        const uint64_t free_zeros = ~mask & ~from & ~(raised | (raised - 1));
        if (!free_zeros)
            return false;
        raised = free_zeros & -free_zeros;
    }
    *x = (from & ~(raised - 1)) | raised | (bits & (raised - 1));
    return true;
}
