/* The folders that hold launchers. Whoever can write one chooses what an engine runs. */
#pragma once

#include "base/arena.h"
#include "cli/options.h"

#define NODE_STATE_DIR "/var/lib/scbpf"
#define NODE_DEFAULT_DIR NODE_STATE_DIR "/bin"

/* Makes a folder, and any above it, and returns its real path. Complains and returns NULL unless
 * only root and the caller can change it. */
const char *make_folder(struct arena *arena, const char *path);

/* Locks a folder until the descriptor is closed. Complains and returns -1 if it cannot. */
int lock_folder(const char *folder);

/* Lets later commands, and so the packages, find a folder of root's. */
void remember_folder(struct arena *arena, const char *folder);

/* The one that was given, or else the default and those that were remembered. Free the items. */
struct words known_folders(struct arena *arena, const char *given);
