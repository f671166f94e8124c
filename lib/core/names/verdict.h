/* A verdict is what a filter returns: an action in the high half, and its data in the low. */
#pragma once

#include <linux/seccomp.h>

#include "base/text.h"
#include "names/abi.h"

enum { ACTION_KINDS = 8 };

static inline uint32_t action_of(uint32_t verdict)
{
    return verdict & SECCOMP_RET_ACTION_FULL;
}

static inline bool returns_errno(uint32_t verdict)
{
    return action_of(verdict) == SECCOMP_RET_ERRNO || action_of(verdict) == SECCOMP_RET_TRACE;
}

static inline bool runs(uint32_t verdict)
{
    return action_of(verdict) == SECCOMP_RET_ALLOW || action_of(verdict) == SECCOMP_RET_LOG;
}

/* A call that goes to a tracer or a listener neither runs nor is denied: they decide. */
static inline bool denies(uint32_t verdict)
{
    return !runs(verdict) && action_of(verdict) != SECCOMP_RET_TRACE &&
           action_of(verdict) != SECCOMP_RET_USER_NOTIF;
}

/* The kernel's precedence: lower is more restrictive. */
static inline uint32_t leniency(uint32_t verdict)
{
    return action_of(verdict) ^ 0x80000000U;
}

/* Reads a name such as "SCMP_ACT_ALLOW". */
bool scb_action_find(const char *name, uint32_t *action);
const char *scb_action_name(uint32_t verdict); /* of a verdict that a profile can have */
const char *scb_action_nearest(const char *name);

struct text scb_verdict_text(const struct abi *abi, uint32_t verdict);

/* Appends a number as people write them: in decimal if small, else in hexadecimal. */
void scb_append_number(struct text *text, uint64_t number);

/* A call as "socket(40, 0, 9)", without the zeros at its end. */
struct text scb_call_text(const char *name, const uint64_t args[6]);
