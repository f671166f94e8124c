/* One compile's use of the stores. A store that fails gives a miss and a note, never an error. */
#pragma once

#include "store/directory.h"
#include "store/entry.h"

struct session {
    const struct stores *stores;
    struct report *notes;
    struct opened {
        struct directory directory;
        enum { UNTRIED, OPEN, ABSENT, IGNORED } state;
    } system, cache;
    int damaged[2]; /* the cache's shards that look-ups found damaged, by kind of key; or -1 */
    bool wrote;
};

#define SCOPED_SESSION __attribute__((cleanup(scb_session_end))) struct session

struct session scb_session_begin(const struct stores *stores, struct report *notes);
void scb_session_end(struct session *session);

/* Looks in the system store and then the cache. `take` copies what it needs; if it returns
 * -EBADMSG or -ENOENT the search goes on. Gives the store, SCBPF_SOURCE_COMPILED for a miss, or
 * -ENOMEM. */
int scb_session_find(struct session *session, enum scbpf_item_kind kind, const struct key *key,
                     int (*take)(void *data, const struct entry_fields *fields), void *data);

/* Whether scb_session_put() has a cache to write to. */
bool scb_session_can_put(const struct session *session);
void scb_session_put(struct session *session, const struct store_entry *entry);

/* Notes the negative errno that left the caller with no entry to put. */
void scb_session_not_stored(struct session *session, int result);

/* Removes the damaged shards that look-ups met in the cache, unless a put has replaced them. */
void scb_session_heal(struct session *session);
