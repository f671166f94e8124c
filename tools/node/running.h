/* The containers that crun and runc keep on this machine, from their folders of state. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct container {
    struct container *next;
    const char *id;
    const char *runtime; /* "crun" or "runc" */
    const char *config;  /* the file with its profile; NULL if it has none */
};

/* The caller's rootless ones, or if there are none, root's.
 * Complains, and returns false, if some may be missing from the list. */
bool list_containers(struct arena *arena, struct container **first);
