/* The edits that fix makes. Each is small, and is kept only if the checks in mend.c accept it. */
#pragma once

#include "author/conditions.h"
#include "author/meaning.h"

/* One edit, for one syscall. */
struct edit {
    struct document *document;
    const struct scbpf_target *target; /* on which it is wanted */
    uint32_t fleet;                    /* a bit for the ABI of each target */
    uint32_t name;
    unsigned attempt; /* from 0, for a remedy that has several ways */
    struct arena *arena;
};

/* Each says whether it has changed the document. */

/* rewrite.c. The first keeps the meaning, in rules that libseccomp cannot get wrong. */
enum { SEPARATE_ATTEMPTS = 3, TIGHTEN_ATTEMPTS = 2 };
bool separate_rules(const struct edit *edit);
bool tighten_rules(const struct edit *edit);

/* additions.c */
bool allow_need(const struct edit *edit);
bool allow_successor(const struct edit *edit);
bool answer_enosys(const struct edit *edit);
bool deny_ipc_versions(const struct edit *edit);
