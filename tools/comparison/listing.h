/* The body of a report: what changed, on which ABIs, and when. */
#pragma once

#include "comparison/changes.h"

/* What is looser comes first. */
void print_changes(const struct comparison *comparison);
