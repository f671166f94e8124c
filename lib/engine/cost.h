/* Estimates how long libseccomp would take, without calling it and without a clock. */
#pragma once

#include "engine/offer.h"

/* Costs are nanoseconds on the machine of docs/benchmark.md. */
#define MILLISECONDS(count) (UINT64_C(1000000) * (count))

struct cost {
    uint64_t time;
    size_t instructions; /* the program has at least this many */
};

/* The cost of one program for `count` ABIs. It stops counting once the time is above `limit`. */
int scb_libseccomp_cost(const struct offers *abis, size_t count, uint64_t limit, struct cost *cost);
