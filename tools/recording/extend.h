/* Adds an earlier profile to a recorded one. */
#pragma once

#include "author/publish.h"

/* Makes `recorded` the union of the two, on all of `abis`. Complains when it returns false. */
bool extend_profile(struct document *recorded, const struct document *earlier, uint32_t abis,
                    struct publisher *publisher, struct arena *arena);
