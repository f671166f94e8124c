/* The syscalls that a diagnostic is about. */
#pragma once

#include "input/input.h"

/* Those that its check has listed; or else those at its place in the profile. The caller frees the
 * array of items. */
struct words syscalls_of(const struct input *input, const struct scbpf_diagnostic *diagnostic,
                         struct arena *arena);
