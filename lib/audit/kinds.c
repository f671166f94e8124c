#include "audit/kinds.h"

/* The kernel's values, which are the same on every ABI unless noted. */
enum {
    NEW_NAMESPACES = 0x7e020000,
    NEW_THREAD = 0x10000,
    FORK_FLAGS = 17, /* SIGCHLD; neither its number nor vfork's other flags matter here */
    REMOVE_DIRECTORY = 0x200,
    CREAT_FLAGS = 01101, /* as on x86_64 */
};

/* clang-format off */
#define CALL(name) {NAME_##name, 0, NO_VALUE, true}
#define ARG(name, index) {NAME_##name, 0, index, true}
#define ALWAYS(name, value) {NAME_##name, value, FIXED, true}
#define HIDDEN(name) {NAME_##name, 0, IN_MEMORY, true}
#define MEANS(name) {NAME_##name, 0, ONLY_A_MEANS, true}
#define KIND(what, ...) {.deed = what, .members = {__VA_ARGS__}}

/* The most dangerous come first, as their findings do. */
const struct kind_of_call scb_kinds[] = {
    KIND("load a kernel module", CALL(init_module), CALL(finit_module)),
    KIND("load another kernel", CALL(kexec_load), CALL(kexec_file_load)),
    KIND("open I/O ports", CALL(iopl), CALL(ioperm)),
    KIND("mount a file system", CALL(mount), MEANS(fsmount), MEANS(move_mount)),
    KIND("unmount a file system", ALWAYS(umount, 0), ARG(umount2, 1)),
    {"make a namespace", {ARG(unshare, 0), ARG(clone, 0), HIDDEN(clone3)}, true, NEW_NAMESPACES},
    KIND("reach into another process", CALL(ptrace), MEANS(process_vm_readv),
         MEANS(process_vm_writev), MEANS(pidfd_getfd)),
    KIND("run a program", CALL(execve), MEANS(execveat)),
    {"start a process",
     {ALWAYS(fork, FORK_FLAGS), ALWAYS(vfork, FORK_FLAGS), ARG(clone, 0), HIDDEN(clone3)},
     false, NEW_THREAD | NEW_NAMESPACES},
    KIND("change the user", CALL(setuid), CALL(setreuid), CALL(setresuid), CALL(setuid32),
         CALL(setreuid32), CALL(setresuid32)),
    KIND("change the group", CALL(setgid), CALL(setregid), CALL(setresgid), CALL(setgid32),
         CALL(setregid32), CALL(setresgid32)),
    KIND("set the other groups", CALL(setgroups), CALL(setgroups32)),
    KIND("change the user for file access", ARG(setfsuid, 0), ARG(setfsuid32, 0)),
    KIND("change the group for file access", ARG(setfsgid, 0), ARG(setfsgid32, 0)),
    KIND("set the clock", CALL(settimeofday), CALL(stime), CALL(clock_settime),
         CALL(clock_settime64)),
    KIND("tune the clock", CALL(adjtimex), CALL(clock_adjtime), CALL(clock_adjtime64)),
    KIND("manage disk quotas", CALL(quotactl), CALL(quotactl_fd)),
    KIND("send a signal", ARG(kill, 1), ARG(tkill, 1), ARG(tgkill, 2), ARG(rt_sigqueueinfo, 1),
         ARG(rt_tgsigqueueinfo, 2), ARG(pidfd_send_signal, 1)),
    KIND("set a resource limit", CALL(setrlimit), MEANS(prlimit64)),
    KIND("set the scheduling policy", CALL(sched_setscheduler), MEANS(sched_setattr)),
    KIND("map memory", ARG(mmap, 2), ARG(mmap2, 2)),
    KIND("change the protection of memory", ARG(mprotect, 2), ARG(pkey_mprotect, 2)),
    KIND("lock memory", CALL(mlock), CALL(mlock2), MEANS(mlockall)),

    KIND("change a file's mode", ARG(chmod, 1), ARG(fchmod, 1), ARG(fchmodat, 2),
         ARG(fchmodat2, 2)),
    KIND("change a file's owner", CALL(chown), CALL(fchown), CALL(lchown), CALL(fchownat),
         CALL(chown32), CALL(fchown32), CALL(lchown32)),
    KIND("make a device node", ARG(mknod, 1), ARG(mknodat, 2)),
    KIND("set an extended attribute", CALL(setxattr), CALL(lsetxattr), CALL(fsetxattr),
         CALL(setxattrat)),
    KIND("remove an extended attribute", CALL(removexattr), CALL(lremovexattr), CALL(fremovexattr),
         CALL(removexattrat)),
    KIND("open a file", ARG(open, 1), ARG(openat, 2), ALWAYS(creat, CREAT_FLAGS), HIDDEN(openat2)),
    KIND("make a directory", ARG(mkdir, 1), ARG(mkdirat, 2)),
    KIND("remove a file or a directory", ALWAYS(unlink, 0), ALWAYS(rmdir, REMOVE_DIRECTORY),
         ARG(unlinkat, 2)),
    KIND("rename a file", ALWAYS(rename, 0), ALWAYS(renameat, 0), ARG(renameat2, 4)),
    KIND("make a hard link", ALWAYS(link, 0), ARG(linkat, 4)),
    KIND("make a symbolic link", CALL(symlink), CALL(symlinkat)),
    KIND("truncate a file", CALL(truncate), CALL(ftruncate), CALL(truncate64), CALL(ftruncate64)),
    KIND("set a file's times", CALL(utime), CALL(utimes), CALL(futimesat), CALL(utimensat),
         CALL(utimensat_time64)),
    KIND("write to a descriptor", ARG(write, 0), ARG(writev, 0), ARG(pwrite64, 0), ARG(pwritev, 0),
         ARG(pwritev2, 0)),
    KIND("read from a descriptor", ARG(read, 0), ARG(readv, 0), ARG(pread64, 0), ARG(preadv, 0),
         ARG(preadv2, 0)),
    KIND("control a descriptor", ARG(fcntl, 1), ARG(fcntl64, 1)),

    KIND("accept a connection", ALWAYS(accept, 0), ARG(accept4, 3)),
    KIND("send on a socket", ARG(sendto, 0), ARG(sendmsg, 0), ARG(sendmmsg, 0)),
    KIND("receive from a socket", ARG(recvfrom, 0), ARG(recvmsg, 0), ARG(recvmmsg, 0),
         ARG(recvmmsg_time64, 0)),

    /* The newer ABIs have only the later of these. */
    KIND("read a file's status", CALL(stat), CALL(lstat), CALL(newfstatat), CALL(stat64),
         CALL(lstat64), CALL(fstatat64), MEANS(statx)),
    KIND("test access to a file", CALL(access), CALL(faccessat), MEANS(faccessat2)),
    KIND("read a symbolic link", CALL(readlink), CALL(readlinkat)),
    KIND("list a directory", CALL(getdents), CALL(getdents64)),
    KIND("change the working directory", CALL(chdir), CALL(fchdir)),
    KIND("make a pipe", ALWAYS(pipe, 0), ARG(pipe2, 1)),
    KIND("replace a descriptor", ALWAYS(dup2, 0), ARG(dup3, 2)),
    KIND("watch files", ALWAYS(inotify_init, 0), ARG(inotify_init1, 0)),
};
/* clang-format on */

const size_t scb_kind_count = COUNT_OF(scb_kinds);
