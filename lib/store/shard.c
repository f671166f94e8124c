#include "store/shard.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "store/seal.h"

enum {
    CACHE_PAGES = 32,
    SYSTEM_PAGES = 512,
    /* LMDB's pages are the system's, up to these. */
    LARGEST_PAGE_0_9 = 32768,
    LARGEST_PAGE = 65536,
    SEAL_ROOM = 64,
    PATH_ROOM = 1024,  /* a longer path goes through /proc */
    NO_SAFE_NAME = -1, /* beside errnos, which are positive, and LMDB's own codes */
    /* MDB_SHORT_WRITE of LMDB 1.0, which may be loaded whatever the header was. 0.9 gives EIO. */
    LMDB_SHORT_WRITE = -30772,
};

size_t scb_shard_capacity(const struct store *store)
{
    int major;
    mdb_version(&major, NULL, NULL);
    const size_t largest = major == 0 ? LARGEST_PAGE_0_9 : LARGEST_PAGE;
    const size_t page = (size_t)getpagesize();
    const size_t pages = store->source == SCBPF_SOURCE_SYSTEM ? SYSTEM_PAGES : CACHE_PAGES;
    return (page < largest ? page : largest) * pages;
}

static int lmdb_error(struct text *why, int error, const char *action, const char *name)
{
    if (error == NO_SAFE_NAME) {
        scb_append(
            why,
            "cannot %s %s without /proc: its path is long, has a link, or can be changed by others",
            action, name);
        return -EPERM;
    }
    scb_append(why, "cannot %s %s: %s", action, name, mdb_strerror(error));
    return error > 0 ? -error : -EBADMSG;
}

static bool is_safe_directory(const struct store *store, const char *path)
{
    struct stat status;
    if (lstat(path, &status) < 0 || !S_ISDIR(status.st_mode))
        return false;
    /* In a sticky directory such as /tmp, others cannot move what is not theirs. */
    if (status.st_mode & S_ISVTX)
        status.st_mode = 0;
    return !scb_why_untrusted(&status, store);
}

/* Builds the path of a file in the store. False if anyone but the caller and root could make it
 * lead elsewhere. The levels from the store's directory down were checked when it was opened. */
static bool build_stable_path(char path[static PATH_ROOM], const struct store *store,
                              const char *name)
{
    if (strlen(store->path) + strlen(name) + 2 > PATH_ROOM)
        return false;
    char *const store_end = stpcpy(path, store->path);
    *store_end = '/'; /* the linker would merge a literal into a page that a hit does not need */
    stpcpy(store_end + 1, name);
    if (path[0] != '/' && !is_safe_directory(store, "."))
        return false;
    for (char *end = path + 1; end <= store_end; end++) {
        if (*end != '/')
            continue;
        *end = '\0';
        const bool safe = is_safe_directory(store, path);
        *end = '/';
        if (!safe)
            return false;
    }
    return true;
}

static int open_if_same_inode(struct shard *shard, const char *path, const struct stat *verified,
                              unsigned flags, size_t map_size)
{
    int fd = -1;
    struct stat status;
    int error = mdb_env_create(&shard->env);
    if (!error && map_size)
        error = mdb_env_set_mapsize(shard->env, map_size);
    if (!error)
        error = mdb_env_open(shard->env, path, flags | MDB_NOSUBDIR | MDB_NOLOCK, 0600);
    if (!error)
        error = mdb_env_get_fd(shard->env, &fd);
    if (!error && (fcntl(fd, F_SETFD, FD_CLOEXEC) < 0 || fstat(fd, &status) < 0 ||
                   !same_inode(&status, verified)))
        error = ESTALE;
    if (!error)
        error = mdb_txn_begin(shard->env, NULL, flags & MDB_RDONLY, &shard->txn);
    if (!error)
        error = mdb_dbi_open(shard->txn, NULL, 0, &shard->dbi);
    if (error)
        scb_shard_close(shard);
    return error;
}

