#include "audit/value_table.h"

#include <stdlib.h>

#include "audit/sibling_table.h"
#include "explain/constants.h"
#include "names/arguments.h"

/* clang-format off */
#define TYPE(name) {NAME_##name, 1, 0xf, 0, {"SOCK_CLOEXEC", "SOCK_NONBLOCK"}, 0x80000010, \
                    "flags ride on the type"}
#define PROTECTION(name) {NAME_##name, 2, 7, 0, {"PROT_SEM"}, 0x80000008, \
                          "the kernel ignores some bits of the protection"}
#define MODE(name, index) {NAME_##name, index, 07777, 0, {"010000"}, 0110000, \
                           "the kernel ignores the file type in the mode"}
#define DIRECTORY_MODE(name, index) {NAME_##name, index, 01777, 0, {"02000"}, 0102000, \
                                     "the kernel ignores the bits above 01777 in the mode"}
#define OPEN_FLAGS(name, index) {NAME_##name, index, 3, UINT32_MAX, {"4"}, 0x80000004, \
                                 "the kernel ignores unknown bits in the flags"}
#define OPERATION(name) {NAME_##name, 1, 0x7f, 0, {"128"}, 0x80000080, \
                         "flags ride on the operation"}

/* Each has the function of Linux that shows it. */
static const struct masked_argument masked_arguments[] = {
    /* __sys_socket_create(), __sys_socketpair() */
    TYPE(socket), TYPE(socketpair),
    /* calc_vm_prot_bits(). mmap takes any other bit too, and mprotect only a few. */
    PROTECTION(mmap), PROTECTION(mmap2), PROTECTION(mprotect), PROTECTION(pkey_mprotect),
    /* do_mmap(): the top bit is part of a page size, which only MAP_HUGETLB reads. */
    {NAME_mmap, 3, 3, UINT32_MAX, {"0x80000000"}, 0x80000000, "the kernel ignores unknown bits in the flags"},
    {NAME_mmap2, 3, 3, UINT32_MAX, {"0x80000000"}, 0x80000000, "the kernel ignores unknown bits in the flags"},
    /* chmod_common(), build_open_how(), vfs_mkdir(), sys_umask() */
    MODE(chmod, 1), MODE(fchmod, 1), MODE(fchmodat, 2), MODE(fchmodat2, 2),
    MODE(creat, 1), MODE(open, 2), MODE(openat, 3),
    DIRECTORY_MODE(mkdir, 1), DIRECTORY_MODE(mkdirat, 2),
    {NAME_umask, 0, 0777, 0, {"01000"}, 0x80000200, "the kernel ignores the bits above 0777 in the mask"},
    OPEN_FLAGS(open, 1), OPEN_FLAGS(openat, 2),
    /* do_futex(): 128 is FUTEX_PRIVATE_FLAG. */
    OPERATION(futex), OPERATION(futex_time64),
    /* copy_process(), ksys_unshare(). The low byte of clone's flags is a signal. */
    {NAME_clone, 0, NEW_THREAD, 0xffffff00, {"CLONE_DETACHED"}, 0x400000,
     "the kernel ignores CLONE_DETACHED in the flags"},
    {NAME_unshare, 0, 0, UINT32_MAX, {"CLONE_FS"}, 0x80000200, "a harmless flag can be added to the flags"},
};

const struct int_argument scb_int_arguments[] = {
    /* do_fcntl(). The commands whose numbers depend on the ABI are left out. */
    {NAME_fcntl, 2, 1, "0", "0"},       /* F_DUPFD */
    {NAME_fcntl, 2, 1, "2", "2"},       /* F_SETFD */
    {NAME_fcntl, 2, 1, "4", "4"},       /* F_SETFL */
    {NAME_fcntl, 2, 1, "1024", "1024"}, /* F_SETLEASE */
    {NAME_fcntl, 2, 1, "1026", "1027"}, /* F_NOTIFY, F_DUPFD_QUERY */
    {NAME_fcntl, 2, 1, "1030", "1031"}, /* F_DUPFD_CLOEXEC, F_SETPIPE_SZ */
    {NAME_fcntl, 2, 1, "1033", "1033"}, /* F_ADD_SEALS */
    /* sys_keyctl(): a key's serial number, or another int. */
    {NAME_keyctl, 1, 0, "0", "0"},   /* KEYCTL_GET_KEYRING_ID */
    {NAME_keyctl, 1, 0, "2", "17"},  /* KEYCTL_UPDATE to KEYCTL_GET_SECURITY */
    {NAME_keyctl, 1, 0, "19", "22"}, /* KEYCTL_REJECT to KEYCTL_GET_PERSISTENT */
    /* tiocsctty(): 1 takes the terminal from another session. */
    {NAME_ioctl, 2, 1, "TIOCSCTTY", "TIOCSCTTY"},
};

/* The kernel gives these names only to pointers. */
static const char pointer_names[] =
    " filename pathname path oldname newname from_pathname to_pathname dev_name dir_name new_root"
    " put_old special specialfile name name_user uname u_name _fs_name _type _description _payload"
    " argv envp buf buff buffer ubuf vec lvec rvec value list statbuf dirent handle umod uargs"
    " uattr attr_uptr uservaddr umyaddr upeer_sockaddr usockaddr msg mmsg optval rlim param"
    " grouplist uaddr event events ufds tp tv rqtp ";

/* Those with an ambiguous name, and those for which NULL has a meaning. */
static const struct {
    uint16_t name;
    uint8_t index, kind;
} pointers[] = {
    {NAME_mount, 2, POINTER},                 /* the type of file system */
    {NAME_mount, 4, OPTIONAL_POINTER},        /* no options */
    {NAME_openat2, 2, POINTER},               /* the flags and the mode */
    {NAME_capset, 1, POINTER},                /* the capabilities */
    {NAME_sendto, 4, OPTIONAL_POINTER},       /* to the connected peer */
    {NAME_recvfrom, 4, OPTIONAL_POINTER},     /* without the sender's address */
    {NAME_prlimit64, 2, OPTIONAL_POINTER},    /* only read the limit */
    {NAME_rt_sigaction, 1, OPTIONAL_POINTER}, /* only read the action */
    {NAME_utimensat, 1, OPTIONAL_POINTER},    /* the descriptor's own file */
};
/* clang-format on */

const size_t scb_int_argument_count = COUNT_OF(scb_int_arguments);

bool scb_spelled_value(const struct abi *abi, uint32_t name, unsigned index, const char *spelling,
                       uint64_t *value)
{
    if (*spelling < '0' || *spelling > '9')
        return scb_constant_find((struct argument){abi, scb_table_name(name), index}, spelling,
                                 value) == 0;
    *value = strtoull(spelling, NULL, 0);
    return true;
}

const struct masked_argument *scb_masked_argument(const struct abi *abi, uint32_t name,
                                                  unsigned index)
{
    for (const struct masked_argument *row = masked_arguments;
         row < masked_arguments + COUNT_OF(masked_arguments); row++)
        if (row->name == name && scb_argument_position(abi, (int)name, row->index) == index &&
            index < scb_argument_count(abi, (int)name))
            return row;
    return NULL;
}

enum pointer scb_pointer_at(const struct abi *abi, uint32_t name, unsigned index)
{
    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        if (pointers[i].name == name && pointers[i].index == index)
            return pointers[i].kind;
    const char *declared = scb_declared_argument(abi, (int)name, index).name;
    if (!declared)
        return NO_KNOWN_POINTER;
    struct text word = {0};
    scb_append(&word, " %s ", declared);
    return strstr(pointer_names, word.chars) ? POINTER : NO_KNOWN_POINTER;
}
