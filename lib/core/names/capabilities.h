/* Capability names, for the templates that select rules by them. A set is a bit mask. */
#pragma once

#include <stdint.h>

/* The bit of a name spelled exactly as "CAP_SYS_ADMIN" is, or 0. */
uint64_t scb_capability(const char *name);

/* The same in any letter case and with or without "CAP_", as docker --cap-add takes them. */
uint64_t scb_capability_loosely(const char *name);

const char *scb_capability_nearest(const char *name);
const char *scb_capability_name(uint64_t set); /* of its lowest bit */
uint64_t scb_default_capabilities(void);
