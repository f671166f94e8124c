/*
 * libseccomp's numbers for architectures and syscalls. A syscall that an ABI lacks, or can also
 * make through a multiplexer, has a negative pseudo number there.
 */
#pragma once

#include "names/syscalls.h"

/* NULL if there is none; 0 is the native one. */
const struct abi *scb_abi_of_token(uint32_t token);

/* A name is an index in the table. */
int scb_number_of_name(const struct abi *abi, int name);

/* -1 if the number is neither a syscall of the ABI nor anyone's pseudo number. */
int scb_name_of_number(const struct abi *abi, int number);

/* NULL unless the ABI can make the call through a multiplexer. */
const struct multiplexed *scb_multiplexed_on(const struct abi *abi, int name);
