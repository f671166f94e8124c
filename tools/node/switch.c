#include "node/switch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "cli/terminal.h"
#include "node/copy.h"
#include "node/engines.h"
#include "node/files.h"
#include "node/folder.h"
#include "node/runtimes.h"

/* The folder must be locked. */
static int write_launcher(struct arena *arena, const char *launcher, const char *runtime)
{
    const char *folder = parent_of(arena, launcher);
    struct statvfs system;
    if (statvfs(folder, &system) == 0 && system.f_flag & ST_NOEXEC)
        return complain("%s is mounted with noexec: choose another --dir", folder);
    if (access(runtime, X_OK) < 0)
        return complain("cannot run %s: %s", runtime, strerror(errno));
    const char *obstacle = why_unreachable(arena, runtime, linkage_of(arena, runtime));
    if (obstacle)
        return complain("no launcher can serve %s: %s", runtime, obstacle);
    const char *template = installed_file(arena, "scbpf-node/launcher");
    if (!template)
        return EXIT_FAILURE;
    const struct span bytes = bytes_of(arena, template);
    struct settings *settings = settings_in(bytes);
    if (!settings)
        return complain("%s is damaged or cannot be read: install scbpf again", template);
    snprintf(settings->name, sizeof settings->name, "%s", runtime_name_of(runtime));
    snprintf(settings->runtime.path, PATH_MAX, "%s", runtime);
    if (strcmp(settings->name, "crun") != 0 && !make_copy(arena, launcher, settings))
        return EXIT_FAILURE;
    const char *draft = TAKE_TEXT(arena, "%s/.draft", folder);
    if (!write_draft(draft, bytes) || !label_draft(draft, runtime))
        return EXIT_FAILURE;
    /* No fall-back helps a launcher that cannot start, as under a policy against new files. */
    const struct printed tried = output_of(arena, (const char *[]){draft, "--help", NULL});
    if (!tried.succeeded) {
        unlink(draft);
        return complain("a launcher does not run at %s: %s", launcher, tried.text);
    }
    return publish_draft(draft, launcher) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The absolute path that a link holds, or NULL. */
static const char *link_target(struct arena *arena, const char *path)
{
    char *target = TAKE(arena, char, PATH_MAX);
    if (readlink(path, target, PATH_MAX - 1) < 0)
        return NULL;
    return *target == '/' ? target : TAKE_TEXT(arena, "%s/%s", parent_of(arena, path), target);
}

/* Whether a path is the launcher's place, or leads there by links: it would then run itself. */
static bool leads_through(struct arena *arena, const char *path, const char *launcher)
{
    enum { MOST_LINKS = 40 }; /* as in the kernel */
    for (int links = 0; path && links < MOST_LINKS; links++, path = link_target(arena, path))
        if (strcmp(strrchr(path, '/'), strrchr(launcher, '/')) == 0 &&
            names_same_file(parent_of(arena, path), parent_of(arena, launcher)))
            return true;
    return false;
}

/* The one that the launcher had before, or else the first installed. Links stay unresolved, since
 * an upgrade may move them. */
static const char *choose_runtime(struct arena *arena, const char *launcher)
{
    const struct settings *old = launcher_at(arena, launcher);
    const char *before = old ? old->runtime.path : link_target(arena, launcher);
    if (before && runtime_name_of(before) == runtime_name_of(launcher) && access(before, X_OK) == 0)
        return before;
    const struct words found = installed_runtimes(arena, runtime_name_of(launcher));
    const char *first = found.count ? found.items[0] : NULL;
    free(found.items);
    return first;
}

static const char *absolute(struct arena *arena, const char *path)
{
    const char *current = *path == '/' ? NULL : real_path(arena, ".");
    return current ? TAKE_TEXT(arena, "%s/%s", current, path) : path;
}

/* Only a launcher, or a link such as disabling leaves, may be replaced. */
static int check_place(struct arena *arena, const char *launcher, const char *runtime)
{
    char first = '\0';
    const bool is_absolute_link = readlink(launcher, &first, 1) == 1 && first == '/';
    if (access(launcher, F_OK) == 0 && !is_absolute_link && !launcher_at(arena, launcher))
        return complain("%s is there already, and is no launcher: choose another --dir", launcher);
    if (leads_through(arena, runtime, launcher) || settings_in(bytes_of(arena, runtime)))
        return complain("%s leads to a launcher: give the path of the stock runtime", runtime);
    return EXIT_SUCCESS;
}

int enable_launcher(const char *runtime, const char *folder)
{
    SCOPED_ARENA arena = {0};
    const char *name = runtime_name_of(runtime);
    folder = make_folder(&arena, folder ? folder : NODE_DEFAULT_DIR);
    SCOPED_FD lock = folder ? lock_folder(folder) : -1;
    if (lock < 0)
        return EXIT_FAILURE;
    const char *launcher = TAKE_TEXT(&arena, "%s/%s", folder, name);
    runtime = strchr(runtime, '/') ? absolute(&arena, runtime) : choose_runtime(&arena, launcher);
    if (!runtime)
        return complain("found no %s: install it, or give its path in place of its name", name);
    if (check_place(&arena, launcher, runtime) || write_launcher(&arena, launcher, runtime))
        return EXIT_FAILURE;
    remember_folder(&arena, folder);
    show(stdout, BOLD, "%s now launches %s with scbpf's filters.", launcher, runtime);
    print_engine_lines(name, launcher, runtime);
    return EXIT_SUCCESS;
}

typedef int change(struct arena *arena, const char *launcher, const struct settings *settings);

static int change_launcher(change *each, const char *folder, const char *name)
{
    SCOPED_ARENA arena = {0};
    folder = make_folder(&arena, folder);
    SCOPED_FD lock = folder ? lock_folder(folder) : -1;
    if (lock < 0)
        return EXIT_FAILURE;
    /* It may have changed during the wait for the lock. */
    const char *launcher = TAKE_TEXT(&arena, "%s/%s", folder, name);
    const struct settings *settings = launcher_at(&arena, launcher);
    return settings ? each(&arena, launcher, settings) : EXIT_SUCCESS;
}

static int change_launchers(change *each, const char *only_name, const char *only_folder)
{
    SCOPED_ARENA arena = {0};
    const struct words folders = known_folders(&arena, only_folder);
    int status = EXIT_SUCCESS;
    bool found = false;
    for (size_t i = 0; i < folders.count; i++) {
        for (const char *const *name = runtime_names; *name; name++) {
            if ((only_name && strcmp(only_name, *name) != 0) ||
                !launcher_at(&arena, TAKE_TEXT(&arena, "%s/%s", folders.items[i], *name)))
                continue;
            found = true;
            status |= change_launcher(each, folders.items[i], *name);
        }
    }
    free(folders.items);
    /* Packages name neither, and most of their nodes have no launcher. */
    if (!found && (only_name || only_folder))
        complain("found no such launcher, so nothing has changed; 'scbpf node status' lists them");
    return status;
}

/* An upgrade may have moved it. */
static const char *runtime_of(struct arena *arena, const char *launcher,
                              const struct settings *settings)
{
    const char *runtime = choose_runtime(arena, launcher);
    return runtime ? runtime : settings->runtime.path;
}

static int renew(struct arena *arena, const char *launcher, const struct settings *settings)
{
    if (write_launcher(arena, launcher, runtime_of(arena, launcher, settings)))
        return complain("%s is not renewed", launcher);
    printf("%s is renewed.\n", launcher);
    return EXIT_SUCCESS;
}

/* Engines, and the containers that they made, keep the launcher's path. So a link takes its place.
 */
static int disable(struct arena *arena, const char *launcher, const struct settings *settings)
{
    const char *runtime = runtime_of(arena, launcher, settings);
    const char *draft = TAKE_TEXT(arena, "%s/.draft", parent_of(arena, launcher));
    unlink(draft);
    if (symlink(runtime, draft) < 0 || rename(draft, launcher) < 0)
        return complain("cannot replace %s by a link: %s", launcher, strerror(errno));
    if (has_copy(settings))
        remove_copy(arena, settings);
    show(stdout, PLAIN, "%s is now a link to %s.", launcher, runtime);
    puts("\nKeep it while an engine points there, or has a container that it started through it.");
    return EXIT_SUCCESS;
}

int renew_launchers(const char *name, const char *folder)
{
    return change_launchers(renew, name, folder);
}

int disable_launchers(const char *name, const char *folder)
{
    return change_launchers(disable, name, folder);
}
