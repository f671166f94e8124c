#include "store/session.h"

#include <errno.h>
#include <stdlib.h>

#include "store/lock.h"
#include "store/shard.h"
#include "store/space.h"

struct session scb_session_begin(const struct stores *stores, struct report *notes)
{
    return (struct session){
        stores, notes, {CLOSED_DIRECTORY, UNTRIED}, {CLOSED_DIRECTORY, UNTRIED}, {-1, -1}, false};
}

static void trace(const struct session *session, const struct store *store, const char *what,
                  const struct hash *hash)
{
    const struct stores *stores = session->stores;
    if (!stores->log)
        return;
    char key[KEY_TEXT_SIZE] = "";
    if (hash)
        scb_key_text(hash, key);
    stores->log(stores->log_data, SCBPF_LOG_TRACE, scb_about_store(store, what, key).chars);
}

static void note_trouble(const struct session *session, const struct store *store, const char *what,
                         const char *why)
{
    const struct stores *stores = session->stores;
    const struct text message = scb_about_store(store, what, why);
    if (stores->log)
        stores->log(stores->log_data, SCBPF_LOG_TROUBLE, message.chars);
    /* A note that there is no memory for must not cost the caller its filter. */
    if (scb_report(session->notes, CODE_CACHE_TROUBLE, NULL, "%s", message.chars) < 0)
        return;
}

static void tidy_cache(const struct session *session)
{
    const struct directory *directory = &session->cache.directory;
    struct text ignored = {0};
    scb_sweep_drafts(directory, true, NULL, NULL, &ignored);
    struct text why = {0};
    const int trimmed = scb_space_trim(directory, &why);
    if (trimmed < 0)
        note_trouble(session, directory->store, "not trimmed: ", scb_cause(&why, trimmed));
}

void scb_session_end(struct session *session)
{
    if (session->wrote)
        tidy_cache(session);
    scb_directory_close(&session->system.directory);
    scb_directory_close(&session->cache.directory);
}

static bool open_store(struct session *session, struct opened *opened, const struct store *store,
                       bool create)
{
    if (!store->path || opened->state == OPEN || opened->state == IGNORED ||
        (opened->state == ABSENT && !create))
        return opened->state == OPEN;
    struct text why = {0};
    const int result = scb_directory_open(&opened->directory, store, create, &why);
    opened->state = result == 0 ? OPEN : IGNORED;
    if (result == -ENOENT && !create)
        opened->state = ABSENT;
    if (opened->state == ABSENT && session->stores->log) {
        scb_append(&why, "it has no %s directory", opened->directory.name.chars);
        trace(session, store, why.chars, NULL);
    } else if (opened->state == IGNORED) {
        note_trouble(session, store, "ignored: ", why.chars);
    }
    return opened->state == OPEN;
}

/* -ENOENT for a miss and -EBADMSG for damage. */
static int find_in(struct session *session, const struct directory *directory,
                   enum scbpf_item_kind kind, const struct key *key,
                   int (*take)(void *data, const struct entry_fields *fields), void *data)
{
    const struct store *store = directory->store;
    const bool text = kind == SCBPF_ITEM_TEXT;
    struct text why = {0};
    SCOPED_SHARD shard;
    int result = scb_shard_open(&shard, directory, shard_of(&key->hash), &why);
    if (result < 0 && result != -ENOENT) {
        note_trouble(session, store, "missed: ", why.chars);
        return result == -EBADMSG ? result : -ENOENT;
    }
    struct span value;
    if (!scb_shard_get(&shard, &key->hash, &value)) {
        trace(session, store, text ? "no entry for the text " : "no entry for the policy ",
              &key->hash);
        return -ENOENT;
    }
    struct entry_fields fields;
    const bool whole = scb_entry_decode(value, &fields);
    if (whole && !scb_entry_is_for(&fields, key)) {
        trace(session, store, "another input has the hash ", &key->hash);
        return -ENOENT;
    }
    result = whole ? take(data, &fields) : -EBADMSG;
    if (result == -EBADMSG)
        note_trouble(session, store, "missed: ", "the entry is malformed");
    else if (result == -ENOENT)
        trace(session, store, "the kernel is too old for the text's entry ", &key->hash);
    else if (result == 0)
        trace(session, store, text ? "hit for the text " : "hit for the policy ", &key->hash);
    return result;
}

int scb_session_find(struct session *session, enum scbpf_item_kind kind, const struct key *key,
                     int (*take)(void *data, const struct entry_fields *fields), void *data)
{
    const struct store *in_order[] = {&session->stores->system, &session->stores->cache};
    struct opened *opened[] = {&session->system, &session->cache};
    for (size_t i = 0; i < COUNT_OF(in_order); i++) {
        if (!open_store(session, opened[i], in_order[i], false))
            continue;
        const int result = find_in(session, &opened[i]->directory, kind, key, take, data);
        if (result == -EBADMSG && opened[i] == &session->cache)
            session->damaged[kind] = (int)shard_of(&key->hash);
        if (result == 0 || result == -ENOMEM)
            return result ? result : (int)in_order[i]->source;
    }
    return SCBPF_SOURCE_COMPILED;
}

