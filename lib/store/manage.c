/* Each task is a walk over the shards. */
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

struct walk {
    struct directory own, inherited;   /* either may be closed */
    const struct directory *directory; /* the one that is being walked */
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

static bool prune_selects(const struct walk *walk, const struct scbpf_item *item)
{
    const struct scbpf_prune *prune = &walk->selection.prune;
    const struct age age = age_of(item);
    return item->kind == SCBPF_ITEM_DAMAGED || item->kind == SCBPF_ITEM_LEFT_OVER ||
           (prune->stale && *item->problem) ||
           (prune->max_age && item->stored_at && item->stored_at < walk->now &&
            walk->now - item->stored_at > prune->max_age) ||
           (walk->has_cutoff && newest_first(&age, &walk->cutoff) >= 0);
}

static void tell(const struct walk *walk, const struct item *item)
{
    if (walk->selection.each)
        walk->selection.each(walk->selection.data, &item->public);
}

static void tell_left_over(void *walk, const char *name, size_t size)
{
    struct item item;
    scb_item_of_file(&item, SCBPF_ITEM_LEFT_OVER, name, "its writer died", size);
    tell(walk, &item);
}

/* Reports the selected records of a shard, and leaves the others in `records`. */
static int select_records(struct walk *walk, const struct shard *shard, unsigned index,
                          record_list *records)
{
    uint64_t total = 0;
    for (size_t i = 0; i < records->count; i++)
        total += records->items[i].value.size + 1;
    uint64_t passed = 0;
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        struct item item;
        TRY(scb_item_of_record(&item, &records->items[i], walk->directory, index,
                               walk->libseccomp));
        /* Rounded so that the shares add up to the file. */
        const uint64_t before = shard->file_size * passed / total;
        passed += item.public.size + 1;
        item.public.disk_size = shard->file_size * passed / total - before;
        if (walk->selection.everything || prune_selects(walk, &item.public))
            tell(walk, &item);
        else
            records->items[kept++] = records->items[i];
    }
    records->count = kept;
    return 0;
}

static int visit_shard(struct walk *walk, unsigned index)
{
    const struct directory *directory = walk->directory;
    const struct file_name name = scb_shard_name(directory, index);
    /* Clearing only unlinks, so it need not wait for a writer. */
    SCOPED_LOCK lock = NO_LOCK;
    if (!walk->selection.prune.dry_run && !walk->selection.everything)
        TRY(scb_lock_shard(&lock, directory, index, &walk->why));
    SCOPED_SHARD shard;
    const int opened = scb_shard_open(&shard, directory, index, &walk->why);
    const bool is_anothers =
        opened == SHARD_FOREIGN || (opened == -EBADMSG && directory->inherited);
    if (opened == -ENOENT || is_anothers)
        return 0;
    if (opened < 0 && opened != -EBADMSG)
        return opened;
    if (opened == -EBADMSG) {
        struct item item;
        scb_item_of_file(&item, SCBPF_ITEM_DAMAGED, name.chars, walk->why.chars, shard.file_size);
        tell(walk, &item);
        walk->why = (struct text){0};
    }

    SCOPED_ARENA arena = {0};
    record_list records = {0};
    TRY(scb_shard_records(&shard, &arena, &records, &walk->why));
    const size_t before = records.count;
    TRY(select_records(walk, &shard, index, &records));
    if (walk->selection.prune.dry_run || (before && records.count == before))
        return 0;
    if (!records.count) {
        const int removed = scb_remove(directory->shards, LEAF(name));
        return removed < 0 ? scb_trouble(&walk->why, -removed, "remove", name.chars) : 0;
    }
    TRY(scb_shard_write(directory, lock.fd, lock.draft.chars, index, &records, &walk->why));
    if (fsync(lock.fd) < 0)
        return scb_trouble(&walk->why, errno, "write", lock.draft.chars);
    TRY(scb_shard_publish(directory, lock.draft.chars, index, &walk->why));
    lock.published = true;
    return 0;
}

static int note_shard(void *data, const char *name)
{
    struct walk *walk = data;
    const int index = scb_shard_index(walk->directory, name);
    if (index >= 0)
        walk->present[index] = true;
    return 0;
}

