/* The calls that were seen, from a command, from containers or in logs. */
#pragma once

#include <linux/sched.h>

#include "names/syscalls.h"

/* clone has no room for the flag of a time namespace. */
#define CLONE_NAMESPACES                                                                           \
    (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID |  \
     CLONE_NEWNET)
#define ALL_NAMESPACES (CLONE_NAMESPACES | CLONE_NEWTIME)

/* Start it as {0}. */
struct recording {
    uint64_t calls;
    uint64_t nameless; /* calls whose number no table has */
    uint32_t abis;     /* a bit for each abi_id */
    bool seen[TABLE_NAME_COUNT];
    bool assumed[TABLE_NAME_COUNT]; /* could not have been seen */

    uint64_t families; /* a bit for each; Linux has fewer than 64 */
    uint32_t clone_namespaces, unshare_namespaces;
    bool hides_family, hides_clone_flags, hides_unshare_flags; /* some call did not show them */
};

/* Bit N of `known_args` says that the call has argument N. */
enum { ALL_ARGS = 0x3f };
void note_call(struct recording *recording, const struct scbpf_call *call, unsigned known_args);

static inline unsigned clone_flags_index(const struct abi *abi)
{
    return abi->id == ABI_S390 || abi->id == ABI_S390X;
}

/* Runs the command, and gives its status as trace_command() does. */
bool record_command_line(struct recording *recording, const char **command, bool keeps_stdout,
                         int *status);

/* Answers and records containers until a signal has asked for the end, and all of them have ended.
 * Complains if it returns false. */
bool record_containers(struct recording *recording, const char *socket_path);