static int newest_first(const void *a, const void *b)
{
    const int order = ORDER(scb_entry_time(b), scb_entry_time(a));
    return order ? order : scb_entry_compare(a, b);
}

/* Writes `entry` and as many of the others as fit, dropping the oldest. */
static int write_evicting(const struct lock *lock, unsigned index, const struct store_entry *entry,
                          store_entry_list *others, struct arena *arena, struct text *why)
{
    store_entry_list kept = {NEW(arena, struct store_entry, others->count + 1), 0,
                             others->count + 1};
    if (!kept.items)
        return -ENOMEM;
    if (others->count)
        qsort(others->items, others->count, sizeof *others->items, newest_first);
    for (size_t most = others->count;; most = kept.count - 2) {
        size_t bytes = entry->value.size;
        kept.items[0] = *entry;
        kept.count = 1;
        for (size_t i = 0; i < others->count && kept.count <= most; i++) {
            if (scb_entry_compare(&others->items[i], entry) == 0)
                continue;
            bytes += others->items[i].value.size;
            if (bytes > scb_shard_capacity(lock->directory->store))
                break;
            kept.items[kept.count++] = others->items[i];
        }
        const int result =
            scb_shard_write(lock->directory, lock->fd, lock->draft.chars, index, &kept, why);
        if (result != -EFBIG || kept.count == 1)
            return result;
    }
}

/* Refuses a shard that alone exceeds the cache's share. Trimming would evict every other shard, and
 * then this one. */
static int check_share(const struct lock *lock, uint64_t share, struct text *why)
{
    struct stat status;
    if (fstat(lock->fd, &status) < 0)
        return scb_io_error(why, errno, "write", lock->draft.chars);
    if ((uint64_t)status.st_size <= share)
        return 0;
    scb_append(why, "its shard is larger than the cache's share of the file system");
    return -ENOSPC;
}

/* Puts an entry into a shard; with none, only removes the shard if it is damaged. */
static int update_shard(const struct directory *directory, unsigned index,
                        const struct store_entry *entry, struct text *why)
{
    uint64_t share = 0;
    if (entry)
        TRY(scb_space_check(directory, &share, why));
    SCOPED_LOCK lock = NO_LOCK;
    TRY(scb_lock_shard(&lock, directory, index, why));
    SCOPED_SHARD shard;
    const int opened = scb_shard_open(&shard, directory, index, why);
    if (opened < 0 && opened != -ENOENT && opened != -EBADMSG)
        return opened;
    *why = (struct text){0};
    if (!entry) {
        const struct file_name name = scb_shard_name(directory, index);
        const int removed = opened == -EBADMSG ? scb_remove(directory->shards, LEAF(name)) : 0;
        return removed < 0 ? scb_io_error(why, -removed, "remove", name.chars) : 0;
    }

    /* Another writer may just have stored the same. */
    struct span value;
    if (scb_shard_get(&shard, &entry->hash, &value) && scb_same_bytes(value, entry->value))
        return 0;
    SCOPED_ARENA arena = {0};
    store_entry_list others = {0};
    TRY(scb_shard_entries(&shard, &arena, &others, why));
    TRY(write_evicting(&lock, index, entry, &others, &arena, why));
    TRY(check_share(&lock, share, why));
    TRY(scb_shard_publish(directory, lock.draft.chars, index, why));
    lock.published = true;
    return 0;
}

static bool open_for_writing(struct session *session)
{
    const struct stores *stores = session->stores;
    if (!open_store(session, &session->cache, &stores->cache, true))
        return false;
    struct text why = {0};
    if (scb_directory_check_apart(&session->cache.directory, &stores->system, &why) == 0)
        return true;
    session->cache.state = IGNORED;
    note_trouble(session, &stores->cache, "ignored: ", why.chars);
    return false;
}

static void change_cache(struct session *session, unsigned index, const struct store_entry *entry)
{
    const struct store *store = &session->stores->cache;
    if (!open_for_writing(session))
        return;
    session->wrote = true;
    for (size_t i = 0; i < COUNT_OF(session->damaged); i++)
        if (session->damaged[i] == (int)index)
            session->damaged[i] = -1;
    struct text why = {0};
    const int result = update_shard(&session->cache.directory, index, entry, &why);
    if (result == -EFBIG && !why.length)
        note_trouble(session, store, "not stored: ", "the entry is larger than a shard");
    else if (result < 0)
        note_trouble(session, store, "not stored: ", scb_cause(&why, result));
    else if (entry)
        trace(session, store, "stored ", &entry->hash);
}

bool scb_session_can_put(const struct session *session)
{
    return session->stores->cache.path && session->cache.state != IGNORED;
}

void scb_session_put(struct session *session, const struct store_entry *entry)
{
    change_cache(session, shard_of(&entry->hash), entry);
}

void scb_session_not_stored(struct session *session, int result)
{
    note_trouble(session, &session->stores->cache,
                 "not stored: ", scb_cause(&(struct text){0}, result));
}

void scb_session_heal(struct session *session)
{
    for (size_t i = 0; i < COUNT_OF(session->damaged); i++)
        if (session->damaged[i] >= 0)
            change_cache(session, (unsigned)session->damaged[i], NULL);
}
