#include "names/capabilities.h"

#include <string.h>

#include "base/text.h"

/* In the kernel's order. */
static const char names[][24] = {
    "CAP_CHOWN",
    "CAP_DAC_OVERRIDE",
    "CAP_DAC_READ_SEARCH",
    "CAP_FOWNER",
    "CAP_FSETID",
    "CAP_KILL",
    "CAP_SETGID",
    "CAP_SETUID",
    "CAP_SETPCAP",
    "CAP_LINUX_IMMUTABLE",
    "CAP_NET_BIND_SERVICE",
    "CAP_NET_BROADCAST",
    "CAP_NET_ADMIN",
    "CAP_NET_RAW",
    "CAP_IPC_LOCK",
    "CAP_IPC_OWNER",
    "CAP_SYS_MODULE",
    "CAP_SYS_RAWIO",
    "CAP_SYS_CHROOT",
    "CAP_SYS_PTRACE",
    "CAP_SYS_PACCT",
    "CAP_SYS_ADMIN",
    "CAP_SYS_BOOT",
    "CAP_SYS_NICE",
    "CAP_SYS_RESOURCE",
    "CAP_SYS_TIME",
    "CAP_SYS_TTY_CONFIG",
    "CAP_MKNOD",
    "CAP_LEASE",
    "CAP_AUDIT_WRITE",
    "CAP_AUDIT_CONTROL",
    "CAP_SETFCAP",
    "CAP_MAC_OVERRIDE",
    "CAP_MAC_ADMIN",
    "CAP_SYSLOG",
    "CAP_WAKE_ALARM",
    "CAP_BLOCK_SUSPEND",
    "CAP_AUDIT_READ",
    "CAP_PERFMON",
    "CAP_BPF",
    "CAP_CHECKPOINT_RESTORE",
};

#define BIT(number) (UINT64_C(1) << (number))

uint64_t scb_capability_loosely(const char *name)
{
    name = scb_skip_prefix(name, "CAP_");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (scb_compare_nocase(names[i] + strlen("CAP_"), name) == 0)
            return BIT(i);
    return 0;
}

uint64_t scb_capability(const char *name)
{
    const uint64_t bit = scb_capability_loosely(name);
    return bit && strcmp(scb_capability_name(bit), name) == 0 ? bit : 0;
}

const char *scb_capability_nearest(const char *name)
{
    const uint64_t bit = scb_capability_loosely(name);
    if (bit)
        return scb_capability_name(bit);
    struct nearest nearest = {.word = name};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        scb_offer(&nearest, names[i]);
    return nearest.best;
}

const char *scb_capability_name(uint64_t set)
{
    return names[__builtin_ctzll(set)];
}
