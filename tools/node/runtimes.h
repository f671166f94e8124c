/* The runtimes on this machine, and the launchers that stand in for them. */
#pragma once

#include "base/arena.h"
#include "cli/options.h"
#include "launcher/settings.h"

/* Ends with NULL. */
extern const char *const runtime_names[];

/* The entry of runtime_names that a path or a name ends in, or NULL. */
const char *runtime_name_of(const char *path);

/* Each installed runtime of this name once, those on PATH first. Free the items. */
struct words installed_runtimes(struct arena *arena, const char *name);

struct linkage {
    bool is_program; /* an ELF file for this machine, and no script */
    bool is_static;
    const char *libseccomp; /* the real path of the one that it loads, or NULL */
    bool has_drop_in;       /* loaded, or linked into it */
};

struct linkage linkage_of(struct arena *arena, const char *path);

/* Why no launcher can serve the runtime and what to do instead, or NULL. */
const char *why_unreachable(struct arena *arena, const char *path, struct linkage linkage);

/* The settings within a launcher's bytes, or NULL for any other file. */
struct settings *settings_in(struct span bytes);

/* The same for the launcher at a path that is no link. */
const struct settings *launcher_at(struct arena *arena, const char *path);
