/* Applies the remedies that need no judgement. */
#pragma once

#include "author/publish.h"

/* For each of the ABIs, with the rest of the setup's target. Remarks on what it did, and on what it
 * left to the author. */
void mend(struct document *document, const struct abi *const *abis, size_t count,
          struct publisher *publisher, struct arena *arena);
