/* What a store holds under one hash. docs/store.md gives the layout. */
#pragma once

#include "profile/profile.h"
#include "store/key.h"

struct record {
    struct hash hash;
    struct span value;
};

typedef VECTOR(struct record) record_list;

/* A decoded value. It points into the bytes that it was read from. */
struct stored {
    uint64_t time;
    struct span head, body;
    struct hash filter_key;
    struct span program;
    /* The next two are empty for a policy. */
    uint32_t min_kernel; /* a template resolves this way from this kernel on */
    struct loading loading;
    struct span diagnostics;
};

int scb_record_encode(const struct stored *stored, struct arena *arena, struct span *value);
bool scb_record_decode(struct span value, struct stored *stored);

/* 0 for a value that is malformed, so that it is the first to be evicted. */
uint64_t scb_record_time(const struct record *record);

/* Whether a decoded value was made for this key: hashes can collide. */
bool scb_record_is_for(const struct stored *stored, const struct key *key);

int scb_record_compare(const void *a, const void *b); /* by hash */
