/* Cuts one ABI's offers into several filters. libseccomp's time grows with the square of a
 * filter's syscalls, and so does that of following its list to each one. */
#pragma once

#include "engine/offer.h"

struct portion {
    struct offers offers;   /* it shares `withheld` with the whole */
    VECTOR(uint32_t) slots; /* the syscalls for which its program answers, in order */
};

typedef VECTOR(struct portion) portion_list;

/* Each slot is in one portion. The first has all that can affect each other in libseccomp, and the
 * slots with no offer. */
int scb_cut_into_portions(const struct offers *whole, struct arena *arena, portion_list *portions);
