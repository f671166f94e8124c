/* libseccomp's program for a whole policy, for engine libseccomp and for checked's fall-back. */
#pragma once

#include "engine/cost.h"
#include "engine/libseccomp.h"

/* Gives an analysable program, if libseccomp's time is estimated to be within `most_time`.
 * Otherwise -EOPNOTSUPP, or -E2BIG for a program that is too long; `export->trouble` says why. */
int scb_export_whole(const struct policy *policy, uint64_t most_time, struct arena *arena,
                     struct export *export);
