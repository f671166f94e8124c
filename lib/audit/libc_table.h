/*
 * The calls that a C library makes, which an allow-list from another machine or from a short test
 * run lacks. The facts are from the source of glibc 2.17 to 2.42 and musl 1.2.5, and the tests
 * trace both. Names are indexes in the table of names.
 */
#pragma once

#include "names/syscalls.h"

/* `(argument & mask) == value`. There is none if the mask is 0. */
struct restriction {
    uint8_t index; /* as on x86_64 */
    uint64_t mask;
    uint32_t value;
};

/* A call that a C library makes for the job of an older one. */
struct successor {
    uint16_t older, newer;
    /* For each argument of the older call, the newer one's index of it; '-' if it has that value in
     * another form. */
    char arguments[7];
    char function[24]; /* the job, by a function of the C library that does it */

    uint32_t abis; /* a bit for each ABI that uses it; 0 for those that lack the older call */
    uint8_t glibc; /* 26 if glibc uses it on the other ABIs too, from 2.26 on; or 0 */
    bool musl;     /* musl uses it on the other ABIs too */
    bool is_wider; /* the older call with wider types, so either can stand for the other */
    enum {
        NO_FALLBACK,
        FALLS_BACK,  /* after ENOSYS, the library makes the older call */
        TRIED_FIRST, /* the same, and it tries the newer one even where the older would do */
    } fallback;
    struct restriction restriction; /* keeps the newer call to the same job */
};

/* A row comes after those that lead to its older call. */
extern const struct successor scb_successors[];
extern const size_t scb_successor_count;

enum successor_use { NOT_USED, USED_BY_MUSL, USED_BY_GLIBC, USED_ON_ABI };

enum successor_use scb_successor_use(const struct successor *successor, const struct abi *abi);

/* Where a condition on the older call belongs on the newer one; -1 if it has no place there. */
int scb_moved_argument(const struct successor *successor, unsigned index);

/* Whether the C library takes ENOSYS from this call as a sign to use an older one. */
bool scb_has_fallback(uint32_t name);

/* A call that every dynamically linked program of glibc makes, before main() or in its first
 * malloc(). */
struct startup_call {
    uint16_t name;
    uint32_t abis; /* a bit for each ABI on which it does, if that has the call */
    enum { SURVIVES_NOTHING, SURVIVES_ENOSYS, SURVIVES_ERRNO } survives;
    bool in_musl;  /* those of musl make it too */
    uint8_t glibc; /* as above; 0 if all releases do */
};

extern const struct startup_call scb_startup_calls[];
extern const size_t scb_startup_call_count;

static inline bool starts_with(const struct startup_call *call, const struct abi *abi)
{
    return call->abis >> abi->id & 1 && slot_of_index(abi, call->name) >= 0;
}

enum { TRIGGER_LIMIT = 4 };

/* A call that a test run rarely shows, and that a program needs if it makes one of the triggers. */
struct rare_call {
    uint16_t name;
    bool is_vital; /* the need comes to any such program, and no denial is survived */
    char when[56];
    uint8_t trigger_count;
    uint16_t triggers[TRIGGER_LIMIT];
};

extern const struct rare_call scb_rare_calls[];
extern const size_t scb_rare_call_count;
