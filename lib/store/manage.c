/* Listing, pruning and clearing each scan all of a store's shards. */
#include "store/manage.h"

#include <stdlib.h>
#include <time.h>

#include "store/item.h"
#include "store/lock.h"
#include "store/shard.h"

/* An entry's place in the order of age. */
struct age {
    uint64_t stored_at;
    char key[KEY_TEXT_SIZE];
    uint64_t own_pages; /* in bytes: removing it frees at least this */
};

struct scan {
    struct directory own, legacy;      /* either may be closed */
    const struct directory *directory; /* the one that is being scanned */
    struct text why;
    bool present[SHARD_COUNT];

    const struct store *system;
    struct selection selection;
    const struct libseccomp_traits *libseccomp;
    uint64_t now;
    bool has_cutoff;
    struct age cutoff; /* the newest entry that max_size selects */
};

static struct age age_of(const struct scbpf_item *item)
{
    const uint64_t page = (uint64_t)getpagesize();
    struct age age = {item->stored_at, "", item->size / page * page};
    stpcpy(age.key, item->key);
    return age;
}

static int newest_first(const void *first, const void *second)
{
    const struct age *a = first;
    const struct age *b = second;
    return a->stored_at != b->stored_at ? ORDER(b->stored_at, a->stored_at)
                                        : strcmp(a->key, b->key);
}

static bool prune_selects(const struct scan *scan, const struct scbpf_item *item)
{
    const struct scbpf_prune *prune = &scan->selection.prune;
    const struct age age = age_of(item);
    return item->kind == SCBPF_ITEM_DAMAGED || item->kind == SCBPF_ITEM_LEFT_OVER ||
           (prune->stale && *item->problem) ||
           (prune->max_age && item->stored_at && item->stored_at < scan->now &&
            scan->now - item->stored_at > prune->max_age) ||
           (scan->has_cutoff && newest_first(&age, &scan->cutoff) >= 0);
}

static void report_item(const struct scan *scan, const struct item *item)
{
    if (scan->selection.each)
        scan->selection.each(scan->selection.data, &item->public);
}

static void report_left_over(void *scan, const char *name, size_t size)
{
    struct item item;
    scb_item_of_file(&item, SCBPF_ITEM_LEFT_OVER, name, "its writer died", size);
    report_item(scan, &item);
}

/* Reports the selected entries of a shard, and leaves the others in `entries`. */
static int select_entries(struct scan *scan, const struct shard *shard, unsigned index,
                          store_entry_list *entries)
{
    uint64_t total = 0;
    for (size_t i = 0; i < entries->count; i++)
        total += entries->items[i].value.size + 1;
    uint64_t passed = 0;
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        struct item item;
        TRY(scb_item_of_entry(&item, &entries->items[i], scan->directory, index, scan->libseccomp));
        /* Rounded so that the shares add up to the file. */
        const uint64_t before = shard->file_size * passed / total;
        passed += item.public.size + 1;
        item.public.disk_size = shard->file_size * passed / total - before;
        if (scan->selection.everything || prune_selects(scan, &item.public))
            report_item(scan, &item);
        else
            entries->items[kept++] = entries->items[i];
    }
    entries->count = kept;
    return 0;
}

static int visit_shard(struct scan *scan, unsigned index)
{
    const struct directory *directory = scan->directory;
    const struct file_name name = scb_shard_name(directory, index);
    /* Clearing only unlinks, so it need not wait for a writer. */
    SCOPED_LOCK lock = NO_LOCK;
    if (!scan->selection.prune.dry_run && !scan->selection.everything)
        TRY(scb_lock_shard(&lock, directory, index, &scan->why));
    SCOPED_SHARD shard;
    const int opened = scb_shard_open(&shard, directory, index, &scan->why);
    const bool is_foreign = opened == SHARD_FOREIGN || (opened == -EBADMSG && directory->legacy);
    if (opened == -ENOENT || is_foreign)
        return 0;
    if (opened < 0 && opened != -EBADMSG)
        return opened;
    if (opened == -EBADMSG) {
        struct item item;
        scb_item_of_file(&item, SCBPF_ITEM_DAMAGED, name.chars, scan->why.chars, shard.file_size);
        report_item(scan, &item);
        scan->why = (struct text){0};
    }

    SCOPED_ARENA arena = {0};
    store_entry_list entries = {0};
    TRY(scb_shard_entries(&shard, &arena, &entries, &scan->why));
    const size_t before = entries.count;
    TRY(select_entries(scan, &shard, index, &entries));
    if (scan->selection.prune.dry_run || (before && entries.count == before))
        return 0;
    if (!entries.count) {
        const int removed = scb_remove(directory->shards, LEAF(name));
        return removed < 0 ? scb_io_error(&scan->why, -removed, "remove", name.chars) : 0;
    }
    TRY(scb_shard_write(directory, lock.fd, lock.draft.chars, index, &entries, &scan->why));
    if (fsync(lock.fd) < 0)
        return scb_io_error(&scan->why, errno, "write", lock.draft.chars);
    TRY(scb_shard_publish(directory, lock.draft.chars, index, &scan->why));
    lock.published = true;
    return 0;
}