/* One shard that cannot be changed does not stop the others; the first failure is reported. */
static int walk_directory(struct walk *walk, const struct directory *directory)
{
    if (directory->shards < 0)
        return 0;
    walk->directory = directory;
    memset(walk->present, 0, sizeof walk->present);
    if (!directory->inherited)
        TRY(scb_sweep_drafts(directory, !walk->selection.prune.dry_run, tell_left_over, walk,
                             &walk->why));
    TRY(scb_each_name(directory->shards, note_shard, walk, &walk->why));
    int result = 0;
    struct text why = {0};
    for (unsigned index = 0; index < SHARD_COUNT; index++) {
        walk->why = (struct text){0};
        const int visited = walk->present[index] ? visit_shard(walk, index) : 0;
        if (visited < 0 && result == 0) {
            result = visited;
            why = walk->why;
        }
    }
    walk->why = why;
    return result;
}

static int walk_store(struct walk *walk)
{
    TRY(walk_directory(walk, &walk->own));
    return walk_directory(walk, &walk->inherited);
}

struct survey {
    const struct walk *pruning;
    struct arena *arena;
    VECTOR(struct age) ages;
    uint64_t *overheads; /* of each shard: what stays until its last entry goes */
    int error;
};

static uint64_t *overhead_of(const struct survey *survey, const struct age *age)
{
    const char digits[] = {age->key[0], age->key[1], age->key[2], '\0'};
    return &survey->overheads[strtoul(digits, NULL, 16)];
}

static void note_age(void *data, const struct scbpf_item *item)
{
    struct survey *survey = data;
    const struct age age = age_of(item);
    if (*item->key)
        *overhead_of(survey, &age) += item->disk_size - age.own_pages;
    if (!survey->error && !prune_selects(survey->pruning, item))
        survey->error = PUSH(survey->arena, &survey->ages, age);
}

/* Finds the newest entry that must go for the rest to fit max_size. */
static int find_cutoff(struct walk *walk)
{
    SCOPED_ARENA arena = {0};
    struct survey survey = {walk, &arena, .overheads = NEW(&arena, uint64_t, SHARD_COUNT)};
    if (!survey.overheads)
        return -ENOMEM;
    struct walk listing = {.own = walk->own,
                           .inherited = walk->inherited,
                           .selection = {true, {.dry_run = true}, note_age, &survey},
                           .libseccomp = walk->libseccomp};
    const int result = walk_store(&listing);
    walk->why = listing.why;
    TRY(result);
    TRY(survey.error);
    if (survey.ages.count)
        qsort(survey.ages.items, survey.ages.count, sizeof *survey.ages.items, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < survey.ages.count && !walk->has_cutoff; i++) {
        walk->cutoff = survey.ages.items[i];
        uint64_t *overhead = overhead_of(&survey, &walk->cutoff);
        total += walk->cutoff.own_pages + *overhead;
        *overhead = 0;
        walk->has_cutoff = total > walk->selection.prune.max_size;
    }
    return 0;
}

/* Takes the result of opening the directory. One that does not exist is empty. */
static int claim(struct walk *walk, struct directory *directory, int opened)
{
    if (opened < 0)
        return opened == -ENOENT ? 0 : opened;
    if (directory->store != walk->system)
        return scb_directory_check_apart(directory, walk->system, &walk->why);
    return walk->selection.prune.dry_run ? 0 : scb_lock_store(directory, &walk->why);
}

static int open_and_walk(struct walk *walk, const struct store *store)
{
    TRY(claim(walk, &walk->own, scb_directory_open(&walk->own, store, false, &walk->why)));
    TRY(claim(walk, &walk->inherited,
              scb_directory_open_inherited(&walk->inherited, store, &walk->why)));
    if (walk->selection.prune.max_size)
        TRY(find_cutoff(walk));
    return walk_store(walk);
}

int scb_store_walk(const struct stores *stores, const struct store *store,
                   const struct selection *selection, const struct libseccomp_traits *libseccomp,
                   struct report *report)
{
    struct walk walk = {.own = CLOSED_DIRECTORY,
                        .inherited = CLOSED_DIRECTORY,
                        .system = &stores->system,
                        .selection = *selection,
                        .libseccomp = libseccomp,
                        .now = (uint64_t)time(NULL)};
    const int result = open_and_walk(&walk, store);
    scb_directory_close(&walk.inherited);
    scb_directory_close(&walk.own);
    if (result == 0 || result == -ENOMEM)
        return result;
    return FAIL(report, CODE_STORE_FAILED, NULL, "%s",
                scb_about_store(store, scb_cause(&walk.why, result), "").chars);
}
