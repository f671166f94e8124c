#include "explain/constants.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "names/arguments.h"
#include "names/syscalls.h"

/* Bits. clone keeps a signal where unshare and setns have CLONE_NEWTIME. */
enum kind {
    FAMILY = 1 << 0,
    CLONE = 1 << 1,
    NAMESPACES = 1 << 2,
    DIRECTORY = 1 << 3,
    SOCKET_TYPE = 1 << 4,
    PROTECTION = 1 << 5,
    REQUEST = 1 << 6,

    /* Not kinds of argument. */
    LONG_SIZED = 1 << 7, /* a request whose number holds the size of a long, here 8 */
    INPUT_ONLY = 1 << 8, /* never shown */
};

enum { SOCKET_TYPE_BITS = 0xf };

/* These are the same on every ABI. The first name of a value is the one that is shown. */
static const struct constant {
    char name[22];
    uint16_t kinds;
    int64_t value;
} constants[] = {
    {"AF_UNSPEC", FAMILY, 0},
    {"AF_UNIX", FAMILY, 1},
    {"AF_INET", FAMILY, 2},
    {"AF_AX25", FAMILY, 3},
    {"AF_IPX", FAMILY, 4},
    {"AF_APPLETALK", FAMILY, 5},
    {"AF_NETROM", FAMILY, 6},
    {"AF_BRIDGE", FAMILY, 7},
    {"AF_ATMPVC", FAMILY, 8},
    {"AF_X25", FAMILY, 9},
    {"AF_INET6", FAMILY, 10},
    {"AF_ROSE", FAMILY, 11},
    {"AF_DECnet", FAMILY, 12},
    {"AF_NETBEUI", FAMILY, 13},
    {"AF_SECURITY", FAMILY, 14},
    {"AF_KEY", FAMILY, 15},
    {"AF_NETLINK", FAMILY, 16},
    {"AF_PACKET", FAMILY, 17},
    {"AF_ASH", FAMILY, 18},
    {"AF_ECONET", FAMILY, 19},
    {"AF_ATMSVC", FAMILY, 20},
    {"AF_RDS", FAMILY, 21},
    {"AF_SNA", FAMILY, 22},
    {"AF_IRDA", FAMILY, 23},
    {"AF_PPPOX", FAMILY, 24},
    {"AF_WANPIPE", FAMILY, 25},
    {"AF_LLC", FAMILY, 26},
    {"AF_IB", FAMILY, 27},
    {"AF_MPLS", FAMILY, 28},
    {"AF_CAN", FAMILY, 29},
    {"AF_TIPC", FAMILY, 30},
    {"AF_BLUETOOTH", FAMILY, 31},
    {"AF_IUCV", FAMILY, 32},
    {"AF_RXRPC", FAMILY, 33},
    {"AF_ISDN", FAMILY, 34},
    {"AF_PHONET", FAMILY, 35},
    {"AF_IEEE802154", FAMILY, 36},
    {"AF_CAIF", FAMILY, 37},
    {"AF_ALG", FAMILY, 38},
    {"AF_NFC", FAMILY, 39},
    {"AF_VSOCK", FAMILY, 40},
    {"AF_KCM", FAMILY, 41},
    {"AF_QIPCRTR", FAMILY, 42},
    {"AF_SMC", FAMILY, 43},
    {"AF_XDP", FAMILY, 44},
    {"AF_MCTP", FAMILY, 45},
    {"AF_LOCAL", FAMILY, 1},
    {"CLONE_NEWTIME", NAMESPACES, 0x80},
    {"CLONE_VM", CLONE | NAMESPACES, 0x100},
    {"CLONE_FS", CLONE | NAMESPACES, 0x200},
    {"CLONE_FILES", CLONE | NAMESPACES, 0x400},
    {"CLONE_SIGHAND", CLONE | NAMESPACES, 0x800},
    {"CLONE_PIDFD", CLONE | NAMESPACES, 0x1000},
    {"CLONE_PTRACE", CLONE | NAMESPACES, 0x2000},
    {"CLONE_VFORK", CLONE | NAMESPACES, 0x4000},
    {"CLONE_PARENT", CLONE | NAMESPACES, 0x8000},
    {"CLONE_THREAD", CLONE | NAMESPACES, 0x10000},
    {"CLONE_NEWNS", CLONE | NAMESPACES, 0x20000},
    {"CLONE_SYSVSEM", CLONE | NAMESPACES, 0x40000},
    {"CLONE_SETTLS", CLONE | NAMESPACES, 0x80000},
    {"CLONE_PARENT_SETTID", CLONE | NAMESPACES, 0x100000},
    {"CLONE_CHILD_CLEARTID", CLONE | NAMESPACES, 0x200000},
    {"CLONE_DETACHED", CLONE | NAMESPACES, 0x400000},
    {"CLONE_UNTRACED", CLONE | NAMESPACES, 0x800000},
    {"CLONE_CHILD_SETTID", CLONE | NAMESPACES, 0x1000000},
    {"CLONE_NEWCGROUP", CLONE | NAMESPACES, 0x2000000},
    {"CLONE_NEWUTS", CLONE | NAMESPACES, 0x4000000},
    {"CLONE_NEWIPC", CLONE | NAMESPACES, 0x8000000},
    {"CLONE_NEWUSER", CLONE | NAMESPACES, 0x10000000},
    {"CLONE_NEWPID", CLONE | NAMESPACES, 0x20000000},
    {"CLONE_NEWNET", CLONE | NAMESPACES, 0x40000000},
    {"CLONE_IO", CLONE | NAMESPACES, 0x80000000},
    {"AT_FDCWD", DIRECTORY, -100},
    {"PROT_NONE", PROTECTION, 0},
    {"PROT_READ", PROTECTION, 1},
    {"PROT_WRITE", PROTECTION, 2},
    {"PROT_EXEC", PROTECTION, 4},
    {"PROT_GROWSDOWN", PROTECTION, 0x1000000},
    {"PROT_GROWSUP", PROTECTION, 0x2000000},
    {"SOCK_RAW", SOCKET_TYPE, 3},
    {"SOCK_RDM", SOCKET_TYPE, 4},
    {"SOCK_SEQPACKET", SOCKET_TYPE, 5},
    {"SOCK_DCCP", SOCKET_TYPE, 6},
    {"SOCK_PACKET", SOCKET_TYPE, 10},
    {"SIOCGIFNAME", REQUEST, 0x8910},
    {"SIOCGIFCONF", REQUEST, 0x8912},
    {"SIOCGIFFLAGS", REQUEST, 0x8913},
    {"SIOCGIFINDEX", REQUEST, 0x8933},
};

