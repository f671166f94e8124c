/* Verifies an entry and describes it for the public API. */
#pragma once

#include "store/directory.h"
#include "store/entry.h"

/* A public item, with the strings that it points to. Do not copy it. */
struct item {
    struct scbpf_item public;
    struct file_name file;
    char key[KEY_TEXT_SIZE], filter_key[KEY_TEXT_SIZE];
    struct text problem, libseccomp;
};

/* Only fails with -ENOMEM: an entry that is wrong becomes a damaged item. */
int scb_item_of_entry(struct item *item, const struct store_entry *entry,
                      const struct directory *directory, unsigned shard,
                      const struct libseccomp_traits *libseccomp);

void scb_item_of_file(struct item *item, enum scbpf_item_kind kind, const char *name,
                      const char *problem, size_t size);
