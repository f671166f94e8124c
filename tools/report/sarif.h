/* The result of check or audit as a SARIF 2.1.0 log, which code review tools read. */
#pragma once

#include "cli/json.h"

/* `files` is what --json prints under that name. */
json_object *sarif_of(const char *command, json_object *files);
