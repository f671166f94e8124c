#include "node/files.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "base/file.h"
#include "cli/terminal.h"

/* A zero byte follows the data. */
static struct span read_whole(struct arena *arena, int fd)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return (struct span){0};
    const size_t size = (size_t)status.st_size;
    char *data = TAKE(arena, char, size + 1);
    errno = S_ISREG(status.st_mode) ? -scb_read_at(fd, data, size, 0) : EINVAL;
    return errno ? (struct span){0} : (struct span){data, size};
}

struct span bytes_of(struct arena *arena, const char *path)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return read_whole(arena, fd);
}

const char *real_path(struct arena *arena, const char *path)
{
    return realpath(path, TAKE(arena, char, PATH_MAX));
}

const char *parent_of(struct arena *arena, const char *path)
{
    return TAKE_TEXT(arena, "%.*s", (int)(strrchr(path, '/') - path), path);
}

bool names_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* It runs with none of the caller's environment, as runc's init does, and with every symbol bound,
 * so that a missing one shows. */
struct printed output_of(struct arena *arena, const char *const *command)
{
    static const char *const environment[] = {"LD_BIND_NOW=1", NULL};
    SCOPED_FD output = memfd_create("output", MFD_CLOEXEC);
    if (output < 0)
        return (struct printed){strerror(errno), false};
    posix_spawn_file_actions_t actions;
    must(-posix_spawn_file_actions_init(&actions));
    must(-posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO));
    must(-posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO));
    pid_t child;
    const int error =
        posix_spawnp(&child, command[0], &actions, NULL, unconst(command), unconst(environment));
    posix_spawn_file_actions_destroy(&actions);
    int status;
    if (error || waitpid(child, &status, 0) < 0)
        return (struct printed){strerror(error ? error : errno), false};
    const struct span printed = read_whole(arena, output);
    char *text = unconst(printed.data);
    if (!text)
        return (struct printed){strerror(errno), false};
    if (printed.size && text[printed.size - 1] == '\n')
        text[printed.size - 1] = '\0';
    return (struct printed){text, status == 0};
}

const char *installed_file(struct arena *arena, const char *name)
{
    const char *command = real_path(arena, "/proc/self/exe");
    if (!command) {
        complain("cannot find %s without /proc: %s", name, strerror(errno));
        return NULL;
    }
    const char *folder = parent_of(arena, command);
    const char *installed = TAKE_TEXT(arena, "%s/" BINDIR_TO_LIBDIR "/%s", folder, name);
    const char *in_build_tree = TAKE_TEXT(arena, "%s/../lib/%s", folder, name);
    if (access(installed, F_OK) == 0)
        return installed;
    if (access(in_build_tree, F_OK) == 0)
        return in_build_tree;
    complain("%s is missing: install the rest of scbpf", installed);
    return NULL;
}

static bool discard(const char *draft, const char *verb, const char *path)
{
    complain("cannot %s %s: %s", verb, path, strerror(errno));
    unlink(draft);
    return false;
}

bool write_draft(const char *draft, struct span bytes)
{
    unlink(draft);
    SCOPED_FD fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755);
    if (fd >= 0)
        errno = scb_may_write(bytes.size) ? -scb_write(fd, bytes.data, bytes.size) : EFBIG;
    return !errno || discard(draft, "write", draft);
}

bool label_draft(const char *draft, const char *model)
{
    static const char key[] = "security.selinux";
    char label[1024];
    const ssize_t size = getxattr(model, key, label, sizeof label);
    return size < 0 || setxattr(draft, key, label, (size_t)size, 0) == 0 ||
           discard(draft, "copy the SELinux label of", model);
}

bool publish_draft(const char *draft, const char *path)
{
    SCOPED_FD fd = open(draft, O_RDONLY | O_CLOEXEC);
    return (fd >= 0 && fsync(fd) == 0 && rename(draft, path) == 0) || discard(draft, "write", path);
}
