#include "node/copy.h"

#include <glob.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>

#include "cli/terminal.h"
#include "node/files.h"
#include "node/folder.h"
#include "node/runtimes.h"

#define DROP_IN "libseccomp.so.2"

static bool stamp(struct stamped_file *file)
{
    if (take_stamp(file->path, &file->stamp))
        return true;
    complain("cannot read %s: %s", file->path, strerror(errno));
    return false;
}

static bool draft_from(const char *draft, const char *original)
{
    SCOPED_ARENA arena = {0};
    const struct span bytes = bytes_of(&arena, original);
    if (!bytes.data)
        complain("cannot read %s: %s", original, strerror(errno));
    return bytes.data && write_draft(draft, bytes);
}

/* The runtime's own run path must lead where it did. */
static const char *without_origin(struct arena *arena, const char *run_path, const char *origin)
{
    static const char *const spellings[] = {"$ORIGIN", "${ORIGIN}"};
    const char *done = "";
    while (*run_path) {
        size_t length = 0;
        for (size_t i = 0; i < COUNT_OF(spellings); i++)
            if (strncmp(run_path, spellings[i], strlen(spellings[i])) == 0)
                length = strlen(spellings[i]);
        done = length ? TAKE_TEXT(arena, "%s%s", done, origin)
                      : TAKE_TEXT(arena, "%s%c", done, *run_path);
        run_path += length ? length : 1;
    }
    return done;
}

/* The path is absolute, because runc executes itself again from a file in memory. It is an RPATH,
 * which LD_LIBRARY_PATH does not override. */
static int add_run_path(struct arena *arena, const char *draft, const char *folder,
                        const char *runtime)
{
    const char *real = real_path(arena, runtime);
    if (!real)
        return complain("cannot read %s: %s", runtime, strerror(errno));
    struct printed result =
        output_of(arena, (const char *[]){"patchelf", "--print-rpath", draft, NULL});
    if (!result.succeeded)
        return complain("copying %s needs patchelf: %s", runtime, result.text);
    const char *old = without_origin(arena, result.text, parent_of(arena, real));
    const char *run_path = TAKE_TEXT(arena, "%s%s%s", folder, *old ? ":" : "", old);
    result = output_of(
        arena, (const char *[]){"patchelf", "--force-rpath", "--set-rpath", run_path, draft, NULL});
    return result.succeeded ? 0 : complain("cannot copy %s: %s", runtime, result.text);
}

static int try_copy(struct arena *arena, const char *draft, const struct settings *settings)
{
    const char *runtime = settings->runtime.path;
    const struct printed result = output_of(arena, (const char *[]){draft, "--version", NULL});
    if (!result.succeeded)
        return complain("a copy of %s does not run with the drop-in: %s", runtime, result.text);
    const char *loaded = linkage_of(arena, draft).libseccomp;
    if (!loaded || !names_same_file(loaded, settings->drop_in.path))
        return complain("a copy of %s does not load the drop-in", runtime);
    return EXIT_SUCCESS;
}

/* Such profiles are named after the program, as "runc" or "usr.sbin.runc". */
static void warn_of_apparmor(struct arena *arena, const struct settings *settings)
{
    glob_t found = {0};
    glob(TAKE_TEXT(arena, "/etc/apparmor.d/*%s", settings->name), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *profile = bytes_of(arena, found.gl_pathv[i]).data;
        if (profile && !strstr(profile, settings->copy.path + 1))
            complain("AppArmor attaches the profile in %s by path: add %s to it, or the copy runs "
                     "without it, and may be refused user namespaces",
                     found.gl_pathv[i], settings->copy.path);
    }
    globfree(&found);
}

/* runc 1.1 takes a program on a tmpfs for an unsealed file in memory. */
static void warn_of_tmpfs(const char *folder, const struct settings *settings)
{
    struct statfs system;
    if (strcmp(settings->name, "runc") == 0 && statfs(folder, &system) == 0 &&
        system.f_type == TMPFS_MAGIC)
        complain("%s is on a tmpfs, where runc may copy itself again at each start; a --dir on "
                 "disk is faster",
                 folder);
}

bool make_copy(struct arena *arena, const char *launcher, struct settings *settings)
{
    const char *runtime = settings->runtime.path;
    const char *drop_in = installed_file(arena, "scbpf-seccomp/" DROP_IN);
    const char *folder = drop_in ? make_folder(arena, TAKE_TEXT(arena, "%s.d", launcher)) : NULL;
    if (!folder)
        return false;
    snprintf(settings->drop_in.path, PATH_MAX, "%s/" DROP_IN, folder);
    snprintf(settings->copy.path, PATH_MAX, "%s/%s", folder, settings->name);
    const char *draft = TAKE_TEXT(arena, "%s/.draft", folder);
    if (!draft_from(draft, drop_in) || !label_draft(draft, drop_in) ||
        !publish_draft(draft, settings->drop_in.path))
        return false;

    /* The stamp comes first, so that an upgrade during the copying makes it stale. */
    if (!stamp(&settings->runtime) || !draft_from(draft, runtime))
        return false;
    if (add_run_path(arena, draft, folder, runtime) || !label_draft(draft, runtime) ||
        try_copy(arena, draft, settings)) {
        unlink(draft);
        return false;
    }
    warn_of_apparmor(arena, settings);
    warn_of_tmpfs(folder, settings);
    return publish_draft(draft, settings->copy.path) && stamp(&settings->copy) &&
           stamp(&settings->drop_in);
}

void remove_copy(struct arena *arena, const struct settings *settings)
{
    unlink(settings->copy.path);
    unlink(settings->drop_in.path);
    rmdir(parent_of(arena, settings->copy.path));
}
