/* What a launcher knows. `scbpf node enable` finds the mark in the launcher's bytes and fills in
 * the rest, so one rename installs it all, and no lost file can hide the stock runtime from it. */
#pragma once

#include "launcher/stamp.h"

#define SETTINGS_MARK "scbpf's launcher settings"

/* Later versions must read what earlier ones wrote, so members are only added, at the end. */
struct settings {
    char mark[32];
    char name[8];                               /* crun, runc or youki */
    struct stamped_file runtime, copy, drop_in; /* for crun, only the runtime's path is set */
};

static inline bool has_copy(const struct settings *settings)
{
    return settings->copy.path[0];
}

/* Why the copy must not run, or NULL. */
static inline const char *copy_problem(const struct settings *settings)
{
    if (!is_unchanged(&settings->runtime))
        return "the installed runtime is not the one that was copied";
    if (!is_unchanged(&settings->copy))
        return "the copy is missing or has changed";
    return is_unchanged(&settings->drop_in) ? NULL : "the copy's drop-in is missing or has changed";
}
