/* Takes a configuration's program from the stores, or compiles it. A child process does that, so
 * that no crash, hang or lack of memory can stop the launcher. */
#pragma once

#include <stdbool.h>

/* Writes the annotated configuration to `copy`, and seals that. `folder` is NULL for the current
 * one. False if crun is to read the original; any trouble is logged. */
bool write_annotated(const char *folder, const char *config, int copy);
