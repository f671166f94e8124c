/* Says what a profile, a program or a process does with one call. */
#pragma once

#include "cli/json.h"
#include "filter/subject.h"

/* Prints it, or adds it to `json` if that is not NULL. With no arguments it is about them all.
 * False after report_failure(). */
bool explain_call(const struct setup *setup, const struct subject *subject,
                  const struct scbpf_call *call, size_t arg_count, json_object *json);
