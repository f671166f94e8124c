/* Adds many entries to a system store at once. */
#pragma once

#include "store/directory.h"
#include "store/entry.h"

/* LMDB's files depend on the word size and byte order of whoever writes them. */
int scb_batch_check_layout(const struct abi *target, struct report *report);

/* Reorders the entries. `added` may be NULL. */
int scb_batch_write(const struct store *store, store_entry_list *entries, size_t *added,
                    struct report *report);
