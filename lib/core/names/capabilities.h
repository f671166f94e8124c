/* Capability names, for the templates that select rules by them. A set is a bit mask. */
#pragma once

#include <linux/capability.h>
#include <stdint.h>

#define CAPABILITY(name) (UINT64_C(1) << CAP_##name)
#define DOCKER_CAPABILITIES                                                                        \
    (CAPABILITY(CHOWN) | CAPABILITY(DAC_OVERRIDE) | CAPABILITY(FOWNER) | CAPABILITY(FSETID) |      \
     CAPABILITY(KILL) | CAPABILITY(SETGID) | CAPABILITY(SETUID) | CAPABILITY(SETPCAP) |            \
     CAPABILITY(NET_BIND_SERVICE) | CAPABILITY(NET_RAW) | CAPABILITY(SYS_CHROOT) |                 \
     CAPABILITY(MKNOD) | CAPABILITY(AUDIT_WRITE) | CAPABILITY(SETFCAP))

/* The bit of a name spelled exactly as "CAP_SYS_ADMIN" is, or 0. */
uint64_t scb_capability(const char *name);

/* The same in any letter case and with or without "CAP_", as docker --cap-add takes them. */
uint64_t scb_capability_loosely(const char *name);

const char *scb_capability_nearest(const char *name);
const char *scb_capability_name(uint64_t set); /* of its lowest bit */
