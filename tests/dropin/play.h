/* Plays one sequence of calls on libseccomp and on the drop-in. Aborts where the drop-in errs. */
#pragma once

#include "base/util.h"

struct score {
    int calls, failures; /* that both libraries answered alike */
    int programs;
    int equal_programs; /* the rest differ only on calls that libseccomp gets wrong */
};

/* Each byte of `choices` decides something. */
void play(struct span choices, struct score *score);
