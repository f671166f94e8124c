/* Diagnostics as a compiler prints them, and as JSON. */
#pragma once

#include "files.h"
#include "json.h"

void print_diagnostic(const struct input *input, const struct scbpf_diagnostic *diagnostic);
json_object *diagnostic_json(const struct input *input, const struct scbpf_diagnostic *diagnostic);

/* Both start with the input's own findings. Only those at least this severe are printed. */
void print_diagnostics(const struct input *input, const struct scbpf_diagnostic *first,
                       enum scbpf_severity least);
void put_diagnostics(json_object *object, const struct input *input,
                     const struct scbpf_diagnostic *first);

/* Adds "file", and "profile" if the input has that. */
void put_input(json_object *object, const struct input *input);

/* Exits if they cannot be worked out. */
const struct scbpf_diagnostic *diagnostics_of(struct scbpf_filter *filter);
