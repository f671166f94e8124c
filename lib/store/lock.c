#include "store/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>

enum { SHARD_WAIT_MS = 200, STORE_WAIT_MS = 30000 };

#define OPEN_ANYTHING (O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

static int64_t now_ms(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* flock has no time limit of its own, and a library may not use signals. */
static int lock_until(int fd, int64_t deadline)
{
    for (long pause = 100000; flock(fd, LOCK_EX | LOCK_NB) < 0;
         pause += pause < 4000000 ? pause : 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return -errno;
        if (now_ms() >= deadline)
            return -EWOULDBLOCK;
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
    return 0;
}

/* The last holder may have renamed or removed the file while we waited for it. */
static bool still_named(int root, const char *name, const struct stat *opened)
{
    struct stat named;
    return fstatat(root, name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           named.st_dev == opened->st_dev && named.st_ino == opened->st_ino;
}

/* A writer's umask can close a new draft to its own user, until the writer sets the mode. If it
 * dies first, nobody could take the lock again. Only the caller and root can write `root`. */
static int open_draft(int root, const char *name, int flags)
{
    const int fd = openat(root, name, flags | OPEN_ANYTHING, 0600);
    if (fd >= 0 || errno != EACCES)
        return fd;
    fchmodat(root, name, 0600, 0);
    return openat(root, name, flags | OPEN_ANYTHING, 0600);
}

/* -ESTALE if the name now stands for another file, or for none. */
static int try_lock(const struct directory *directory, const char *name, int64_t deadline,
                    int *locked)
{
    const int root = directory->root;
    SCOPED_FD fd = open_draft(root, name, O_RDWR | O_CREAT);
    struct stat status;
    if (fd < 0 && errno != ELOOP && errno != EISDIR && errno != ENXIO)
        return -errno;
    if (fd >= 0 && fstat(fd, &status) < 0)
        return -errno;
    if (fd < 0 || !S_ISREG(status.st_mode) || status.st_nlink > 1 ||
        scb_distrust(&status, directory->store)) {
        TRY(scb_remove(root, name));
        return -ESTALE;
    }
    TRY(lock_until(fd, deadline));
    if (!still_named(root, name, &status)) {
        flock(fd, LOCK_UN);
        return -ESTALE;
    }
    *locked = take_fd(&fd);
    return 0;
}

static int lock_trouble(struct text *why, int result, const char *name)
{
    if (result != -EWOULDBLOCK && result != -ESTALE)
        return scb_trouble(why, -result, "write", name);
    scb_append(why, "another writer holds the lock on %s", name);
    return result;
}

int scb_lock_shard(struct lock *lock, const struct directory *directory, unsigned index,
                   struct text *why)
{
    *lock = (struct lock){directory, scb_draft_name(directory, index, DRAFT_NEW), -1, false};
    const int64_t deadline = now_ms() + SHARD_WAIT_MS;
    int result = -ESTALE;
    /* On a busy machine the time can pass without a turn, so a few tries are always made. */
    for (int tries = 0; result == -ESTALE && (tries < 4 || now_ms() < deadline); tries++)
        result = try_lock(directory, lock->draft.chars, deadline, &lock->fd);
    return result < 0 ? lock_trouble(why, result, lock->draft.chars) : 0;
}

void scb_unlock(struct lock *lock)
{
    if (lock->fd < 0)
        return;
    if (!lock->published)
        unlinkat(lock->directory->root, lock->draft.chars, 0);
    /* A child that another thread forked would keep the lock past the close. */
    flock(lock->fd, LOCK_UN);
    close_fd(&lock->fd);
}

int scb_lock_store(struct directory *directory, struct text *why)
{
    const int result = lock_until(directory->shards, now_ms() + STORE_WAIT_MS);
    directory->locked = result == 0;
    return result < 0 ? lock_trouble(why, result, directory->name.chars) : 0;
}

struct sweeper {
    const struct directory *directory;
    bool remove;
    void (*each)(void *data, const char *name, size_t size);
    void *data;
};

static bool is_draft(const struct directory *directory, const char *name, enum draft draft)
{
    const size_t prefix = strlen(directory->name.chars);
    if (strncmp(name, directory->name.chars, prefix) != 0 || name[prefix] != '.')
        return false;
    const unsigned index = (unsigned)(strtoul(name + prefix + 1, NULL, 16) % SHARD_COUNT);
    return strcmp(name, scb_draft_name(directory, index, draft).chars) == 0;
}

static int sweep_one(void *data, const char *name)
{
    const struct sweeper *sweeper = data;
    const struct directory *directory = sweeper->directory;
    const bool warm = is_draft(directory, name, DRAFT_WARM);
    struct stat status;
    if ((!warm && !is_draft(directory, name, DRAFT_NEW)) ||
        fstatat(directory->root, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return 0;

    /* A draft is abandoned if the lock that covers it is free. */
    const bool needs_lock = warm ? !directory->locked : S_ISREG(status.st_mode);
    SCOPED_FD fd = needs_lock ? openat(directory->root, warm ? directory->name.chars : name,
                                       O_RDONLY | OPEN_ANYTHING)
                              : -1;
    if (needs_lock && (fd < 0 || (!warm && fstat(fd, &status) < 0) || lock_until(fd, 0) < 0))
        return 0;
    const bool abandoned = still_named(directory->root, name, &status) &&
                           (!sweeper->remove || scb_remove(directory->root, name) == 0);
    if (needs_lock)
        flock(fd, LOCK_UN);
    if (abandoned && sweeper->each)
        sweeper->each(sweeper->data, name, (size_t)status.st_size);
    return 0;
}

int scb_sweep_drafts(const struct directory *directory, bool remove,
                     void (*each)(void *data, const char *name, size_t size), void *data,
                     struct text *why)
{
    struct sweeper sweeper = {directory, remove, each, data};
    return scb_each_name(directory->root, sweep_one, &sweeper, why);
}
