/* Lists, prunes and clears a store. */
#pragma once

#include "store/directory.h"
#include "store/key.h"

/* What to report and, unless it is a dry run, to remove. */
struct selection {
    bool everything;                                         /* otherwise `prune` selects */
    struct scbpf_prune prune;                                /* its dry_run applies either way */
    void (*each)(void *data, const struct scbpf_item *item); /* may be NULL */
    void *data;
};

/* `store` is one of `stores`. */
int scb_store_scan(const struct stores *stores, const struct store *store,
                   const struct selection *selection, const struct libseccomp_traits *libseccomp,
                   struct report *report);
