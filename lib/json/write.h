/* Writes a profile as a plain OCI seccomp object. */
#pragma once

#include "profile/profile.h"

/* The text is in `arena`, and a zero follows it. Equal profiles give equal bytes. */
int scb_write_json(const struct profile *profile, struct arena *arena, struct span *json);
