/*
 * The proof sweeps over architecture values and syscall numbers in regions. Whoever is asked about
 * one call also says how far its answer holds, so every value is covered and few are visited.
 */
#pragma once

#include "names/syscalls.h"
#include "proof/bdd.h"

/* `verdicts` holds from the call that was asked about up to both of these. */
struct region {
    uint32_t last_arch, last_number;
    bdd verdicts;
};

/* A program or a policy. */
struct subject {
    struct region (*ask)(void *self, uint32_t arch, uint32_t number);
    void *self;
};

struct disagreement {
    uint32_t arch, last_arch, number, last_number;
    bdd verdicts[2];
};

/* Calls `each` for every region in which two subjects differ, until it returns an error. If the
 * work limit ends the sweep, `*reached` is the call that it had come to. */
int scb_sweep(struct bdds *bdds, const struct subject subjects[2],
              int (*each)(void *data, const struct disagreement *found), void *data,
              struct culprit *reached);

static inline void narrow(uint32_t *last, uint32_t bound)
{
    *last = bound < *last ? bound : *last;
}