/* LMDB opens files only by name, and may block, create or write before the inode can be compared.
 * So it never gets a name that a stranger could redirect. /proc names the very inode that was
 * checked, but costs a fresh process a fifth of a hit, so a stable path goes first. */
static int open_inode(struct shard *shard, const struct directory *directory, const char *name,
                      int fd, const struct stat *verified, unsigned flags, size_t map_size)
{
    char path[PATH_ROOM];
    int by_path = NO_SAFE_NAME;
    if (build_stable_path(path, directory->store, name)) {
        by_path = open_if_same_inode(shard, path, verified, flags, map_size);
        /* A shard may have been replaced since the check; a draft is locked. */
        if (!by_path || !(flags & MDB_RDONLY))
            return by_path;
    }
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", fd);
    const int by_descriptor = open_if_same_inode(shard, path, verified, flags, map_size);
    const bool lacks_proc = by_descriptor == ENOENT || by_descriptor == EACCES;
    return lacks_proc ? by_path : by_descriptor;
}

static int reject(struct text *why, const char *name, const char *problem)
{
    scb_append(why, "%s %s", name, problem);
    return -EBADMSG;
}

int scb_shard_open(struct shard *shard, const struct directory *directory, unsigned index,
                   struct text *why)
{
    *shard = (struct shard){0};
    const struct file_name name = scb_shard_name(directory, index);
    SCOPED_FD fd = openat(directory->shards, LEAF(name),
                          O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return -ENOENT;
    if (fd < 0 && (errno == ELOOP || errno == ENXIO || errno == EACCES))
        return reject(why, name.chars,
                      errno == EACCES ? "is not readable" : "is not a regular file");
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return scb_io_error(why, errno, "open", name.chars);
    if (!S_ISREG(status.st_mode))
        return reject(why, name.chars, "is not a regular file");
    shard->file_size = (size_t)status.st_size;
    const char *problem = scb_why_untrusted(&status, directory->store);
    if (problem || status.st_size > SYSTEM_PAGES * LARGEST_PAGE + SEAL_ROOM)
        return reject(why, name.chars, problem ? problem : "is too large for a shard");

    const int sealed = scb_seal_verify(fd, shard->file_size, index, &problem);
    if (sealed == -EBADMSG || sealed == -ENOEXEC) {
        reject(why, name.chars, problem);
        /* A system store may belong to an image for another machine, and must not be pruned. */
        return directory->store->source == SCBPF_SOURCE_SYSTEM ? sealed : -EBADMSG;
    }
    if (sealed < 0)
        return scb_io_error(why, -sealed, "read", name.chars);
    const int error =
        open_inode(shard, directory, name.chars, fd, &status, MDB_RDONLY, shard->file_size);
    /* The seal has matched, so a file that LMDB rejects is from another version, not damaged. */
    if (error == MDB_INVALID || error == MDB_VERSION_MISMATCH) {
        scb_append(why, "%s was written with another version of LMDB", name.chars);
        return SHARD_FOREIGN;
    }
    return error ? lmdb_error(why, error, "open", name.chars) : 0;
}

void scb_shard_close(struct shard *shard)
{
    if (shard->txn)
        mdb_txn_abort(shard->txn);
    if (shard->env)
        mdb_env_close(shard->env);
    shard->txn = NULL;
    shard->env = NULL;
}

static MDB_val value_of(const void *data, size_t size)
{
    return (MDB_val){size, unconst(data)};
}

bool scb_shard_get(const struct shard *shard, const struct hash *hash, struct span *value)
{
    MDB_val key = value_of(hash, sizeof *hash);
    MDB_val found;
    if (!shard->txn || mdb_get(shard->txn, shard->dbi, &key, &found) != 0)
        return false;
    *value = (struct span){found.mv_data, found.mv_size};
    return true;
}

static int collect(MDB_cursor *cursor, struct arena *arena, store_entry_list *entries)
{
    MDB_val key;
    MDB_val value;
    int error;
    while ((error = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == 0) {
        struct store_entry entry = {.value = {value.mv_data, value.mv_size}};
        memcpy(&entry.hash, key.mv_data,
               key.mv_size < sizeof entry.hash ? key.mv_size : sizeof entry.hash);
        if (PUSH(arena, entries, entry) < 0)
            return ENOMEM;
    }
    return error == MDB_NOTFOUND ? 0 : error;
}

int scb_shard_entries(const struct shard *shard, struct arena *arena, store_entry_list *entries,
                      struct text *why)
{
    if (!shard->txn)
        return 0;
    MDB_cursor *cursor;
    int error = mdb_cursor_open(shard->txn, shard->dbi, &cursor);
    if (!error) {
        error = collect(cursor, arena, entries);
        mdb_cursor_close(cursor);
    }
    if (error == ENOMEM)
        return -ENOMEM;
    return error ? lmdb_error(why, error, "read", "a shard") : 0;
}

/* Writes the entries in one transaction, in the order of their keys, so that the same entries
 * always give the same bytes. */
static int fill(struct shard *shard, store_entry_list *entries)
{
    qsort(entries->items, entries->count, sizeof *entries->items, scb_entry_compare);
    for (const struct store_entry *at = entries->items; at < entries->items + entries->count;
         at++) {
        MDB_val key = value_of(&at->hash, sizeof at->hash);
        MDB_val value = value_of(at->value.data, at->value.size);
        const int error = mdb_put(shard->txn, shard->dbi, &key, &value, MDB_APPEND);
        if (error)
            return error;
    }
    MDB_txn *txn = shard->txn;
    shard->txn = NULL;
    return mdb_txn_commit(txn);
}

int scb_shard_write(const struct directory *directory, int fd, const char *draft, unsigned index,
                    store_entry_list *entries, struct text *why)
{
    const size_t capacity = scb_shard_capacity(directory->store);
    if (!scb_may_write(capacity + SEAL_ROOM)) {
        scb_append(why, "cannot write %s: the file size limit is too low", draft);
        return -EPERM;
    }
    const mode_t mode = file_mode(directory->store);
    struct stat status;
    if (fstat(fd, &status) < 0 || (status.st_size && ftruncate(fd, 0) < 0) ||
        ((status.st_mode & ~(mode_t)S_IFMT) != mode && fchmod(fd, mode) < 0))
        return scb_io_error(why, errno, "write", draft);

    /* The file is not synced: if a crash tears it, the seal will not match. */
    struct shard shard = {0};
    int error = open_inode(&shard, directory, draft, fd, &status, MDB_NOSYNC, capacity);
    if (!error)
        error = fill(&shard, entries);
    scb_shard_close(&shard);
    const bool short_write = error == EIO || error == LMDB_SHORT_WRITE;
    struct statvfs disk;
    if (short_write && fstatvfs(fd, &disk) == 0 && !disk.f_bavail)
        error = ENOSPC;
    if (error)
        return error == MDB_MAP_FULL ? -EFBIG : lmdb_error(why, error, "write", draft);

    const off_t size = lseek(fd, 0, SEEK_END);
    const int sealed = size < 0 ? -errno : scb_seal_write(fd, (size_t)size, index);
    return sealed < 0 ? scb_io_error(why, -sealed, "write", draft) : 0;
}

int scb_shard_publish(const struct directory *directory, const char *draft, unsigned index,
                      struct text *why)
{
    const struct file_name name = scb_shard_name(directory, index);
    if (renameat(directory->root, draft, directory->shards, LEAF(name)) == 0)
        return 0;
    if (errno == EISDIR && scb_remove(directory->shards, LEAF(name)) == 0 &&
        renameat(directory->root, draft, directory->shards, LEAF(name)) == 0)
        return 0;
    return scb_io_error(why, errno, "replace", name.chars);
}
