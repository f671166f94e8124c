/* Reads a profile from JSON text. */
#pragma once

#include "profile/profile.h"

/* Allocates from the report's arena, and keeps no pointer into the text. */
int scb_read_json(struct profile *profile, struct span json, const struct target *target,
                  struct report *report);
