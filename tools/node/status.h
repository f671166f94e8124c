/* Reports each launcher, and each installed runtime that has none. */
#pragma once

#include <stdbool.h>

/* `folder` is NULL for all that are known. */
void print_status(const char *folder, bool as_json);
