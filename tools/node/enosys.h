/* What it means for programs when calls that failed with ENOSYS get another denial. */
#pragma once

#include "cli/json.h"
#include "filter/setup.h"

/* Prints it, or adds the member "enosys_lost" if `json` is not NULL. */
void explain_lost_enosys(const struct setup *setup, const struct scbpf_stack *before,
                         const struct scbpf_stack *after, json_object *json);
