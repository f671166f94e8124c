#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/terminal.h"
#include "input/catalog.h"

static void fail(struct catalog *catalog, const char *path, enum rank rank, const char *failure)
{
    struct file *file = TAKE(&catalog->arena, struct file, 1);
    *file = (struct file){.name = TAKE_TEXT(&catalog->arena, "%s", path), .rank = rank};
    add_found(catalog, new_found(catalog, file))->failure =
        TAKE_TEXT(&catalog->arena, "%s", failure);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool has_known_extension(const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && (strcasecmp(extension, ".json") == 0 ||
                         strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0);
}

/* A link to a directory is not followed, so the walk ends. */
static void add_directory(struct catalog *catalog, const char *path, enum rank rank,
                          enum demand demand)
{
    struct dirent **children;
    const int count = scandir(path, &children, is_visible, alphasort);
    if (count < 0) {
        const char *cause = strerror(errno);
        fail(catalog, path, rank, cause);
        complain("cannot read %s: %s", path, cause);
        return;
    }
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        SCOPED char *child = text_of("%s%s%s", path, separator, children[i]->d_name);
        struct stat status;
        if (lstat(child, &status) == 0 && S_ISDIR(status.st_mode))
            add_directory(catalog, child, rank, demand);
        else if (has_known_extension(children[i]->d_name) &&
                 (stat(child, &status) < 0 || !S_ISFIFO(status.st_mode)))
            add_file(catalog, open_file(catalog, child, rank), demand);
        free(children[i]);
    }
    free(children);
}

void add_path(struct catalog *catalog, const char *path, enum rank rank, enum demand demand)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) < 0 || !S_ISDIR(status.st_mode)) {
        add_file(catalog, open_file(catalog, path, rank), DEMAND_PROFILE);
        return;
    }
    const struct found *before = catalog->list.last;
    add_directory(catalog, path, rank, demand);
    if (catalog->list.last == before) {
        fail(catalog, path, rank, "it holds no .json, .yaml or .yml file with a profile");
        complain("%s holds no .json, .yaml or .yml file with a profile", path);
    }
}
