#include "names/abi.h"

#include <string.h>

#include "base/text.h"

#define LITTLE_ENDIAN_BIT 0x40000000U

#define ABI(id, name, audit, bits, family, column, errnos, ...)                                    \
    [ABI_##id] = {{name, audit, bits, !((audit)&LITTLE_ENDIAN_BIT)},                               \
                  ABI_##id,                                                                        \
                  ABI_##family,                                                                    \
                  COLUMN_##column,                                                                 \
                  ERRNOS_##errnos,                                                                 \
                  {.docker = __VA_ARGS__}}

const struct abi scb_abis[ABI_COUNT] = {
    ABI(X86_64, "x86_64", 0xc000003e, 64, X86_64, X86_64, GENERIC, "amd64"),
    ABI(X86, "x86", 0x40000003, 32, X86_64, X86, GENERIC, "x86"),
    ABI(X32, "x32", 0xc000003e, 32, X86_64, X32, GENERIC, "x32"),
    ABI(AARCH64, "aarch64", 0xc00000b7, 64, AARCH64, AARCH64, GENERIC, "arm64"),
    ABI(ARM, "arm", 0x40000028, 32, AARCH64, ARM, GENERIC, "arm"),
    ABI(MIPS, "mips", 0x00000008, 32, MIPS, MIPS, MIPS, "mips"),
    ABI(MIPS64, "mips64", 0x80000008, 64, MIPS, MIPS64, MIPS, "mips64"),
    ABI(MIPS64N32, "mips64n32", 0xa0000008, 32, MIPS, MIPS64N32, MIPS, "mips64n32"),
    ABI(MIPSEL, "mipsel", 0x40000008, 32, MIPSEL, MIPS, MIPS, "mipsel"),
    ABI(MIPSEL64, "mipsel64", 0xc0000008, 64, MIPSEL, MIPS64, MIPS, "mipsel64"),
    ABI(MIPSEL64N32, "mipsel64n32", 0xe0000008, 32, MIPSEL, MIPS64N32, MIPS, "mipsel64n32"),
    ABI(PPC, "ppc", 0x00000014, 32, PPC, PPC, PPC, "ppc"),
    ABI(PPC64, "ppc64", 0x80000015, 64, PPC, PPC64, PPC, "ppc64"),
    ABI(PPC64LE, "ppc64le", 0xc0000015, 64, PPC64LE, PPC64, PPC, "ppc64le"),
    ABI(S390, "s390", 0x00000016, 32, S390, S390, GENERIC, "s390"),
    ABI(S390X, "s390x", 0x80000016, 64, S390, S390X, GENERIC, "s390x"),
    ABI(PARISC, "parisc", 0x0000000f, 32, PARISC, PARISC, PARISC, "parisc"),
    ABI(PARISC64, "parisc64", 0x8000000f, 64, PARISC, PARISC64, PARISC, "parisc64"),
    ABI(RISCV64, "riscv64", 0xc00000f3, 64, RISCV64, RISCV64, GENERIC, "riscv64"),
    ABI(LOONGARCH64, "loongarch64", 0xc0000102, 64, LOONGARCH64, LOONGARCH64, GENERIC,
        "loongarch64", .podman = "loong64"),
    ABI(M68K, "m68k", 0x00000004, 32, M68K, M68K, GENERIC, "m68k"),
    ABI(SH, "sh", 0x4000002a, 32, SH, SH, GENERIC, "sh"),
    ABI(SHEB, "sheb", 0x0000002a, 32, SHEB, SH, GENERIC, "sheb"),
};

const struct abi *scb_abi_find(const char *name)
{
    if (!name)
        return scb_abi_native();
    name = scb_skip_prefix(name, "SCMP_ARCH_");
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (!scb_compare_nocase(name, abi->public.name) ||
            !scb_compare_nocase(name, abi->selector.docker) ||
            (abi->selector.podman && !scb_compare_nocase(name, abi->selector.podman)))
            return abi;
    return NULL;
}

struct text scb_abi_constant(const struct abi *abi)
{
    struct text constant = {0};
    scb_append(&constant, "SCMP_ARCH_%s", abi->public.name);
    for (char *at = constant.chars; *at; at++)
        if (*at >= 'a' && *at <= 'z')
            *at = (char)(*at - 'a' + 'A');
    return constant;
}

bool scb_abi_has_selector(const struct abi *abi, const char *name)
{
    return strcmp(name, abi->selector.docker) == 0 ||
           (abi->selector.podman && strcmp(name, abi->selector.podman) == 0);
}

const struct abi *scb_abi_of_call(uint32_t audit_arch, uint32_t number)
{
    if (audit_arch == scb_abis[ABI_X32].public.audit_arch && number >= X32_BIT &&
        number != NO_SYSCALL)
        return &scb_abis[ABI_X32];
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (abi->public.audit_arch == audit_arch)
            return abi;
    return NULL;
}
