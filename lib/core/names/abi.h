/* The ABIs that a filter can cover. */
#pragma once

#include <scbpf.h>

#include "base/text.h"
#include "syscall_table.h"

enum abi_id {
    ABI_X86_64,
    ABI_X86,
    ABI_X32,
    ABI_AARCH64,
    ABI_ARM,
    ABI_MIPS,
    ABI_MIPS64,
    ABI_MIPS64N32,
    ABI_MIPSEL,
    ABI_MIPSEL64,
    ABI_MIPSEL64N32,
    ABI_PPC,
    ABI_PPC64,
    ABI_PPC64LE,
    ABI_S390,
    ABI_S390X,
    ABI_PARISC,
    ABI_PARISC64,
    ABI_RISCV64,
    ABI_LOONGARCH64,
    ABI_M68K,
    ABI_SH,
    ABI_SHEB,
    ABI_COUNT
};

enum errno_style { ERRNOS_GENERIC, ERRNOS_MIPS, ERRNOS_PARISC, ERRNOS_PPC, ERRNO_STYLES };

enum { FAMILY_LIMIT = 3 };

#define X32_BIT 0x40000000U
#define NO_SYSCALL 0xffffffffU

struct abi {
    struct scbpf_abi public;
    enum abi_id id;
    enum abi_id family; /* the first of the ABIs that one kernel can run, which stand together */
    enum column column;
    enum errno_style errnos;
    struct {
        const char *docker;
        const char *podman; /* NULL where it is the same */
    } selector;             /* its name in a template's "arches" */
};

extern const struct abi scb_abis[ABI_COUNT];

#define BY_ORDER(little, big) (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? (little) : (big))

#if defined(__x86_64__) && defined(__ILP32__)
#define NATIVE_ABI ABI_X32
#elif defined(__x86_64__)
#define NATIVE_ABI ABI_X86_64
#elif defined(__i386__)
#define NATIVE_ABI ABI_X86
#elif defined(__AARCH64EL__)
#define NATIVE_ABI ABI_AARCH64
#elif defined(__ARMEL__)
#define NATIVE_ABI ABI_ARM
#elif defined(__mips__) && _MIPS_SIM == _ABIO32
#define NATIVE_ABI BY_ORDER(ABI_MIPSEL, ABI_MIPS)
#elif defined(__mips__) && _MIPS_SIM == _ABIN32
#define NATIVE_ABI BY_ORDER(ABI_MIPSEL64N32, ABI_MIPS64N32)
#elif defined(__mips__)
#define NATIVE_ABI BY_ORDER(ABI_MIPSEL64, ABI_MIPS64)
#elif defined(__powerpc64__)
#define NATIVE_ABI BY_ORDER(ABI_PPC64LE, ABI_PPC64)
#elif defined(__powerpc__)
#define NATIVE_ABI ABI_PPC
#elif defined(__s390x__)
#define NATIVE_ABI ABI_S390X
#elif defined(__s390__)
#define NATIVE_ABI ABI_S390
#elif defined(__hppa__) && defined(__LP64__)
#define NATIVE_ABI ABI_PARISC64
#elif defined(__hppa__)
#define NATIVE_ABI ABI_PARISC
#elif defined(__riscv) && __riscv_xlen == 64
#define NATIVE_ABI ABI_RISCV64
#elif defined(__loongarch64)
#define NATIVE_ABI ABI_LOONGARCH64
#elif defined(__m68k__)
#define NATIVE_ABI ABI_M68K
#elif defined(__sh__)
#define NATIVE_ABI BY_ORDER(ABI_SH, ABI_SHEB)
#else
#error "scbpf does not know this architecture"
#endif

static inline const struct abi *scb_abi_native(void)
{
    return &scb_abis[NATIVE_ABI];
}

const struct abi *scb_abi_find(const char *name);

/* The OCI specification's name for it, such as "SCMP_ARCH_X86_64". */
struct text scb_abi_constant(const struct abi *abi);

/* Whether Docker or Podman calls it exactly this. */
bool scb_abi_has_selector(const struct abi *abi, const char *name);

/* The ABI that a call belongs to, or NULL. */
const struct abi *scb_abi_of_call(uint32_t audit_arch, uint32_t number);

static inline const struct abi *abi_of(const struct scbpf_abi *public)
{
    return (const struct abi *)public;
}

static inline const struct abi *abi_or_native(const struct scbpf_abi *public)
{
    return public ? abi_of(public) : scb_abi_native();
}

/* Whether its programs must be byte-swapped on this host. */
static inline bool abi_is_swapped(const struct abi *abi)
{
    return abi->public.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

/* The bits of an argument that its conditions compare. */
static inline uint64_t abi_width(const struct abi *abi)
{
    return abi->public.bits == 64 ? UINT64_MAX : UINT32_MAX;
}
