/* The annotation that crun loads in place of a bundle's profile. */
#pragma once

#include "filter/setup.h"

/* A program as the annotation holds it. The caller frees the text. */
char *program_in_base64(const struct scbpf_filter *filter);

/* Adds a warning to the input if its annotation is not what its profile now says. This replaces the
 * context's diagnostics. */
void check_annotation(const struct setup *setup, struct input *input);
