/*
 * libseccomp's numbers for architectures and syscalls. A syscall that an ABI lacks, or can also
 * make through a multiplexer, has a negative pseudo number there.
 */
#pragma once

#include "names/syscalls.h"

/* NULL if there is none; 0 is the native one. */
const struct abi *scb_abi_of_token(uint32_t token);

/* NULL unless the ABI can make the call through a multiplexer. A name is an index in the table. */
static inline const struct multiplexed *scb_multiplexed_on(const struct abi *abi, int name)
{
    return slot_of_index(abi, NAME_socketcall) < 0 ? NULL : scb_multiplexed_find(name);
}

static inline int scb_number_of_name(const struct abi *abi, int name)
{
    const int slot = slot_of_index(abi, name);
    if (slot < 0 || scb_multiplexed_on(abi, name))
        return scb_table_pseudo_numbers()[name];
    return (int)table_of(abi).rows[slot].number;
}

/* -1 if the number is neither a syscall of the ABI nor anyone's pseudo number. */
static inline int scb_name_of_number(const struct abi *abi, int number)
{
    return number < 0 ? scb_table_name_of_pseudo(number)
                      : name_of_number(table_of(abi), (uint32_t)number);
}