enum numbering { GENERIC, MIPS, PPC, PARISC, SH, ARM64, NUMBERINGS };

/* These depend on the ABI; 0 is for one that lacks the name. arm64 adds to the generic ones. */
static const struct {
    char name[18];
    uint16_t kinds;
    uint32_t values[NUMBERINGS];
} varying[] = {
    /* strace writes it among the flags of every fork. */
    {"SIGCHLD", CLONE | INPUT_ONLY, {17, 18, 17, 18, 17}},
    {"SOCK_STREAM", SOCKET_TYPE, {1, 2, 1, 1, 1}},
    {"SOCK_DGRAM", SOCKET_TYPE, {2, 1, 2, 2, 2}},
    {"SOCK_CLOEXEC", SOCKET_TYPE, {0x80000, 0x80000, 0x80000, 0x200000, 0x80000}},
    {"SOCK_NONBLOCK", SOCKET_TYPE, {0x800, 0x80, 0x800, 0x40000000, 0x800}},
    {"PROT_SEM", PROTECTION, {8, 0x10, 8, 8, 8}},
    {"PROT_SAO", PROTECTION, {[PPC] = 0x10}},
    {"PROT_BTI", PROTECTION, {[ARM64] = 0x10}},
    {"PROT_MTE", PROTECTION, {[ARM64] = 0x20}},
    {"TCGETS", REQUEST, {0x5401, 0x540d, 0x402c7413, 0x40245410, 0x5401}},
    {"TCSETS", REQUEST, {0x5402, 0x540e, 0x802c7414, 0x80245411, 0x5402}},
    {"TCSETSW", REQUEST, {0x5403, 0x540f, 0x802c7415, 0x80245412, 0x5403}},
    {"TCSETSF", REQUEST, {0x5404, 0x5410, 0x802c7416, 0x80245413, 0x5404}},
    {"TCSETA", REQUEST, {0x5406, 0x5402, 0x80147418, 0x80125402, 0x40127418}},
    {"TCSETAW", REQUEST, {0x5407, 0x5403, 0x80147419, 0x80125403, 0x40127419}},
    {"TCSETAF", REQUEST, {0x5408, 0x5404, 0x8014741c, 0x80125404, 0x4012741c}},
    {"TCGETS2", REQUEST, {0x802c542a, 0x4030542a, 0, 0x402c542a, 0x802c542a}},
    {"TCSETS2", REQUEST, {0x402c542b, 0x8030542b, 0, 0x802c542b, 0x402c542b}},
    {"TCSETSW2", REQUEST, {0x402c542c, 0x8030542c, 0, 0x802c542c, 0x402c542c}},
    {"TCSETSF2", REQUEST, {0x402c542d, 0x8030542d, 0, 0x802c542d, 0x402c542d}},
    {"TCFLSH", REQUEST, {0x540b, 0x5407, 0x2000741f, 0x5407, 0x741f}},
    {"TIOCSCTTY", REQUEST, {0x540e, 0x5480, 0x540e, 0x540e, 0x540e}},
    {"TIOCNOTTY", REQUEST, {0x5422, 0x5471, 0x5422, 0x5422, 0x5422}},
    {"TIOCGPGRP", REQUEST, {0x540f, 0x40047477, 0x40047477, 0x4004541e, 0x80047477}},
    {"TIOCSPGRP", REQUEST, {0x5410, 0x80047476, 0x80047476, 0x8004541d, 0x40047476}},
    {"TIOCGWINSZ", REQUEST, {0x5413, 0x40087468, 0x40087468, 0x5413, 0x80087468}},
    {"TIOCSWINSZ", REQUEST, {0x5414, 0x80087467, 0x80087467, 0x5414, 0x40087467}},
    {"TIOCSTI", REQUEST, {0x5412, 0x5472, 0x5412, 0x5412, 0x40015412}},
    {"TIOCLINUX", REQUEST, {0x541c, 0x5483, 0x541c, 0x541c, 0x4001541c}},
    {"TIOCCONS", REQUEST, {0x541d, 0x80047478, 0x541d, 0x541d, 0x541d}},
    {"TIOCSETD", REQUEST, {0x5423, 0x7401, 0x5423, 0x5423, 0x40045423}},
    {"TIOCGPTN", REQUEST, {0x80045430, 0x40045430, 0x40045430, 0x40045430, 0x80045430}},
    {"TIOCSPTLCK", REQUEST, {0x40045431, 0x80045431, 0x80045431, 0x80045431, 0x40045431}},
    {"TIOCGPTPEER", REQUEST, {0x5441, 0x20005441, 0x20005441, 0x5441, 0x5441}},
    {"FIONREAD", REQUEST, {0x541b, 0x467f, 0x4004667f, 0x541b, 0x8004667f}},
    {"FIONBIO", REQUEST, {0x5421, 0x667e, 0x8004667e, 0x5421, 0x4004667e}},
    {"FIOASYNC", REQUEST, {0x5452, 0x667d, 0x8004667d, 0x5452, 0x4004667d}},
    {"FIOCLEX", REQUEST, {0x5451, 0x6601, 0x20006601, 0x5451, 0x6601}},
    {"FIONCLEX", REQUEST, {0x5450, 0x6602, 0x20006602, 0x5450, 0x6602}},
    {"FICLONE", REQUEST, {0x40049409, 0x80049409, 0x80049409, 0x80049409, 0x40049409}},
    {"FICLONERANGE", REQUEST, {0x4020940d, 0x8020940d, 0x8020940d, 0x8020940d, 0x4020940d}},
    {"FS_IOC_GETFLAGS",
     REQUEST | LONG_SIZED,
     {0x80086601, 0x40086601, 0x40086601, 0x40086601, 0x80086601}},
    {"FS_IOC_SETFLAGS",
     REQUEST | LONG_SIZED,
     {0x40086602, 0x80086602, 0x80086602, 0x80086602, 0x40086602}},
    {"FS_IOC_FSGETXATTR", REQUEST, {0x801c581f, 0x401c581f, 0x401c581f, 0x401c581f, 0x801c581f}},
    {"FS_IOC_FSSETXATTR", REQUEST, {0x401c5820, 0x801c5820, 0x801c5820, 0x801c5820, 0x401c5820}},
};

