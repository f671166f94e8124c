/* Diagnostics as a compiler prints them, and as JSON. */
#pragma once

#include "json.h"

void print_diagnostic(const char *file, const struct scbpf_diagnostic *diagnostic);

/* Prints those that are at least this severe. */
void print_diagnostics(const char *file, const struct scbpf_diagnostic *first,
                       enum scbpf_severity least);

json_object *diagnostic_json(const struct scbpf_diagnostic *diagnostic);
void put_diagnostics(json_object *object, const struct scbpf_diagnostic *first);

/* Exits if they cannot be worked out. */
const struct scbpf_diagnostic *diagnostics_of(struct scbpf_filter *filter);
