/*
 * Where the chains of a program lie. A syscall whose rules do not fit one small diagram is decided
 * by a chain: each link takes the next few rules, and passes the calls that match none to the
 * link after it. The emitter draws the outline and the proof checks it, so it need not be trusted.
 */
#pragma once

#include "base/arena.h"
#include "names/abi.h"

struct link {
    uint32_t pc;
    uint32_t rule_count;
    /* If set, the rules share their next condition. This link tests only that, and leaves the
     * other conditions to the inner chain. */
    const struct link *inner;
    const struct link *next;
};

struct chain {
    const struct abi *abi;
    uint32_t slot;
    const struct link *first;
    /* The positions of the syscall's rules, in the order in which the links take them; or NULL if
     * that is the policy's. */
    const uint32_t *order;
    size_t order_count;
};

struct outline {
    VECTOR(struct chain) chains;
};
