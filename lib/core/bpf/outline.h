/*
 * Where the chains of a program lie. A syscall whose rules do not fit one small diagram is decided
 * by a chain: each link takes the next few rules, and passes the calls that match none to the
 * link after it. The emitter draws the outline and the proof checks it, so it need not be trusted.
 */
#pragma once

#include "base/arena.h"
#include "names/arguments.h"
#include "names/verdict.h"

struct link {
    uint32_t pc;
    uint32_t rule_count;
    /* If set, the rules share their next condition, or the high half of it if it is a mask. This
     * link tests only that, and leaves the rest to the inner chain. */
    const struct link *inner;
    const struct link *next;
};

enum stage_kind {
    STAGE_DECIDE, /* the first rule that matches decides; other calls go on */
    STAGE_REPEAT, /* the same, narrowed, for rules that missed on the registers and now differ */
    STAGE_GATE,   /* a call that matches any goes on; others get the syscall's default */
    STAGE_RETURN, /* every call gets the first rule's verdict, so this has no link */
};

/* Tries some of a syscall's rules in one reading. Past the last stage, a call gets the default. */
struct stage {
    enum stage_kind kind;
    enum reading reading;
    uint32_t first, end;
    const struct link *link;
};

struct plan {
    struct stage stages[2 * ACTION_KINDS + 2];
    size_t count;
};

struct chain {
    const struct abi *abi;
    uint32_t slot;
    const struct stage *stages; /* mostly one */
    size_t stage_count;
    /* The positions of the syscall's rules, in the order in which the links take them; or NULL if
     * that is the policy's. */
    const uint32_t *order;
    size_t order_count;
};

struct outline {
    VECTOR(struct chain) chains;
};
