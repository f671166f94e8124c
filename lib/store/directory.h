/* A store's directory: opening it, trusting it, and the names of its files. */
#pragma once

#include <scbpf.h>
#include <sys/stat.h>

#include "base/text.h"
#include "store/hash.h"

#define FORMAT_DIR "v1"

enum { SHARD_COUNT = 4096 };

struct store {
    const char *path; /* NULL if it is turned off */
    enum scbpf_source source;
    bool make_parents;
    bool built_in; /* the built-in system store, whose owner may be unmapped */
};

struct directory {
    const struct store *store;
    int root, shards;
    bool locked;
};

#define CLOSED_DIRECTORY ((struct directory){NULL, -1, -1, false})
#define SCOPED_DIRECTORY __attribute__((cleanup(scb_directory_close))) struct directory

/* Store functions return a negative errno and append the cause to `why`. This does both. */
int scb_trouble(struct text *why, int error, const char *action, const char *name);

/* What `why` says; for a failure that left it empty, such as an allocation's, what `result` does.
 */
const char *scb_cause(const struct text *why, int result);

/* Such as "cache /var/cache/scbpf: " and then both parts. */
struct text scb_about_store(const struct store *store, const char *what, const char *detail);

/* -ENOENT if the store does not exist and `create` is false. */
int scb_directory_open(struct directory *directory, const struct store *store, bool create,
                       struct text *why);
void scb_directory_close(struct directory *directory);

/* Whoever can write a store chooses the filter. NULL if only the caller or root can. */
const char *scb_distrust(const struct stat *status, const struct store *store);

bool scb_in_user_namespace(void);

/* Calls `each` with the names in a directory, until it returns an error. */
int scb_each_name(int fd, int (*each)(void *data, const char *name), void *data, struct text *why);

/* Removes a file of any kind, or an empty directory. */
int scb_remove(int fd, const char *name);

struct file_name {
    char chars[16];
};

enum draft { DRAFT_NEW, DRAFT_WARM };

static inline unsigned shard_of(const struct hash *hash)
{
    return (unsigned)hash->bytes[0] << 4 | hash->bytes[1] >> 4;
}

/* Both are relative to the root. A draft is a shard's next version, while it is being written. */
struct file_name scb_shard_name(unsigned index);
struct file_name scb_draft_name(unsigned index, enum draft draft);

/* A shard's name within the format's directory. */
#define LEAF(name) ((name).chars + sizeof FORMAT_DIR)

static inline mode_t file_mode(const struct store *store)
{
    return store->source == SCBPF_SOURCE_SYSTEM ? 0644 : 0600;
}
