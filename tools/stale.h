/* Finds an annotation that crun would load in place of what a bundle's profile now says. */
#pragma once

#include "setup.h"

#define ANNOTATION "run.oci.seccomp_bpf_data"

/* A warning that lasts for ever, or NULL. Reads only the input's bytes, which may be anything, and
 * replaces the context's diagnostics. */
const struct scbpf_diagnostic *find_stale_annotation(const struct setup *setup,
                                                     const struct input *input);
