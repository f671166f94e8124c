/* The copy of runc or youki that has the drop-in on its run path. */
#pragma once

#include "base/arena.h"
#include "launcher/settings.h"

/* Copies the runtime and the drop-in to a folder beside the launcher, and stamps all three in the
 * settings. Complains when it fails. */
bool make_copy(struct arena *arena, const char *launcher, struct settings *settings);

void remove_copy(struct arena *arena, const struct settings *settings);
