/*
 * A lock is an flock on an inode, but writers meet at a name. So these hold for a shard's draft:
 *
 * - A writer owns it once it has the flock, and after that has seen the name lead to that inode.
 * - Only the owner renames or unlinks a sound draft, and does so before it unlocks. Whoever was
 *   waiting then holds an inode that has lost the name, and starts again.
 * - So a draft whose flock is free belongs to nobody: its writer died, or has yet to lock it and
 *   will start again if it is removed.
 *
 * The drafts of warming have no locks of their own. The flock on the directory of shards covers
 * all.
 */
#include "store/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>

enum {
    SHARD_WAIT_MS = 200, /* a container is waiting to start */
    STORE_WAIT_MS = 30000,
    FIRST_PAUSE_NS = 100000,
    LONG_PAUSE_NS = 4000000, /* pauses double until they pass this */
    /* On a busy machine the time can pass without a turn, so a few tries are always made. */
    LEAST_TRIES = 4,
    NO_WAIT = 0, /* a deadline that has passed */
};

/* Whatever lies under a draft's name, opening it neither blocks nor follows it elsewhere. */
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
    struct timespec pause = {.tv_nsec = FIRST_PAUSE_NS};
    while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return -errno;
        if (now_ms() >= deadline)
            return -EWOULDBLOCK;
        nanosleep(&pause, NULL);
        if (pause.tv_nsec < LONG_PAUSE_NS)
            pause.tv_nsec *= 2;
    }
    return 0;
}

/* The last holder may have renamed or removed the file while we waited for it. */
static bool still_named(int root, const char *name, const struct stat *opened)
{
    struct stat named;
    return fstatat(root, name, &named, AT_SYMLINK_NOFOLLOW) == 0 && same_inode(&named, opened);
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

/* Writing to a file with a second link would change it under that name too. */
static bool is_usable_draft(const struct stat *status, const struct store *store)
{
    return S_ISREG(status->st_mode) && status->st_nlink <= 1 && !scb_why_untrusted(status, store);
}

/* -ESTALE if the name now stands for another file, or for none. */
static int try_lock(const struct directory *directory, const char *name, int64_t deadline,
                    int *locked)
{
    const int root = directory->root;
    SCOPED_FD fd = open_draft(root, name, O_RDWR | O_CREAT);
    const bool is_other_kind = fd < 0 && (errno == ELOOP || errno == EISDIR || errno == ENXIO);
    struct stat status = {0};
    if (!is_other_kind && (fd < 0 || fstat(fd, &status) < 0))
        return -errno;
    /* No writer uses such a file as its draft, so it can be removed without a lock. */
    if (is_other_kind || !is_usable_draft(&status, directory->store)) {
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

static int lock_error(struct text *why, int result, const char *name)
{
    if (result != -EWOULDBLOCK && result != -ESTALE)
        return scb_io_error(why, -result, "write", name);
    scb_append(why, "another writer holds the lock on %s", name);
    return result;
}

int scb_lock_shard(struct lock *lock, const struct directory *directory, unsigned index,
                   struct text *why)
{
    *lock = (struct lock){directory, scb_draft_name(directory, index, DRAFT_NEW), -1, false};
    const int64_t deadline = now_ms() + SHARD_WAIT_MS;
    int result = -ESTALE;
    for (int tries = 0; result == -ESTALE && (tries < LEAST_TRIES || now_ms() < deadline); tries++)
        result = try_lock(directory, lock->draft.chars, deadline, &lock->fd);
    return result < 0 ? lock_error(why, result, lock->draft.chars) : 0;
}

void scb_unlock(struct lock *lock)
{
    if (lock->fd < 0)
        return;
    /* Once the draft is published, its name may be the next writer's. */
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
    return result < 0 ? lock_error(why, result, directory->name.chars) : 0;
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

/* Reports or removes a draft that belongs to nobody, unless its name has passed to another. */
static void sweep(const struct sweeper *sweeper, const char *name, const struct stat *status)
{
    const int root = sweeper->directory->root;
    if (!still_named(root, name, status))
        return;
    if (sweeper->remove && scb_remove(root, name) < 0)
        return;
    if (sweeper->each)
        sweeper->each(sweeper->data, name, (size_t)status->st_size);
}

/* `guard` is the file whose flock covers the draft. It is held meanwhile, to keep new owners out.
 */
static void sweep_if_free(const struct sweeper *sweeper, const char *name,
                          const struct stat *status, int guard)
{
    if (guard < 0 || lock_until(guard, NO_WAIT) < 0)
        return;
    sweep(sweeper, name, status);
    flock(guard, LOCK_UN);
}

static int sweep_one(void *data, const char *name)
{
    const struct sweeper *sweeper = data;
    const struct directory *directory = sweeper->directory;
    const int root = directory->root;
    const bool is_warm_draft = is_draft(directory, name, DRAFT_WARM);
    const bool is_cache_draft = is_draft(directory, name, DRAFT_NEW);
    struct stat status;
    if ((!is_warm_draft && !is_cache_draft) ||
        fstatat(root, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return 0;

    if (is_warm_draft && !directory->locked) {
        SCOPED_FD shards = openat(root, directory->name.chars, O_RDONLY | OPEN_ANYTHING);
        sweep_if_free(sweeper, name, &status, shards);
    } else if (is_cache_draft && S_ISREG(status.st_mode)) {
        /* The name may have passed to another inode since it was listed, so check the one that is
         * opened. */
        SCOPED_FD draft = sweeper->remove ? open_draft(root, name, O_RDONLY)
                                          : openat(root, name, O_RDONLY | OPEN_ANYTHING);
        if (draft >= 0 && fstat(draft, &status) == 0)
            sweep_if_free(sweeper, name, &status, draft);
    } else {
        /* We hold the lock of warming ourselves, or this is no file that a writer could own. */
        sweep(sweeper, name, &status);
    }
    return 0;
}

int scb_sweep_drafts(const struct directory *directory, bool remove,
                     void (*each)(void *data, const char *name, size_t size), void *data,
                     struct text *why)
{
    struct sweeper sweeper = {directory, remove, each, data};
    return scb_each_name(directory->root, sweep_one, &sweeper, why);
}