enum { CONSTANT_COUNT = COUNT_OF(constants) + COUNT_OF(varying) };

static const struct {
    char syscall[18];
    uint8_t index, kind;
} uses[] = {
    {"socket", 0, FAMILY},
    {"socketpair", 0, FAMILY},
    {"socket", 1, SOCKET_TYPE},
    {"socketpair", 1, SOCKET_TYPE},
    {"mmap", 2, PROTECTION},
    {"mmap2", 2, PROTECTION},
    {"mprotect", 2, PROTECTION},
    {"pkey_mprotect", 2, PROTECTION},
    {"ioctl", 1, REQUEST},
    {"unshare", 0, NAMESPACES},
    {"setns", 1, NAMESPACES},
    {"execveat", 0, DIRECTORY},
    {"faccessat", 0, DIRECTORY},
    {"faccessat2", 0, DIRECTORY},
    {"fchmodat", 0, DIRECTORY},
    {"fchmodat2", 0, DIRECTORY},
    {"fchownat", 0, DIRECTORY},
    {"file_getattr", 0, DIRECTORY},
    {"file_setattr", 0, DIRECTORY},
    {"fspick", 0, DIRECTORY},
    {"fstatat64", 0, DIRECTORY},
    {"futimesat", 0, DIRECTORY},
    {"getxattrat", 0, DIRECTORY},
    {"linkat", 0, DIRECTORY},
    {"listxattrat", 0, DIRECTORY},
    {"mkdirat", 0, DIRECTORY},
    {"mknodat", 0, DIRECTORY},
    {"mount_setattr", 0, DIRECTORY},
    {"move_mount", 0, DIRECTORY},
    {"name_to_handle_at", 0, DIRECTORY},
    {"newfstatat", 0, DIRECTORY},
    {"open_by_handle_at", 0, DIRECTORY},
    {"open_tree", 0, DIRECTORY},
    {"open_tree_attr", 0, DIRECTORY},
    {"openat", 0, DIRECTORY},
    {"openat2", 0, DIRECTORY},
    {"readlinkat", 0, DIRECTORY},
    {"removexattrat", 0, DIRECTORY},
    {"renameat", 0, DIRECTORY},
    {"renameat2", 0, DIRECTORY},
    {"setxattrat", 0, DIRECTORY},
    {"statx", 0, DIRECTORY},
    {"unlinkat", 0, DIRECTORY},
    {"utimensat", 0, DIRECTORY},
    {"utimensat_time64", 0, DIRECTORY},
    {"symlinkat", 1, DIRECTORY},
    {"linkat", 2, DIRECTORY},
    {"move_mount", 2, DIRECTORY},
    {"renameat", 2, DIRECTORY},
    {"renameat2", 2, DIRECTORY},
};

