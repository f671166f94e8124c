/* Prints a comparison. */
#pragma once

#include "comparison/changes.h"

void print_report(const struct comparison *comparison, const struct setup *setup,
                  const struct subject *const sides[2]);
/* Takes over `result`, to which it adds. */
void print_json_report(const struct comparison *comparison, const struct setup *setup,
                       json_object *result);
