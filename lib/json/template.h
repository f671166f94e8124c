/* The "includes" and "excludes" by which Docker and Podman select a template's rules. */
#pragma once

#include "profile/profile.h"
#include "json/value.h"

/* Sets the entry's gates, and its left_out if it is not for this target. Raises the profile's
 * min_kernel. */
int scb_template_select(const struct value *includes, const struct value *excludes,
                        const struct target *target, struct profile *profile, struct entry *entry,
                        struct report *report);
