/* The calls that crun and runc make themselves, between loading the filter and execve. */
#pragma once

#include "names/abi.h"

/* Bits: a call is made only where all of them hold. */
enum occasion {
    ALWAYS = 0,
    /* Loading then needs a privilege, so it comes before the change of user and capabilities. */
    WITHOUT_NO_NEW_PRIVS = 1,
    IN_EXEC = 2, /* of a further process in a running container */
};

/* Which denials a runtime survives. */
enum tolerance { NO_DENIAL, ONLY_EPERM, ANY_ERRNO };

struct runtime_need {
    uint32_t name; /* an index in the table of names, of the call as this ABI has it */
    const char *runtime;
    const char *versions; /* such as "1.3.3 and later"; "" for all that are known */
    const char *purpose;  /* such as "to list its descriptors" */
    unsigned occasion;
    enum tolerance tolerance;
    int fallback; /* a call that must run for it to survive a denial, or -1 */
};

enum { NEEDS_LIMIT = 80 };

struct runtime_needs {
    struct runtime_need items[NEEDS_LIMIT];
    size_t count;
};

/* All that is known of "crun" or "runc", or for NULL of both. A call may come several times; for
 * one runtime and occasion, the need that more versions have comes first. */
struct runtime_needs scb_runtime_needs(const struct abi *abi, const char *runtime);

/* Whether it survives a verdict that denies the call, provided that its fallback runs. */
bool scb_need_survives(const struct runtime_need *need, uint32_t denial);

/* What an allow-list must have besides execve, each call once, so that every known version starts a
 * container and runs `exec` in it, with and without no_new_privs. `denial` is its default. */
struct runtime_needs scb_allow_list_needs(const struct abi *abi, uint32_t denial);

/* Such as "runc (1.3.3 and later) calls it to check /proc". */
struct text scb_need_reason(const struct runtime_need *need);
