/* What is known of the software that a profile is for. Each fact comes from its source. */
#pragma once

#include "base/report.h"
#include "names/abi.h"

/* Where a piece of software reads a profile otherwise than scbpf does by itself. */
enum quirk {
    /* Of whichever parses the file. */
    REFUSES_BYTE_ORDER_MARK = 1 << 0,
    REFUSES_LAX_JSON = 1 << 1, /* what json-c takes beyond the standard */
    ONCE_REFUSED_LAX_JSON = 1 << 2,
    IGNORES_OTHER_CASE = 1 << 3,
    IGNORES_TEMPLATES = 1 << 4, /* every key that the OCI specification lacks */

    /* Of engines. */
    IGNORES_ERRNO_NAMES = 1 << 5,
    IGNORES_MIN_KERNEL = 1 << 6,
    DROPS_EMPTY_FLAGS = 1 << 7,
    DROPS_NAMELESS_RULES = 1 << 8,
    SPELLS_AS_PODMAN = 1 << 9,     /* in "arches" */
    REFUSES_BOTH_FORMS = 1 << 10,  /* architectures and archMap; name and names */
    CHECKS_UNSELECTED = 1 << 11,   /* for both forms */
    PARSES_MIN_KERNEL = 1 << 12,   /* as two bytes, of which "" is 0.0 */
    PARSES_COMMENTS = 1 << 13,     /* as strings */
    KNOWS_FEWER_ERRNOS = 1 << 14,  /* see scb_knows_errno() */
    HAS_OPERATOR_SCHEMA = 1 << 15, /* for a SeccompProfile: see operator.c */

    /* Of runtimes. */
    NEEDS_ABI_CONSTANTS = 1 << 16, /* otherwise libseccomp's names do, in any letter case */
    NEEDS_NAMES = 1 << 17,
    REFUSES_EMPTY_NAME = 1 << 18,
    REFUSES_IDLE_ERRNO = 1 << 19, /* on an action that returns none */
    READS_SIX_CONDITIONS = 1 << 20,
    RESTRICTS_NOTIFY = 1 << 21, /* not on write, not by default, not without a listenerPath */
    ONCE_REFUSED_FLAGS = 1 << 22,
    ONCE_TOOK_FIRST_KEY = 1 << 23, /* of two that are the same */
    REFUSES_LAST_ERRNO = 1 << 24,  /* 4095, which the kernel takes and libseccomp does not */
    /* The kernel refuses WAIT_KILLABLE_RECV without a listener, and TSYNC with one. */
    LISTENS_IF_PATH = 1 << 25,   /* and otherwise answers a refusal by loading with no flags */
    LISTENS_IF_NOTIFY = 1 << 26, /* and never passes TSYNC on */
    LOSES_FILTER_TO_NULL_RULE = 1 << 27,
};

/* It holds no pointer, so that the table costs nothing when the library is loaded. */
struct software {
    char name[15];
    bool is_runtime; /* otherwise an engine, which reads templates and starts a runtime */
    uint32_t quirks;
    uint32_t unknown_abis; /* a bit for each; for an engine, those that its schema lacks */

    /* An engine's. */
    uint32_t arch_map_abis; /* a bit for each target on which it applies archMap */
    uint64_t capabilities;  /* of a container, by default */

    /* A runtime's. */
    bool adds_enosys; /* it puts a stub before the filter, like the enosys option */
};

/* The annotations by which crun takes a program in place of the profile, and refuses a name that
 * libseccomp lacks. */
#define CRUN_PROGRAM_ANNOTATION "run.oci.seccomp_bpf_data"
#define CRUN_FAIL_UNKNOWN_ANNOTATION "run.oci.seccomp_fail_unknown_syscall"

/* Either may be NULL. */
struct receivers {
    const struct software *engine, *runtime;
};

/* Reads "docker", "runc" or "docker,runc". */
int scb_receivers_read(struct receivers *receivers, const char *names, struct report *report);

/* False for NULL. */
static inline bool has_quirk(const struct software *software, enum quirk quirk)
{
    return software && software->quirks & quirk;
}

/* A runtime with only the quirks that all have, for a profile whose runtime is not named. */
struct software scb_any_runtime(void);

/* Whether an engine can turn this value of "errno" into a number, if scbpf can. */
bool scb_knows_errno(const struct software *engine, const char *name);
