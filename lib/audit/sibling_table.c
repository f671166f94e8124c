#include "audit/sibling_table.h"

/* clang-format off */
#define CALL(name) {NAME_##name, 0, NO_VALUE, true, 0}
#define ARG(name, index) {NAME_##name, 0, index, true, 0}
#define ALWAYS(name, value) {NAME_##name, value, FIXED, true, 0}
#define HIDDEN(name) {NAME_##name, 0, IN_MEMORY, true, 0}
#define ALSO(name) {NAME_##name, 0, ONE_WAY, true, 0}
#define GROUP(what, ...) {.effect = what, .members = {__VA_ARGS__}}

/* The most dangerous come first, as their findings do. */
const struct sibling_group scb_sibling_groups[] = {
    GROUP("load a kernel module", CALL(init_module), CALL(finit_module)),
    GROUP("load another kernel", CALL(kexec_load), CALL(kexec_file_load)),
    GROUP("open I/O ports", CALL(iopl), CALL(ioperm)),
    GROUP("mount a file system", CALL(mount), ALSO(fsmount), ALSO(move_mount)),
    GROUP("unmount a file system", ALWAYS(umount, 0), ARG(umount2, 1)),
    {"make a namespace", {ARG(unshare, 0), ARG(clone, 0), HIDDEN(clone3)}, true, NEW_NAMESPACES},
    GROUP("reach into another process", CALL(ptrace), ALSO(process_vm_readv),
         ALSO(process_vm_writev), ALSO(pidfd_getfd)),
    GROUP("run a program", CALL(execve), ALSO(execveat)),
    {"start a process",
     {ALWAYS(fork, FORK_FLAGS), ALWAYS(vfork, FORK_FLAGS), ARG(clone, 0), HIDDEN(clone3)},
     false, NEW_THREAD | NEW_NAMESPACES},
    GROUP("change the user", CALL(setuid), CALL(setreuid), CALL(setresuid), CALL(setuid32),
         CALL(setreuid32), CALL(setresuid32)),
    GROUP("change the group", CALL(setgid), CALL(setregid), CALL(setresgid), CALL(setgid32),
         CALL(setregid32), CALL(setresgid32)),
    GROUP("set the other groups", CALL(setgroups), CALL(setgroups32)),
    GROUP("change the user for file access", ARG(setfsuid, 0), ARG(setfsuid32, 0)),
    GROUP("change the group for file access", ARG(setfsgid, 0), ARG(setfsgid32, 0)),
    /* The older calls are for clock 0, CLOCK_REALTIME. */
    GROUP("set the clock", ALWAYS(settimeofday, 0), ALWAYS(stime, 0), ARG(clock_settime, 0),
         ARG(clock_settime64, 0)),
    GROUP("tune the clock", ALWAYS(adjtimex, 0), ARG(clock_adjtime, 0), ARG(clock_adjtime64, 0)),
    GROUP("manage disk quotas", CALL(quotactl), CALL(quotactl_fd)),
    GROUP("send a signal", ARG(kill, 1), ARG(tkill, 1), ARG(tgkill, 2), ARG(rt_sigqueueinfo, 1),
         ARG(rt_tgsigqueueinfo, 2), ARG(pidfd_send_signal, 1)),
    GROUP("set a resource limit", CALL(setrlimit), ALSO(prlimit64)),
    GROUP("set the scheduling policy", CALL(sched_setscheduler), ALSO(sched_setattr)),
    GROUP("map memory", ARG(mmap, 2), ARG(mmap2, 2)),
    GROUP("change the protection of memory", ARG(mprotect, 2), ARG(pkey_mprotect, 2)),
    GROUP("lock memory", CALL(mlock), CALL(mlock2), ALSO(mlockall)),

    GROUP("change a file's mode", ARG(chmod, 1), ARG(fchmod, 1), ARG(fchmodat, 2),
         ARG(fchmodat2, 2)),
    GROUP("change a file's owner", CALL(chown), CALL(fchown), CALL(lchown), CALL(fchownat),
         CALL(chown32), CALL(fchown32), CALL(lchown32)),
    GROUP("make a device node", ARG(mknod, 1), ARG(mknodat, 2)),
    GROUP("set an extended attribute", CALL(setxattr), CALL(lsetxattr), CALL(fsetxattr),
         CALL(setxattrat)),
    GROUP("remove an extended attribute", CALL(removexattr), CALL(lremovexattr), CALL(fremovexattr),
         CALL(removexattrat)),
    GROUP("open a file", ARG(open, 1), ARG(openat, 2), ALWAYS(creat, CREAT_FLAGS), HIDDEN(openat2)),
    GROUP("make a directory", ARG(mkdir, 1), ARG(mkdirat, 2)),
    GROUP("remove a file or a directory", ALWAYS(unlink, 0), ALWAYS(rmdir, REMOVE_DIRECTORY),
         ARG(unlinkat, 2)),
    GROUP("rename a file", ALWAYS(rename, 0), ALWAYS(renameat, 0), ARG(renameat2, 4)),
    GROUP("make a hard link", ALWAYS(link, 0), ARG(linkat, 4)),
    GROUP("make a symbolic link", CALL(symlink), CALL(symlinkat)),
    GROUP("truncate a file", CALL(truncate), CALL(ftruncate), CALL(truncate64), CALL(ftruncate64)),
    GROUP("set a file's times", CALL(utime), CALL(utimes), CALL(futimesat), CALL(utimensat),
         CALL(utimensat_time64)),
    GROUP("write to a descriptor", ARG(write, 0), ARG(writev, 0), ARG(pwrite64, 0), ARG(pwritev, 0),
         ARG(pwritev2, 0)),
    GROUP("read from a descriptor", ARG(read, 0), ARG(readv, 0), ARG(pread64, 0), ARG(preadv, 0),
         ARG(preadv2, 0)),
    GROUP("control a descriptor", ARG(fcntl, 1), ARG(fcntl64, 1)),

    GROUP("accept a connection", ALWAYS(accept, 0), ARG(accept4, 3)),
    GROUP("send on a socket", {NAME_sendto, 0, 0, true, 4}, ARG(sendmsg, 0), ARG(sendmmsg, 0)),
    GROUP("receive from a socket", ARG(recvfrom, 0), ARG(recvmsg, 0), ARG(recvmmsg, 0),
         ARG(recvmmsg_time64, 0)),

    /* The newer ABIs have only the later of these. */
    GROUP("read a file's status", CALL(stat), CALL(lstat), CALL(newfstatat), CALL(stat64),
         CALL(lstat64), CALL(fstatat64), ALSO(statx)),
    GROUP("test access to a file", CALL(access), CALL(faccessat), ALSO(faccessat2)),
    GROUP("read a symbolic link", CALL(readlink), CALL(readlinkat)),
    GROUP("list a directory", CALL(getdents), CALL(getdents64)),
    GROUP("change the working directory", CALL(chdir), CALL(fchdir)),
    GROUP("make a pipe", ALWAYS(pipe, 0), ARG(pipe2, 1)),
    GROUP("replace a descriptor", ALWAYS(dup2, 0), ARG(dup3, 2)),
    GROUP("watch files", ALWAYS(inotify_init, 0), ARG(inotify_init1, 0)),
};

