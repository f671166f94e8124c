/* What is known of the software that a profile is for. Each fact comes from its source. */
#pragma once

#include "base/report.h"

/* When a runtime makes a call under the filter that it has loaded. */
enum occasion {
    ALWAYS,
    /* Loading then needs a privilege, so it comes before the change of user and capabilities. */
    WITHOUT_NO_NEW_PRIVS,
};

/* Which denials a runtime survives. */
enum tolerance { NO_DENIAL, ONLY_ENOSYS, ANY_ERRNO };

struct need {
    char syscall[16]; /* as on x86_64 */
    uint8_t occasion;
    uint8_t tolerance;
    char instead[2][11]; /* if there are any, it survives only when one of these is allowed */
};

enum { NEED_LIMIT = 32 };

/* It holds no pointer, so that the table costs nothing when the library is loaded. */
struct software {
    char name[15];
    bool is_runtime; /* otherwise an engine, which reads templates and starts a runtime */

    /* An engine's. */
    uint64_t capabilities; /* of a container, by default */

    /* A runtime's. */
    bool adds_enosys;              /* it puts a stub before the filter, like the enosys option */
    struct need needs[NEED_LIMIT]; /* up to the first without a name */
};

/* Either may be NULL. */
struct receivers {
    const struct software *engine, *runtime;
};

/* Reads "docker", "runc" or "docker,runc". */
int scb_receivers_read(struct receivers *receivers, const char *names, struct report *report);
