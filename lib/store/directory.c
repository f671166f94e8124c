#include "store/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <lmdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#define FORMAT_DIR "v1"

/* What stat reports for an owner that the caller's user namespace does not map. */
enum { OVERFLOW_UID = 65534 };

/* The kernel's fixed inode number for the first user namespace. */
#define FIRST_USER_NAMESPACE 0xeffffffdU

int scb_io_error(struct text *why, int error, const char *action, const char *name)
{
    scb_append(why, "cannot %s %s: %s", action, name, strerror(error));
    return -error;
}

const char *scb_cause(const struct text *why, int result)
{
    if (why->length)
        return why->chars;
    return result == -ENOMEM ? "out of memory" : strerror(-result);
}

struct text scb_about_store(const struct store *store, const char *what, const char *detail)
{
    struct text text = {0};
    scb_append(&text, "%s %.160s: %s%s",
               store->source == SCBPF_SOURCE_SYSTEM ? "system store" : "cache",
               scb_printable(store->path).chars, what, detail);
    return text;
}

/* 0 if /proc does not tell. */
static ino_t user_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/user", &status) == 0 ? status.st_ino : 0;
}

bool scb_in_user_namespace(void)
{
    const ino_t own = user_namespace();
    return own && own != FIRST_USER_NAMESPACE;
}

const char *scb_why_untrusted(const struct stat *status, const struct store *store)
{
    if (status->st_mode & (S_IWGRP | S_IWOTH))
        return "is writable by its group or by others";
    /* An unmapped owner is checked first: a caller that is itself unmapped would seem to own every
     * such file. */
    const ino_t own = status->st_uid == OVERFLOW_UID ? user_namespace() : FIRST_USER_NAMESPACE;
    if (!own)
        return "has an owner that cannot be checked without /proc";
    if (own != FIRST_USER_NAMESPACE)
        return store->built_in ? NULL : "has an owner outside this user namespace";
    if (status->st_uid != 0 && status->st_uid != geteuid())
        return "is owned by neither the caller nor root";
    return NULL;
}

/* Sets a directory's mode without following a link, since others may be able to write its parent.
 */
static int set_mode(int parent, const char *name, mode_t mode)
{
    SCOPED_FD fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0)
        return fchmod(fd, mode) < 0 ? -errno : 0;
    /* The umask took even the owner's right to read. The C library may need /proc for this. */
    if (errno == EACCES && fchmodat(parent, name, mode, AT_SYMLINK_NOFOLLOW) == 0)
        return 0;
    return -errno;
}

/* Makes a directory with exactly this mode, whatever the umask. If the mode cannot be set, the
 * directory is removed, since no later call could use it. */
static int make_directory(int parent, const char *name, mode_t mode)
{
    if (mkdirat(parent, name, mode) < 0)
        return errno == EEXIST ? 0 : -errno;
    const int result = set_mode(parent, name, mode);
    struct stat status;
    if (result < 0 && fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        (status.st_mode & mode) != mode)
        unlinkat(parent, name, AT_REMOVEDIR);
    return result;
}

static int make_root(const struct store *store, mode_t mode)
{
    const int result = make_directory(AT_FDCWD, store->path, mode);
    char path[PATH_MAX];
    if (result != -ENOENT || !store->make_parents || strlen(store->path) >= sizeof path)
        return result;
    stpcpy(path, store->path);
    for (char *slash = path; (slash = strchr(slash + 1, '/')) && slash[1]; *slash = '/') {
        *slash = '\0';
        TRY(make_directory(AT_FDCWD, path, 0755));
    }
    return make_directory(AT_FDCWD, store->path, mode);
}

/* Opens the root, or with `parent` the directory of shards inside it. */
static int open_level(const struct store *store, int parent, const char *name, bool create,
                      struct text *why)
{
    const bool is_root = parent == AT_FDCWD;
    const char *shown = is_root ? "the directory" : name;
    const int flags = O_DIRECTORY | O_CLOEXEC | (is_root ? O_PATH : O_RDONLY | O_NOFOLLOW);
    SCOPED_FD fd = openat(parent, name, flags);
    if (fd < 0 && errno == ENOENT && !create)
        return -ENOENT;
    if (fd < 0 && errno == ENOENT) {
        const mode_t mode = store->source == SCBPF_SOURCE_SYSTEM ? 0755 : 0700;
        const int made = is_root ? make_root(store, mode) : make_directory(parent, name, mode);
        if (made < 0)
            return scb_io_error(why, -made, "create", shown);
        fd = openat(parent, name, flags);
    }
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return scb_io_error(why, errno, "open", shown);
    const char *reason = scb_why_untrusted(&status, store);
    if (reason) {
        scb_append(why, "%s %s", shown, reason);
        return -EPERM;
    }
    return take_fd(&fd);
}

