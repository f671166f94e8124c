/* Reading, writing and running programs. Texts and bytes come from the arena. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Its data is NULL, with errno set, unless the path names a regular file that can be read. */
struct span bytes_of(struct arena *arena, const char *path);

/* The path with its links resolved, or NULL. */
const char *real_path(struct arena *arena, const char *path);

/* All of a path up to its last slash. */
const char *parent_of(struct arena *arena, const char *path);

bool names_same_file(const char *a, const char *b);

/* What a command printed, on either stream, or why it could not start. */
struct printed {
    const char *text;
    bool succeeded;
};

struct printed output_of(struct arena *arena, const char *const *command);

/* The rest complain when they fail. */

/* A file that was installed in the library folder along with this command, or NULL. */
const char *installed_file(struct arena *arena, const char *name);

/* A program is written as a draft, which may be changed and tried, and then renamed into place. It
 * takes the SELinux label of `model`, so that it runs in the same domain. */
bool write_draft(const char *draft, struct span bytes);
bool label_draft(const char *draft, const char *model);
bool publish_draft(const char *draft, const char *path);
