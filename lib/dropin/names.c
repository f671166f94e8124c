#include "dropin/names.h"

#include "dropin/interface.h"

/* x32 shares its architecture value with x86_64, so its token is that without the 64-bit flag. */
static uint32_t token_of(const struct abi *abi)
{
    return abi->id == ABI_X32 ? abi->public.audit_arch & ~0x80000000U : abi->public.audit_arch;
}

const struct abi *scb_abi_of_token(uint32_t token)
{
    if (!token)
        return scb_abi_native();
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (token_of(abi) == token)
            return abi;
    return NULL;
}

uint32_t seccomp_arch_native(void)
{
    return token_of(scb_abi_native());
}

uint32_t seccomp_arch_resolve_name(const char *name)
{
    for (const struct abi *abi = scb_abis; name && abi < scb_abis + ABI_COUNT; abi++)
        if (strcmp(abi->public.name, name) == 0)
            return token_of(abi);
    return 0;
}

static int find_name(const struct abi *abi, const char *text)
{
    return abi && text ? scb_name_index(abi, text) : -1;
}

static inline int resolve_name(const struct abi *abi, const char *name)
{
    const int index = find_name(abi, name);
    return index < 0 ? UNKNOWN_NAME : scb_number_of_name(abi, index);
}

int seccomp_syscall_resolve_name_arch(uint32_t token, const char *name)
{
    return resolve_name(scb_abi_of_token(token), name);
}

int seccomp_syscall_resolve_name(const char *name)
{
    return resolve_name(scb_abi_native(), name);
}

int seccomp_syscall_resolve_name_rewrite(uint32_t token, const char *name)
{
    const struct abi *abi = scb_abi_of_token(token);
    const int index = find_name(abi, name);
    if (index < 0)
        return UNKNOWN_NAME;
    const struct multiplexed *call = scb_multiplexed_on(abi, index);
    return scb_number_of_name(abi, call ? call->multiplexer : index);
}

char *seccomp_syscall_resolve_num_arch(uint32_t token, int number)
{
    const struct abi *abi = scb_abi_of_token(token);
    const int name = abi ? scb_name_of_number(abi, number) : -1;
    if (name < 0 || (number < 0 && scb_number_of_name(abi, name) != number))
        return NULL;
    return strdup(scb_table_name((size_t)name));
}
