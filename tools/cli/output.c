#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/terminal.h"

static const struct arguments *command_line;
/* All zero where there is no such file. */
static struct stat named_output, standard_output, standard_error;

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

void note_outputs(const struct arguments *arguments)
{
    command_line = arguments;
    const char *path = value_of(arguments, OPT_OUTPUT);
    if (path && strcmp(path, "-") != 0)
        stat(path, &named_output);
    fstat(STDOUT_FILENO, &standard_output);
    fstat(STDERR_FILENO, &standard_error);
}

void protect_input(FILE *input, const char *name)
{
    /* A terminal, a pipe and an empty file have nothing to lose. */
    struct stat file;
    if (fstat(fileno(input), &file) < 0 || !S_ISREG(file.st_mode) || !file.st_size)
        return;
    if (is_same_file(&file, &standard_error))
        close(STDERR_FILENO); /* or the complaint itself would land in the input */
    else if (!is_same_file(&file, &named_output) && !is_same_file(&file, &standard_output))
        return;
    exit(misuse(command_line, "%s is both an input and the output: write to another file", name));
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The path of `name` in the directory of `path`. The caller frees it. */
static char *beside(const char *path, const char *name)
{
    return text_of("%.*s%s", (int)(last_name(path) - path), path, name);
}

static bool write_and_close(FILE *stream, const void *data, size_t size, bool sync)
{
    const bool written = fwrite(data, 1, size, stream) == size && fflush(stream) == 0 &&
                         (!sync || fsync(fileno(stream)) == 0);
    const int error = errno;
    if (fclose(stream) != 0)
        return false;
    errno = error;
    return written;
}

/* `old` is NULL for a new file. The owner comes first, since changing it can clear mode bits. */
static bool inherit(int fd, const struct stat *old)
{
    const mode_t mask = umask(0);
    umask(mask);
    struct stat status;
    if (old && (fstat(fd, &status) < 0 ||
                ((status.st_uid != old->st_uid || status.st_gid != old->st_gid) &&
                 fchown(fd, old->st_uid, old->st_gid) < 0)))
        return false;
    return fchmod(fd, old ? old->st_mode & 07777 : 0666 & ~mask) == 0;
}

static bool replace_through_draft(const char *path, const struct stat *old, const void *data,
                                  size_t size)
{
    char *draft = beside(path, ".scbpf-XXXXXX");
    const int fd = mkstemp(draft);
    FILE *stream = fd >= 0 && inherit(fd, old) ? fdopen(fd, "wb") : NULL;
    const bool replaced =
        stream && write_and_close(stream, data, size, old != NULL) && rename(draft, path) == 0;
    const int error = errno;
    if (fd >= 0 && !stream)
        close(fd);
    if (fd >= 0 && !replaced)
        unlink(draft);
    free(draft);
    errno = error;
    return replaced;
}

/* Signals wait until the draft is gone. */
static bool replace(const char *path, const struct stat *old, const void *data, size_t size)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigdelset(&all, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool replaced = replace_through_draft(path, old, data, size);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return replaced;
}

/* A link in /proc stands for an open file: renaming over that would cut it off from its holder. */
static bool is_in_proc(const char *path)
{
    SCOPED char *directory = beside(path, ".");
    struct statfs system;
    return statfs(directory, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Follows links up to one in /proc, or to a name that is no link and may not exist. The caller
 * frees the path. */
static char *follow_links(const char *path)
{
    enum { MOST_LINKS = 40 }; /* as in the kernel */
    char *current = text_of("%s", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX] = "";
        if (readlink(current, target, sizeof target - 1) < 0 || is_in_proc(current))
            break;
        char *next = target[0] == '/' ? text_of("%s", target) : beside(current, target);
        free(current);
        current = next;
    }
    return current;
}

/* The descriptor that a link in /proc names, if output must go on from its position; else -1. Any
 * other is opened anew, so that its holder can read the program from the start. */
static int descriptor_to_continue(const char *link, const struct stat *file)
{
    char *end;
    const long number = strtol(last_name(link), &end, 10);
    if (*end || number < 0 || number > INT_MAX)
        return -1;
    const int fd = (int)number;
    struct stat ours;
    if (fstat(fd, &ours) < 0 || !is_same_file(&ours, file))
        return -1;
    return fd == STDOUT_FILENO || fd == STDERR_FILENO || fcntl(fd, F_GETFL) & O_APPEND ? fd : -1;
}

/* `fd` is -1 to open the path. */
static bool write_in_place(const char *path, int fd, const void *data, size_t size)
{
    const int copy = fd >= 0 ? dup(fd) : -1;
    FILE *stream = fd >= 0 ? fdopen(copy, "wb") : fopen(path, "wbe");
    if (!stream && copy >= 0)
        close(copy);
    return stream && write_and_close(stream, data, size, false);
}

static bool write_path(const char *path, bool may_continue, const void *data, size_t size)
{
    /* First, so that a link which the kernel will not follow is not followed by hand. */
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return false;
    char *real = follow_links(path);
    bool written;
    if (exists && is_in_proc(real))
        written = write_in_place(real, may_continue ? descriptor_to_continue(real, &old) : -1, data,
                                 size);
    else if (exists && !S_ISREG(old.st_mode))
        written = write_in_place(real, -1, data, size);
    else
        written = replace(real, exists ? &old : NULL, data, size);
    const int error = errno;
    free(real);
    errno = error;
    return written;
}

static bool write_or_complain(const char *path, bool may_continue, const void *data, size_t size)
{
    /* Past a file size limit, a write should fail and not kill. */
    void (*const handler)(int) = signal(SIGXFSZ, SIG_IGN);
    const bool written = write_path(path, may_continue, data, size);
    if (!written)
        complain("cannot write %s: %s", path, strerror(errno));
    signal(SIGXFSZ, handler);
    return written;
}

bool rewrite_file(const char *path, const void *data, size_t size)
{
    return write_or_complain(path, false, data, size);
}

bool write_output(const char *path, const void *data, size_t size)
{
    if (strcmp(path, "-") != 0)
        return write_or_complain(path, true, data, size);
    const bool written = fwrite(data, 1, size, stdout) == size;
    if (!written)
        complain("cannot write %s: %s", path, strerror(errno));
    return written;
}
