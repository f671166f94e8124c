/* Compares the filter that a runtime loads today with the one that it loads behind a launcher. */
#pragma once

#include "cli/options.h"

/* The operands after the first are profiles; with none, it takes the running containers. Exits as
 * diff does. */
int preview_switch(const struct arguments *arguments);
