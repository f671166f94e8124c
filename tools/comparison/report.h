/* Prints a comparison. */
#pragma once

#include "comparison/changes.h"

void print_report(const struct comparison *comparison, const struct setup *setup,
                  const struct subject *const sides[2]);
void put_report(json_object *result, const struct comparison *comparison,
                const struct setup *setup);
