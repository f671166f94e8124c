/* Describes the calls that get a pair of verdicts, as a few alternatives. */
#pragma once

#include "diff/pairs.h"
#include "names/abi.h"

/* Sets the difference's terms, which live in `arena`. The work comes out of `*budget` and never
 * out of the comparison's own; where it runs out, the terms are cut short. */
int scb_describe_pair(struct scbpf_difference *difference, struct pairs *pairs,
                      const struct verdict_pair *pair, struct bdd_order order, size_t *budget,
                      struct arena *arena);
