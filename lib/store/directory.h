/* A store's directory: opening it, trusting it, and the names of its files. */
#pragma once

#include <scbpf.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "store/hash.h"

enum { SHARD_COUNT = 4096 };

struct store {
    const char *path; /* NULL if it is turned off */
    enum scbpf_source source;
    bool make_parents;
    bool built_in; /* the built-in system store, whose owner may be unmapped */
};

/* A caller's two stores, and the callback that logs their use. */
struct stores {
    struct store cache, system;
    void (*log)(void *data, enum scbpf_log_level level, const char *message); /* may be NULL */
    void *log_data;
};

struct file_name {
    char chars[48];
};

/* LMDB's versions cannot read each other's files, so each has a directory of shards in the root:
 * v1 for 0.9, and otherwise such as v1-lmdb1.0. */
struct directory {
    const struct store *store;
    int root, shards;
    struct file_name name; /* of `shards` */
    bool legacy;
    bool locked;
};

#define CLOSED_DIRECTORY ((struct directory){.root = -1, .shards = -1})
#define SCOPED_DIRECTORY __attribute__((cleanup(scb_directory_close))) struct directory

/* A store function that fails returns a negative errno and appends the cause to `why`. This does
 * both, as "cannot ACTION NAME: ERROR". */
int scb_io_error(struct text *why, int error, const char *action, const char *name);

/* The cause of a failure: `why`, or if that is empty, as after a failed allocation, the text of the
 * errno in `result`. */
const char *scb_cause(const struct text *why, int result);

/* A message about a store: its name, as in "cache /var/cache/scbpf: ", then `what` and `detail`. */
struct text scb_about_store(const struct store *store, const char *what, const char *detail);

/* Opens the directory of the LMDB that is loaded. -ENOENT if it does not exist and `create` is
 * false. Its name is set either way. */
int scb_directory_open(struct directory *directory, const struct store *store, bool create,
                       struct text *why);

/* scbpf 1.0.0 wrote v1 with every LMDB. Builds whose own directory is another still list and prune
 * it, and leave alone all that they cannot open there. -ENOENT for other builds, or if there is
 * none. */
int scb_directory_open_legacy(struct directory *directory, const struct store *store,
                              struct text *why);
void scb_directory_close(struct directory *directory);

/* -EEXIST if an open directory of the cache is also the system store's, by whatever path. Changing
 * it as a cache would remove what was warmed, or close it to other users. */
int scb_directory_check_apart(const struct directory *cache, const struct store *system,
                              struct text *why);

/* Why a file of the store is not trusted, or NULL if only the caller and root can write it. Whoever
 * can write a store chooses the filter. */
const char *scb_why_untrusted(const struct stat *status, const struct store *store);

bool scb_in_user_namespace(void);

/* Calls `each` with the names in a directory, until it returns an error. */
int scb_each_name(int fd, int (*each)(void *data, const char *name), void *data, struct text *why);

/* Removes a file of any kind, or an empty directory. */
int scb_remove(int fd, const char *name);

enum draft { DRAFT_NEW, DRAFT_WARM };

static inline unsigned shard_of(const struct hash *hash)
{
    return (unsigned)hash->bytes[0] << 4 | hash->bytes[1] >> 4;
}

/* Both are relative to the root. A draft is a shard's next version, while it is being written. */
struct file_name scb_shard_name(const struct directory *directory, unsigned index);
struct file_name scb_draft_name(const struct directory *directory, unsigned index,
                                enum draft draft);

/* A shard's name within the directory of shards. */
#define LEAF(name) (strchr((name).chars, '/') + 1)

/* The index of the shard with this name in the directory of shards, or -1. */
int scb_shard_index(const struct directory *directory, const char *leaf);

static inline bool same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline mode_t file_mode(const struct store *store)
{
    return store->source == SCBPF_SOURCE_SYSTEM ? 0644 : 0600;
}
