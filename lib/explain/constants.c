#include "explain/constants.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Bits. clone keeps a signal where unshare and setns have CLONE_NEWTIME. */
enum kind { FAMILY = 1, CLONE = 2, NAMESPACES = 4, DIRECTORY = 8 };

/* These are the same on every ABI. The first name of a value is the one that is shown. */
static const struct constant {
    char name[23];
    uint8_t kinds;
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
};

static const struct {
    char syscall[18];
    uint8_t index, kind;
} uses[] = {
    {"socket", 0, FAMILY},
    {"socketpair", 0, FAMILY},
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
    if (strcmp(argument.syscall, "clone") == 0) {
        const unsigned flags_index = argument.abi->family == ABI_S390;
        return argument.index == flags_index ? CLONE : 0;
    }
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (uses[i].index == argument.index && strcmp(uses[i].syscall, argument.syscall) == 0)
            return uses[i].kind;
    return 0;
}

static struct text flags_text(unsigned kind, uint64_t value)
{
    struct text text = {0};
    for (const struct constant *flag = constants; flag < constants + COUNT_OF(constants); flag++) {
        if (flag->kinds & kind && value & (uint64_t)flag->value) {
            scb_append(&text, "%s%s", *text.chars ? "|" : "", flag->name);
            value &= ~(uint64_t)flag->value;
        }
    }
    if (*text.chars && value)
        scb_append(&text, "|0x%" PRIx64, value);
    return text;
}

struct text scb_constant_text(struct argument argument, uint64_t value)
{
    const unsigned kind = kind_of(argument);
    if (kind & (CLONE | NAMESPACES))
        return flags_text(kind, value);
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(constants) && !*text.chars; i++) {
        /* A negative int comes extended either way. */
        const int64_t known = constants[i].value;
        if (constants[i].kinds & kind && (value == (uint64_t)known || value == (uint32_t)known))
            scb_append(&text, "%s", constants[i].name);
    }
    return text;
}

/* strace writes it among the flags of every fork. Its number depends on the ABI. */
static int find_child_signal(struct argument argument, uint64_t *value)
{
    if (kind_of(argument) != CLONE)
        return -EDOM;
    const unsigned family = argument.abi->family;
    *value = family == ABI_MIPS || family == ABI_MIPSEL || family == ABI_PARISC ? 18 : 17;
    return 0;
}

int scb_constant_find(struct argument argument, const char *name, uint64_t *value)
{
    if (scb_compare_nocase(name, "SIGCHLD") == 0)
        return find_child_signal(argument, value);
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (scb_compare_nocase(constants[i].name, name) != 0)
            continue;
        if (!(constants[i].kinds & kind_of(argument)))
            return -EDOM;
        *value = (uint64_t)constants[i].value & abi_width(argument.abi);
        return 0;
    }
    return -ENOENT;
}
