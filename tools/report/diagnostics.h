/* Diagnostics as JSON. */
#pragma once

#include "cli/json.h"
#include "input/input.h"

const char *severity_name(enum scbpf_severity severity);

/* A rule of a base is reported for each profile that builds on it. */
bool is_in_other_file(const struct input *input, struct location location);

json_object *diagnostic_json(const struct input *input, const struct scbpf_diagnostic *diagnostic);

/* Starts with the input's own findings. */
void put_diagnostics(json_object *object, const struct input *input,
                     const struct scbpf_diagnostic *first);

/* Adds "file", and "profile" if the input has that. */
void put_input(json_object *object, const struct input *input);

/* Exits if they cannot be worked out. */
const struct scbpf_diagnostic *diagnostics_of(struct scbpf_filter *filter);
