/* The annotation that crun loads in place of a bundle's profile. */
#pragma once

#include "filter/setup.h"

/* Adds a warning to the input if its annotation is not what its profile now says. This replaces the
 * context's diagnostics. */
void check_annotation(const struct setup *setup, struct input *input);
