/* A shard: one small LMDB file, sealed and never changed. All of LMDB's file handling is here. */
#pragma once

#include <lmdb.h>

#include "store/directory.h"
#include "store/entry.h"

struct shard {
    MDB_env *env;
    MDB_txn *txn;
    MDB_dbi dbi;
    size_t file_size;
};

/* The error for a whole shard that another version of LMDB wrote. */
enum { SHARD_FOREIGN = -EMEDIUMTYPE };

#define SCOPED_SHARD __attribute__((cleanup(scb_shard_close))) struct shard

/* Takes no lock and writes nothing. -ENOENT if there is none; -EBADMSG if what is there is
 * damaged or not trusted, and may be replaced; SHARD_FOREIGN if it must stay. */
int scb_shard_open(struct shard *shard, const struct directory *directory, unsigned index,
                   struct text *why);
void scb_shard_close(struct shard *shard);

/* Values last until the shard is closed. A shard that is not open is empty. */
bool scb_shard_get(const struct shard *shard, const struct hash *hash, struct span *value);
int scb_shard_entries(const struct shard *shard, struct arena *arena, store_entry_list *entries,
                      struct text *why);

/* The most bytes of LMDB pages in one shard. */
size_t scb_shard_capacity(const struct store *store);

/* Fills a draft that is open as `fd` with entries, which it sorts. -EFBIG if they do not fit. */
int scb_shard_write(const struct directory *directory, int fd, const char *draft, unsigned index,
                    store_entry_list *entries, struct text *why);

/* Renames a draft over its shard. */
int scb_shard_publish(const struct directory *directory, const char *draft, unsigned index,
                      struct text *why);
