#include "store/batch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "store/lock.h"
#include "store/shard.h"

struct commit {
    const struct directory *directory;
    struct text why;
    bool drafted[SHARD_COUNT];
    size_t added;
};

int scb_batch_check_layout(const struct abi *target, struct report *report)
{
    const struct scbpf_abi *host = &scb_abi_native()->public;
    if (target->public.bits == host->bits && !abi_is_swapped(target))
        return 0;
    return FAIL(report, CODE_STORE_LAYOUT, NULL,
                "a store for %s cannot be written on %s: LMDB's files differ with word size and "
                "byte order",
                target->public.name, host->name);
}

/* Where two inputs have one hash, the lesser value sorts first and is kept, so the order of warming
 * does not matter. The other input will miss. */
static int by_hash_then_value(const void *first, const void *second)
{
    const struct span *a = &((const struct store_entry *)first)->value;
    const struct span *b = &((const struct store_entry *)second)->value;
    const int order = scb_entry_compare(first, second);
    if (order || a->size != b->size)
        return order ? order : ORDER(a->size, b->size);
    return memcmp(a->data, b->data, a->size);
}

/* Sorts and removes repeats; says whether anything is left that the shard lacks. */
static bool merge(store_entry_list *entries, const struct shard *shard, size_t *added)
{
    qsort(entries->items, entries->count, sizeof *entries->items, by_hash_then_value);
    bool changed = false;
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const struct store_entry entry = entries->items[i];
        if (kept && scb_entry_compare(&entries->items[kept - 1], &entry) == 0)
            continue;
        entries->items[kept++] = entry;
        struct span old;
        const bool known = scb_shard_get(shard, &entry.hash, &old);
        *added += !known;
        changed |= !known || !scb_same_bytes(old, entry.value);
    }
    entries->count = kept;
    return changed;
}

static int draft_shard(struct commit *commit, const struct store_entry *entries, size_t count)
{
    const struct directory *directory = commit->directory;
    const unsigned index = shard_of(&entries->hash);
    SCOPED_SHARD shard;
    const int opened = scb_shard_open(&shard, directory, index, &commit->why);
    if (opened == -EBADMSG)
        scb_append(&commit->why, "; pruning the store removes it");
    if (opened != -ENOENT)
        TRY(opened);
    SCOPED_ARENA arena = {0};
    store_entry_list merged = {0};
    TRY(scb_shard_entries(&shard, &arena, &merged, &commit->why));
    for (size_t i = 0; i < count; i++)
        TRY(PUSH(&arena, &merged, entries[i]));
    if (!merge(&merged, &shard, &commit->added))
        return 0;

    const struct file_name draft = scb_draft_name(directory, index, DRAFT_WARM);
    SCOPED_FD fd =
        openat(directory->root, draft.chars, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return scb_io_error(&commit->why, errno, "create", draft.chars);
    commit->drafted[index] = true;
    const int result = scb_shard_write(directory, fd, draft.chars, index, &merged, &commit->why);
    if (result == -EFBIG && !commit->why.length)
        scb_append(&commit->why,
                   "%s is full: a shard holds %zu bytes, and a system store never evicts",
                   scb_shard_name(directory, index).chars, scb_shard_capacity(directory->store));
    TRY(result);
    return fsync(fd) < 0 ? scb_io_error(&commit->why, errno, "write", draft.chars) : 0;
}

static int write_batch(struct commit *commit, store_entry_list *entries)
{
    const struct directory *directory = commit->directory;
    TRY(scb_sweep_drafts(directory, true, NULL, NULL, &commit->why));
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, scb_entry_compare);
    for (size_t first = 0, end = 0; first < entries->count; first = end) {
        const unsigned index = shard_of(&entries->items[first].hash);
        while (end < entries->count && shard_of(&entries->items[end].hash) == index)
            end++;
        TRY(draft_shard(commit, &entries->items[first], end - first));
    }
    for (unsigned index = 0; index < SHARD_COUNT; index++) {
        if (commit->drafted[index])
            TRY(scb_shard_publish(directory, scb_draft_name(directory, index, DRAFT_WARM).chars,
                                  index, &commit->why));
        commit->drafted[index] = false;
    }
    return fsync(directory->shards) < 0
               ? scb_io_error(&commit->why, errno, "write", directory->name.chars)
               : 0;
}

int scb_batch_write(const struct store *store, store_entry_list *entries, size_t *added,
                    struct report *report)
{
    SCOPED_DIRECTORY directory = CLOSED_DIRECTORY;
    struct commit commit = {.directory = &directory};
    int result = scb_directory_open(&directory, store, true, &commit.why);
    if (result == 0)
        result = scb_lock_store(&directory, &commit.why);
    if (result == 0)
        result = write_batch(&commit, entries);
    for (unsigned index = 0; index < SHARD_COUNT; index++)
        if (commit.drafted[index])
            scb_remove(directory.root, scb_draft_name(&directory, index, DRAFT_WARM).chars);
    if (added)
        *added = result == 0 ? commit.added : 0;
    if (result == 0 || result == -ENOMEM)
        return result;
    return FAIL(report, result == -EFBIG ? CODE_STORE_FULL : CODE_STORE_FAILED, NULL, "%s",
                scb_about_store(store, scb_cause(&commit.why, result), "").chars);
}