/* Writes a number without printf, whose first call would slow a hit in a fresh process. */
static char *put_decimal(char *end, unsigned number)
{
    unsigned place = 1;
    while (number / place >= 10)
        place *= 10;
    for (; place; place /= 10)
        *end++ = (char)('0' + number / place % 10);
    return end;
}

/* The name of the directory of shards. It follows the LMDB that is loaded, which may differ from
 * the header that scbpf was built with. */
static struct file_name own_name(void)
{
    int major;
    int minor;
    mdb_version(&major, &minor, NULL);
    struct file_name name = {FORMAT_DIR};
    if (major == 0)
        return name;
    char *end = put_decimal(stpcpy(name.chars, FORMAT_DIR "-lmdb"), (unsigned)major);
    put_decimal(stpcpy(end, "."), (unsigned)minor);
    return name;
}

static int open_levels(struct directory *directory, bool create, struct text *why)
{
    const struct store *store = directory->store;
    SCOPED_FD root = open_level(store, AT_FDCWD, store->path, create, why);
    TRY(root);
    const int shards = open_level(store, root, directory->name.chars, create, why);
    TRY(shards);
    directory->root = take_fd(&root);
    directory->shards = shards;
    return 0;
}

int scb_directory_open(struct directory *directory, const struct store *store, bool create,
                       struct text *why)
{
    *directory = (struct directory){store, -1, -1, own_name(), .legacy = false};
    return open_levels(directory, create, why);
}

int scb_directory_open_legacy(struct directory *directory, const struct store *store,
                              struct text *why)
{
    *directory = (struct directory){store, -1, -1, {FORMAT_DIR}, .legacy = true};
    if (strcmp(own_name().chars, FORMAT_DIR) == 0)
        return -ENOENT;
    return open_levels(directory, false, why);
}

void scb_directory_close(struct directory *directory)
{
    /* A child that another thread forked would keep the lock past the close. */
    if (directory->locked)
        flock(directory->shards, LOCK_UN);
    close_fd(&directory->root);
    close_fd(&directory->shards);
    directory->locked = false;
}

int scb_directory_check_apart(const struct directory *cache, const struct store *system,
                              struct text *why)
{
    SCOPED_FD root = system->path ? open(system->path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    struct stat own;
    struct stat other;
    if (root < 0 || fstatat(root, cache->name.chars, &other, 0) < 0)
        return 0;
    if (fstat(cache->shards, &own) == 0 && !same_inode(&own, &other))
        return 0;
    scb_append(why, "it is also the system store; give the cache a directory of its own");
    return -EEXIST;
}

int scb_each_name(int fd, int (*each)(void *data, const char *name), void *data, struct text *why)
{
    SCOPED_FD own = openat(fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = own < 0 ? NULL : fdopendir(own);
    if (!stream)
        return scb_io_error(why, errno, "list", "the directory");
    take_fd(&own);
    int result = 0;
    while (result >= 0) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) {
            result = errno ? scb_io_error(why, errno, "list", "the directory") : 0;
            break;
        }
        result = each(data, entry->d_name);
    }
    closedir(stream);
    return result;
}

int scb_remove(int fd, const char *name)
{
    if (unlinkat(fd, name, 0) == 0 || (errno == EISDIR && unlinkat(fd, name, AT_REMOVEDIR) == 0))
        return 0;
    return errno == ENOENT ? 0 : -errno;
}

static struct file_name name_with(struct file_name name, char separator, unsigned index,
                                  const char *suffix)
{
    char *end = name.chars + strlen(name.chars);
    *end++ = separator;
    for (int shift = 8; shift >= 0; shift -= 4)
        *end++ = "0123456789abcdef"[index >> shift & 15];
    stpcpy(end, suffix);
    return name;
}

struct file_name scb_shard_name(const struct directory *directory, unsigned index)
{
    return name_with(directory->name, '/', index, ".mdb");
}

int scb_shard_index(const struct directory *directory, const char *leaf)
{
    const unsigned index = (unsigned)(strtoul(leaf, NULL, 16) % SHARD_COUNT);
    const struct file_name expected = scb_shard_name(directory, index);
    return strcmp(leaf, LEAF(expected)) == 0 ? (int)index : -1;
}

/* Drafts lie in the root, which is small, so looking for abandoned ones is cheap. */
struct file_name scb_draft_name(const struct directory *directory, unsigned index, enum draft draft)
{
    return name_with(directory->name, '.', index, draft == DRAFT_NEW ? ".new" : ".warm");
}
