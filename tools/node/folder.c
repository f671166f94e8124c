#include "node/folder.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "cli/terminal.h"
#include "node/files.h"

#define FOLDER_LIST NODE_STATE_DIR "/folders"

/* A failure shows when the folder is used. */
static void make_with_parents(struct arena *arena, const char *path)
{
    if (mkdir(path, 0755) == 0 || errno != ENOENT || !strchr(path, '/'))
        return;
    make_with_parents(arena, parent_of(arena, path));
    mkdir(path, 0755);
}

/* The path goes as it is into a run path, a shell's command, JSON and TOML. */
static bool is_plain(const char *path)
{
    while (isalnum((unsigned char)*path) || (*path && strchr("/._-+@", *path)))
        path++;
    return !*path;
}

/* The folder, or one above it, that a stranger could change; or NULL. In a sticky folder, such as
 * /tmp, nobody can rename what is another's. */
static const char *open_to_others(struct arena *arena, const char *folder)
{
    for (const char *path = folder;; path = parent_of(arena, path)) {
        const char *name = *path ? path : "/";
        struct stat status;
        if (stat(name, &status) < 0 || (status.st_uid != 0 && status.st_uid != geteuid()))
            return name;
        if (status.st_mode & (S_IWGRP | S_IWOTH) && (path == folder || !(status.st_mode & S_ISVTX)))
            return name;
        if (!*path)
            return NULL;
    }
}

static int check_folder(struct arena *arena, const char *folder)
{
    if (!is_plain(folder))
        return complain("the path %s may have only letters, digits and / . _ - + @", folder);
    const char *unsafe = open_to_others(arena, folder);
    if (unsafe)
        return complain("another user could replace the runtime in %s, by writing to %s: choose "
                        "another --dir",
                        folder, unsafe);
    return EXIT_SUCCESS;
}

const char *make_folder(struct arena *arena, const char *path)
{
    make_with_parents(arena, path);
    const int error = errno;
    const char *folder = real_path(arena, path);
    if (!folder)
        complain("cannot make %s: %s", path, strerror(error));
    return folder && check_folder(arena, folder) == EXIT_SUCCESS ? folder : NULL;
}

int lock_folder(const char *folder)
{
    /* Not the folder itself, which any user could open and hold. */
    SCOPED char *path = text_of("%s/.lock", folder);
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        return take_fd(&fd);
    complain("cannot write to %s: %s", folder, strerror(errno));
    return -1;
}

struct words known_folders(struct arena *arena, const char *given)
{
    struct words folders = {0};
    add_word(&folders, given ? given : NODE_DEFAULT_DIR);
    char *list = given ? NULL : unconst(bytes_of(arena, FOLDER_LIST).data);
    for (const char *line; (line = strsep(&list, "\n"));)
        if (*line == '/')
            add_word(&folders, line);
    return folders;
}

void remember_folder(struct arena *arena, const char *folder)
{
    const struct words folders = known_folders(arena, NULL);
    bool known = false;
    for (size_t i = 0; i < folders.count; i++)
        known |= names_same_file(folders.items[i], folder);
    free(folders.items);
    if (known || geteuid() != 0)
        return;
    make_with_parents(arena, NODE_STATE_DIR);
    SCOPED_FD list = open(FOLDER_LIST, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    if (list < 0 || dprintf(list, "%s\n", folder) < 0)
        complain("cannot write " FOLDER_LIST ": %s; packages will not renew this launcher, and "
                 "other commands need --dir to find it",
                 strerror(errno));
}
