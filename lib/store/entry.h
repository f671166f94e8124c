/* What a store holds under one hash. docs/internals/store-format.md gives the layout. */
#pragma once

#include "profile/profile.h"
#include "store/key.h"

struct store_entry {
    struct hash hash;
    struct span value;
};

typedef VECTOR(struct store_entry) store_entry_list;

/* The fields of an entry's value. Once decoded, they point into the value's bytes. */
struct entry_fields {
    uint64_t time;
    struct span head, body;
    struct hash filter_key;
    struct span program;
    /* The next two are empty for a policy. */
    uint32_t min_kernel; /* a template resolves this way from this kernel on */
    struct loading loading;
    struct span diagnostics;
};

int scb_entry_encode(const struct entry_fields *fields, struct arena *arena, struct span *value);
bool scb_entry_decode(struct span value, struct entry_fields *fields);

/* When the entry was stored; 0 if it is malformed, so that it is the first to be evicted. */
uint64_t scb_entry_time(const struct store_entry *entry);

/* Whether a decoded value was made for this key: hashes can collide. */
bool scb_entry_is_for(const struct entry_fields *fields, const struct key *key);

int scb_entry_compare(const void *a, const void *b); /* by hash */
