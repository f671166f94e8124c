#include "store/space.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/statvfs.h>

#include "store/shard.h"

enum {
    SHARE_DIVISOR = 10,
    SLACK_DIVISOR = 10,
    /* A large disk is not short of space for having less than a tenth free. */
    LARGEST_RESERVE_BYTES = 64 << 20,
    LARGEST_RESERVE_FILES = 16384,
    STAT_BLOCK_SIZE = 512,
};

/* What a file system has of bytes, or of inodes. A total of 0 means that it sets no limit. */
struct resource {
    uint64_t total, free;
};

struct disk {
    struct resource bytes, files;
    uint64_t largest_shard; /* as allocated: the seal takes one block more */
};

static int measure(const struct directory *directory, struct disk *disk, struct text *why)
{
    struct statvfs status = {0};
    const int error = fstatvfs(directory->shards, &status) < 0 ? errno : 0;
    const uint64_t block = status.f_frsize;
    *disk = (struct disk){.bytes = {status.f_blocks * block, status.f_bavail * block},
                          .files = {status.f_files, status.f_favail},
                          .largest_shard = scb_shard_capacity(directory->store) + block};
    return error ? scb_io_error(why, error, "measure", "the file system") : 0;
}

static uint64_t share_of(struct resource resource)
{
    return resource.total ? resource.total / SHARE_DIVISOR : UINT64_MAX;
}

static bool can_spare(struct resource resource, uint64_t wanted, uint64_t largest_reserve)
{
    const uint64_t share = share_of(resource);
    const uint64_t reserve = share < largest_reserve ? share : largest_reserve;
    return !resource.total || resource.free >= reserve + wanted;
}

int scb_space_check(const struct directory *directory, uint64_t *share, struct text *why)
{
    struct disk disk;
    TRY(measure(directory, &disk, why));
    *share = share_of(disk.bytes);
    const bool has_bytes = can_spare(disk.bytes, disk.largest_shard, LARGEST_RESERVE_BYTES);
    if (has_bytes && can_spare(disk.files, 1, LARGEST_RESERVE_FILES))
        return 0;
    scb_append(why, "the file system is short of %s", has_bytes ? "inodes" : "space");
    return -ENOSPC;
}

/* Whether the cache could be above its share. It cannot if the largest possible cache fits the
 * share, or if all that the file system holds does. */
static bool may_exceed_share(struct resource resource, uint64_t largest_cache)
{
    const uint64_t share = share_of(resource);
    return largest_cache > share && resource.total - resource.free > share;
}

struct file {
    struct timespec written;
    uint64_t bytes;
    unsigned index;
};

struct inventory {
    const struct directory *directory;
    struct arena *arena;
    VECTOR(struct file) shards;
    uint64_t bytes, files;
};

static int add_file(void *data, const char *name)
{
    struct inventory *inventory = data;
    const int index = scb_shard_index(inventory->directory, name);
    const bool is_directory = strcmp(name, ".") == 0;
    struct stat status;
    if ((index < 0 && !is_directory) ||
        fstatat(inventory->directory->shards, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return 0;
    /* Some file systems count a file's blocks only once they have written it out. */
    const uint64_t allocated = (uint64_t)status.st_blocks * STAT_BLOCK_SIZE;
    const uint64_t length = (uint64_t)status.st_size;
    const struct file file = {status.st_mtim, allocated > length ? allocated : length,
                              (unsigned)index};
    inventory->bytes += is_directory ? allocated : file.bytes;
    inventory->files++;
    return is_directory ? 0 : PUSH(inventory->arena, &inventory->shards, file);
}

static int oldest_first(const void *first, const void *second)
{
    const struct file *a = first;
    const struct file *b = second;
    if (a->written.tv_sec != b->written.tv_sec)
        return ORDER(a->written.tv_sec, b->written.tv_sec);
    if (a->written.tv_nsec != b->written.tv_nsec)
        return ORDER(a->written.tv_nsec, b->written.tv_nsec);
    return ORDER(a->index, b->index);
}

/* Removes a shard without its lock: readers keep the inode, and a concurrent writer loses at most
 * an entry. */
static int evict(const struct directory *directory, unsigned index, struct text *why)
{
    SCOPED_SHARD shard;
    struct text problem = {0};
    const int opened = scb_shard_open(&shard, directory, index, &problem);
    if (opened == -ENOENT || opened == SHARD_FOREIGN)
        return 0;
    if (opened < 0 && opened != -EBADMSG) {
        *why = problem;
        return opened;
    }
    /* A directory with contents is the operator's, and must not hold up the rest. */
    const struct file_name name = scb_shard_name(directory, index);
    const int removed = scb_remove(directory->shards, LEAF(name));
    if (removed < 0 && removed != -ENOTEMPTY)
        return scb_io_error(why, -removed, "remove", name.chars);
    return 0;
}

static bool fits(const struct inventory *inventory, uint64_t bytes, uint64_t files)
{
    return inventory->bytes <= bytes && inventory->files <= files;
}

/* The size to trim to. It is a little under the share, so that the next writers need not evict. */
static uint64_t with_slack(uint64_t share)
{
    return share - share / SLACK_DIVISOR;
}

/* Writers trim after they have published. So the last of several concurrent writers sees every new
 * shard, and all agree on which are the oldest. */
int scb_space_trim(const struct directory *directory, struct text *why)
{
    struct disk disk;
    TRY(measure(directory, &disk, why));
    if (!may_exceed_share(disk.bytes, SHARD_COUNT * disk.largest_shard) &&
        !may_exceed_share(disk.files, SHARD_COUNT))
        return 0;

    SCOPED_ARENA arena = {0};
    struct inventory inventory = {.directory = directory, .arena = &arena};
    TRY(scb_each_name(directory->shards, add_file, &inventory, why));
    uint64_t bytes = share_of(disk.bytes);
    uint64_t files = share_of(disk.files);
    if (!inventory.shards.count || fits(&inventory, bytes, files))
        return 0;
    bytes = with_slack(bytes);
    files = with_slack(files);
    struct file *shards = inventory.shards.items;
    qsort(shards, inventory.shards.count, sizeof *shards, oldest_first);
    for (size_t i = 0; i < inventory.shards.count && !fits(&inventory, bytes, files); i++) {
        /* A file that could not be evicted is not the cache's, so it stops counting too. */
        TRY(evict(directory, shards[i].index, why));
        inventory.bytes -= shards[i].bytes;
        inventory.files--;
    }
    return 0;
}
