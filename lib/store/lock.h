/*
 * Writers' locks; readers take none. A shard's lock is the flock of its draft, so it needs no file
 * of its own and dies with its holder, whatever PID namespace that was in.
 */
#pragma once

#include "store/directory.h"

struct lock {
    const struct directory *directory;
    struct file_name draft;
    int fd;
    bool published;
};

#define SCOPED_LOCK __attribute__((cleanup(scb_unlock))) struct lock
#define NO_LOCK ((struct lock){.fd = -1})

/* Waits a bounded time. */
int scb_lock_shard(struct lock *lock, const struct directory *directory, unsigned index,
                   struct text *why);

/* Removes the draft unless it was published. */
void scb_unlock(struct lock *lock);

/* For changes to a system store, which span shards. Held until the directory is closed. */
int scb_lock_store(struct directory *directory, struct text *why);

/* Finds the drafts of writers that died, and with `remove` removes them. `each` may be NULL. */
int scb_sweep_drafts(const struct directory *directory, bool remove,
                     void (*each)(void *data, const char *name, size_t size), void *data,
                     struct text *why);