static unsigned kind_of(struct argument argument)
{
    if (!argument.syscall)
        return 0;
    /* On x86 and s390x, mmap takes its arguments in memory. */
    if (scb_argument_count(argument.abi, scb_name_find(argument.syscall)) <= argument.index)
        return 0;
    if (strcmp(argument.syscall, "clone") == 0) {
        const unsigned flags_index = argument.abi->family == ABI_S390;
        return argument.index == flags_index ? CLONE : 0;
    }
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (uses[i].index == argument.index && strcmp(uses[i].syscall, argument.syscall) == 0)
            return uses[i].kind;
    return 0;
}

static enum numbering numbering_of(const struct abi *abi)
{
    if (abi->id == ABI_AARCH64)
        return ARM64;
    switch (abi->family) {
    case ABI_MIPS:
    case ABI_MIPSEL:
        return MIPS;
    case ABI_PPC:
    case ABI_PPC64LE:
        return PPC;
    case ABI_PARISC:
        return PARISC;
    case ABI_SH:
    case ABI_SHEB:
        return SH;
    default:
        return GENERIC;
    }
}

/* A row of either table, for one ABI. It is of no kind if the ABI lacks it. */
static struct constant constant_at(const struct abi *abi, size_t index)
{
    if (index < COUNT_OF(constants))
        return constants[index];
    index -= COUNT_OF(constants);
    const enum numbering numbering = numbering_of(abi);
    uint32_t value = varying[index].values[numbering];
    if (!value && numbering == ARM64)
        value = varying[index].values[GENERIC];
    if (varying[index].kinds & LONG_SIZED && abi->public.bits == 32)
        value -= 4 << 16;
    struct constant constant = {.kinds = value ? varying[index].kinds : 0, .value = value};
    memcpy(constant.name, varying[index].name, sizeof varying[index].name);
    return constant;
}

