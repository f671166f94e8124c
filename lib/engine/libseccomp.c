#include "engine/libseccomp.h"

#include <seccomp.h>
#include <string.h>

#include "names/syscalls.h"

uint32_t scb_libseccomp_version(void)
{
    const struct scmp_version *version = seccomp_version();
    if (version->micro >= DROP_IN_MICRO)
        return DROP_IN_VERSION;
    return version->major << 16 | version->minor << 8 | version->micro;
}

void scb_libseccomp_known_names(uint8_t bits[KNOWN_NAMES_SIZE])
{
    memset(bits, 0, KNOWN_NAMES_SIZE);
    for (size_t i = 0; i < TABLE_NAME_COUNT; i++)
        if (seccomp_syscall_resolve_name(scb_table_name(i)) != __NR_SCMP_ERROR)
            bits[i / 8] |= (uint8_t)(1U << i % 8);
}

bool scb_libseccomp_knows(const struct abi *abi, uint32_t slot)
{
    /* For a call that socketcall or ipc can make, it gives a negative number of its own. */
    if (scb_multiplexed_find(table_of(abi).rows[slot].name))
        return true;
    const uint32_t token = seccomp_arch_resolve_name(abi->public.name);
    return token && seccomp_syscall_resolve_name_arch(token, name_of_slot(abi, slot)) >= 0;
}