#define IS(index, value) {index, false, UINT32_MAX, value}
#define TYPE_IS(type) {1, false, 0xf, type}
#define IS_NOT(index, mask, value) {index, true, mask, value}
#define PATTERN(role, label, name, ...) {label, NAME_##name, role, {__VA_ARGS__}}
#define REQUEST(request) PATTERN(BOTH_WAYS, #request, ioctl, IS(1, #request))
#define INET(role, label, protocol, family, type) \
    PATTERN(role, label, socket, IS(2, protocol), IS(0, family), TYPE_IS(type))
#define ANY(role, name) {#name, NAME_##name, role, {{0}}}

const struct value_group scb_value_groups[] = {
    /* TIOCLINUX pastes the selection of a virtual console; since Linux 6.7, with CAP_SYS_ADMIN. */
    {"put input into a terminal", {REQUEST(TIOCSTI), REQUEST(TIOCLINUX)}},
    /* Type 0 takes whichever namespace the descriptor is of. */
    {"join a namespace of any type",
     {PATTERN(AS_DENIED, "", setns, IS_NOT(1, NEW_NAMESPACES | NEW_TIME_NAMESPACE, "0")),
      PATTERN(AS_ALLOWED, "type 0", setns, IS(1, "0"))}},
    /* A datagram needs no connection, and MSG_FASTOPEN makes one for TCP. */
    {"send to any address",
     {ANY(AS_DENIED, connect), PATTERN(AS_ALLOWED, "sendto", sendto, IS_NOT(4, UINT64_MAX, "0")),
      ANY(AS_ALLOWED, sendmsg), ANY(AS_ALLOWED, sendmmsg)}},
    /* __sock_create() turns this obsolete pair into AF_PACKET. */
    {"make a packet socket",
     {PATTERN(AS_DENIED, "", socket, IS(0, "AF_PACKET")),
      PATTERN(AS_ALLOWED, "SOCK_PACKET", socket, IS(0, "AF_INET"), TYPE_IS("SOCK_PACKET"))}},
    /* For inet_create(), protocol 0 is the usual one of the type. MPTCP speaks TCP too. */
    {"make a TCP socket",
     {INET(BOTH_WAYS, "AF_INET", "6", "AF_INET", "SOCK_STREAM"),
      INET(BOTH_WAYS, "AF_INET6", "6", "AF_INET6", "SOCK_STREAM"),
      INET(AS_ALLOWED, "protocol 0", "0", "AF_INET", "SOCK_STREAM"),
      INET(AS_ALLOWED, "IPv6's protocol 0", "0", "AF_INET6", "SOCK_STREAM"),
      PATTERN(AS_ALLOWED, "IPPROTO_MPTCP", socket, IS(2, "262"))}},
    {"make a UDP socket",
     {INET(BOTH_WAYS, "AF_INET", "17", "AF_INET", "SOCK_DGRAM"),
      INET(BOTH_WAYS, "AF_INET6", "17", "AF_INET6", "SOCK_DGRAM"),
      INET(AS_ALLOWED, "protocol 0", "0", "AF_INET", "SOCK_DGRAM"),
      INET(AS_ALLOWED, "IPv6's protocol 0", "0", "AF_INET6", "SOCK_DGRAM")}},
    /* Linux 6.11 added the protocol. */
    {"make an SMC socket",
     {PATTERN(AS_DENIED, "", socket, IS(0, "AF_SMC"), TYPE_IS("SOCK_STREAM")),
      INET(AS_ALLOWED, "IPPROTO_SMC", "256", "AF_INET", "SOCK_STREAM"),
      INET(AS_ALLOWED, "IPv6's IPPROTO_SMC", "256", "AF_INET6", "SOCK_STREAM")}},
    /* All end in set_termios(). They differ in what they wait for, and in the structure. */
    {"set a terminal's modes",
     {REQUEST(TCSETS), REQUEST(TCSETSW), REQUEST(TCSETSF), REQUEST(TCSETS2), REQUEST(TCSETSW2),
      REQUEST(TCSETSF2), REQUEST(TCSETA), REQUEST(TCSETAW), REQUEST(TCSETAF)}},
    /* Both end in vfs_fileattr_set(), which can make a file immutable. */
    {"set a file's attributes", {REQUEST(FS_IOC_SETFLAGS), REQUEST(FS_IOC_FSSETXATTR)}},
    /* Both end in ioctl_file_clone(). */
    {"share a file's blocks", {REQUEST(FICLONE), REQUEST(FICLONERANGE)}},
    /* Both end in f_dupfd(). */
    {"copy a descriptor",
     {PATTERN(BOTH_WAYS, "F_DUPFD", fcntl, IS(1, "0")),
      PATTERN(BOTH_WAYS, "F_DUPFD_CLOEXEC", fcntl, IS(1, "1030"))}},
};
/* clang-format on */

const size_t scb_sibling_group_count = COUNT_OF(scb_sibling_groups);
const size_t scb_value_group_count = COUNT_OF(scb_value_groups);