static int add_shard(void *data, const char *name)
{
    struct scan *scan = data;
    const int index = scb_shard_index(scan->directory, name);
    if (index >= 0)
        scan->present[index] = true;
    return 0;
}

/* One shard that cannot be changed does not stop the others; the first failure is reported. */
static int scan_directory(struct scan *scan, const struct directory *directory)
{
    if (directory->shards < 0)
        return 0;
    scan->directory = directory;
    memset(scan->present, 0, sizeof scan->present);
    if (!directory->legacy)
        TRY(scb_sweep_drafts(directory, !scan->selection.prune.dry_run, report_left_over, scan,
                             &scan->why));
    TRY(scb_each_name(directory->shards, add_shard, scan, &scan->why));
    int result = 0;
    struct text why = {0};
    for (unsigned index = 0; index < SHARD_COUNT; index++) {
        scan->why = (struct text){0};
        const int visited = scan->present[index] ? visit_shard(scan, index) : 0;
        if (visited < 0 && result == 0) {
            result = visited;
            why = scan->why;
        }
    }
    scan->why = why;
    return result;
}

static int scan_store(struct scan *scan)
{
    TRY(scan_directory(scan, &scan->own));
    return scan_directory(scan, &scan->legacy);
}

/* The ages and sizes of the entries, from which max_size selects. */
struct usage {
    const struct scan *pruning;
    struct arena *arena;
    VECTOR(struct age) ages;
    uint64_t *overheads; /* of each shard: what stays until its last entry goes */
    int error;
};

static uint64_t *overhead_of(const struct usage *usage, const struct age *age)
{
    const char digits[] = {age->key[0], age->key[1], age->key[2], '\0'};
    return &usage->overheads[strtoul(digits, NULL, 16)];
}

static void add_age(void *data, const struct scbpf_item *item)
{
    struct usage *usage = data;
    const struct age age = age_of(item);
    if (*item->key)
        *overhead_of(usage, &age) += item->disk_size - age.own_pages;
    if (!usage->error && !prune_selects(usage->pruning, item))
        usage->error = PUSH(usage->arena, &usage->ages, age);
}

/* Finds the newest entry that must go for the rest to fit max_size. */
static int find_cutoff(struct scan *scan)
{
    SCOPED_ARENA arena = {0};
    struct usage usage = {scan, &arena, .overheads = NEW(&arena, uint64_t, SHARD_COUNT)};
    if (!usage.overheads)
        return -ENOMEM;
    struct scan listing = {.own = scan->own,
                           .legacy = scan->legacy,
                           .selection = {true, {.dry_run = true}, add_age, &usage},
                           .libseccomp = scan->libseccomp};
    const int result = scan_store(&listing);
    scan->why = listing.why;
    TRY(result);
    TRY(usage.error);
    if (usage.ages.count)
        qsort(usage.ages.items, usage.ages.count, sizeof *usage.ages.items, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < usage.ages.count && !scan->has_cutoff; i++) {
        scan->cutoff = usage.ages.items[i];
        uint64_t *overhead = overhead_of(&usage, &scan->cutoff);
        total += scan->cutoff.own_pages + *overhead;
        *overhead = 0;
        scan->has_cutoff = total > scan->selection.prune.max_size;
    }
    return 0;
}

/* Makes sure that the scan may work on a directory. `opened` is the result of opening it; one that
 * does not exist counts as empty. */
static int prepare_directory(struct scan *scan, struct directory *directory, int opened)
{
    if (opened < 0)
        return opened == -ENOENT ? 0 : opened;
    if (directory->store != scan->system)
        return scb_directory_check_apart(directory, scan->system, &scan->why);
    return scan->selection.prune.dry_run ? 0 : scb_lock_store(directory, &scan->why);
}

static int open_and_scan(struct scan *scan, const struct store *store)
{
    TRY(prepare_directory(scan, &scan->own,
                          scb_directory_open(&scan->own, store, false, &scan->why)));
    TRY(prepare_directory(scan, &scan->legacy,
                          scb_directory_open_legacy(&scan->legacy, store, &scan->why)));
    if (scan->selection.prune.max_size)
        TRY(find_cutoff(scan));
    return scan_store(scan);
}

int scb_store_scan(const struct stores *stores, const struct store *store,
                   const struct selection *selection, const struct libseccomp_traits *libseccomp,
                   struct report *report)
{
    struct scan scan = {.own = CLOSED_DIRECTORY,
                        .legacy = CLOSED_DIRECTORY,
                        .system = &stores->system,
                        .selection = *selection,
                        .libseccomp = libseccomp,
                        .now = (uint64_t)time(NULL)};
    const int result = open_and_scan(&scan, store);
    scb_directory_close(&scan.legacy);
    scb_directory_close(&scan.own);
    if (result == 0 || result == -ENOMEM)
        return result;
    return FAIL(report, CODE_STORE_FAILED, NULL, "%s",
                scb_about_store(store, scb_cause(&scan.why, result), "").chars);
}
