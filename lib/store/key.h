/* The keys of entries. A key's head says how a program was made, and its body holds the input. */
#pragma once

#include "compiler/version.h"
#include "names/libseccomp_version.h"
#include "software/target.h"
#include "store/hash.h"

/* What keys hold of the libseccomp that made a program. */
struct libseccomp_traits {
    uint32_t version;
    uint8_t known_names[KNOWN_NAMES_SIZE];
};

enum { KEY_TEXT_SIZE = 2 * sizeof(struct hash) + 1 };

struct key {
    struct span head, body;
    struct hash hash;
};

struct key_head {
    enum scbpf_item_kind kind; /* POLICY or TEXT */
    uint32_t generator;
    const char *table;
    const char *abi;
    enum scbpf_engine engine;
    bool enosys;
    bool narrow;
    uint32_t libseccomp;     /* 0 for engine direct */
    struct span known_names; /* for engine libseccomp */
    const char *arguments;   /* the version of their table; NULL for the registers alone */
};

/* The key points at `body`, which is an encoded policy or a profile's text. */
int scb_key_make(struct key *key, enum scbpf_item_kind kind, const struct target *target,
                 const struct libseccomp_traits *libseccomp, struct span body, struct arena *arena);

bool scb_key_read_head(struct span encoded, struct key_head *head);

/* Why this build would never look for such a key, or "". */
const char *scb_key_staleness(const struct key_head *head,
                              const struct libseccomp_traits *libseccomp);

void scb_key_text(const struct hash *hash, char text[KEY_TEXT_SIZE]);
