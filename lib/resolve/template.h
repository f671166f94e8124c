/* The "includes" and "excludes" by which Docker and Podman select a template's rules. */
#pragma once

#include "resolve/resolve.h"

/* Sets the entry's gates, and its left_out if it is not for this target. Raises the profile's
 * min_kernel. */
int scb_template_select(const struct written_rule *rule, const struct path *path,
                        const struct target *target, struct profile *profile, struct entry *entry,
                        struct report *report);