static struct text value_text(const struct abi *abi, unsigned kind, uint64_t value)
{
    struct text text = {0};
    for (size_t i = 0; kind && i < CONSTANT_COUNT && !*text.chars; i++) {
        const struct constant each = constant_at(abi, i);
        /* A negative int comes extended either way. */
        if (each.kinds & kind && (value == (uint64_t)each.value || value == (uint32_t)each.value))
            scb_append(&text, "%s", each.name);
    }
    return text;
}

static struct text flags_text(const struct abi *abi, unsigned kind, uint64_t value)
{
    /* A socket's type is a number, with flags above it. */
    const uint64_t number_bits = kind == SOCKET_TYPE ? SOCKET_TYPE_BITS : 0;
    struct text text = value_text(abi, number_bits ? kind : 0, value & number_bits);
    if (*text.chars)
        value &= ~number_bits;
    for (size_t i = 0; i < CONSTANT_COUNT; i++) {
        const struct constant flag = constant_at(abi, i);
        const uint64_t bit = (uint64_t)flag.value & ~number_bits;
        if (flag.kinds & kind && !(flag.kinds & INPUT_ONLY) && value & bit) {
            scb_append(&text, "%s%s", *text.chars ? "|" : "", flag.name);
            value &= ~bit;
        }
    }
    if (*text.chars && value)
        scb_append(&text, "|0x%" PRIx64, value);
    return text;
}

struct text scb_constant_text(struct argument argument, uint64_t value)
{
    const unsigned kind = kind_of(argument);
    if (kind & (CLONE | NAMESPACES | SOCKET_TYPE | PROTECTION))
        return flags_text(argument.abi, kind, value);
    return value_text(argument.abi, kind, value);
}

int scb_constant_find(struct argument argument, const char *name, uint64_t *value)
{
    for (size_t i = 0; i < CONSTANT_COUNT; i++) {
        const struct constant each = constant_at(argument.abi, i);
        if (scb_compare_nocase(each.name, name) != 0)
            continue;
        if (!(each.kinds & kind_of(argument)))
            return -EDOM;
        *value = (uint64_t)each.value & abi_width(argument.abi);
        return 0;
    }
    return -ENOENT;
}
