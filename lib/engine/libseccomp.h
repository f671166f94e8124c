/* What the loaded libseccomp is, and which syscalls it knows. */
#pragma once

#include "names/abi.h"
#include "names/libseccomp_version.h"

/* DROP_IN_VERSION if it is scbpf's own drop-in. */
uint32_t scb_libseccomp_version(void);

void scb_libseccomp_known_names(uint8_t bits[KNOWN_NAMES_SIZE]);

/* Whether it takes rules for the syscall in this slot. */
bool scb_libseccomp_knows(const struct abi *abi, uint32_t slot);
