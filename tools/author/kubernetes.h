/* A profile as a SeccompProfile of the Security Profiles Operator. */
#pragma once

#include "filter/setup.h"

/* Puts the object for the setup's target in `input`, as JSON. Complains and returns false if the
 * operator would refuse it, or would write anything but `filter` to the node. */
bool make_seccomp_profile(const struct setup *setup, const struct document *document,
                          const struct scbpf_filter *filter, struct input *input,
                          struct arena *arena);

/* That object in YAML's block style. */
struct span yaml_of(const struct node *object, struct arena *arena);
