#include "audit/libc_table.h"

#include "audit/sibling_table.h"

#define ON(abi) (UINT32_C(1) << ABI_##abi)
#define EVERY_ABI UINT32_MAX
#define WITH_MMAP2                                                                                 \
    (ON(X86) | ON(ARM) | ON(MIPS) | ON(MIPSEL) | ON(PPC) | ON(S390) | ON(PARISC) | ON(M68K) |      \
     ON(SH) | ON(SHEB))
/* Their struct stat has times of 32 bits, or they began without one. */
#define WITH_STATX                                                                                 \
    (WITH_MMAP2 | ON(MIPS64) | ON(MIPSEL64) | ON(MIPS64N32) | ON(MIPSEL64N32) | ON(LOONGARCH64))
#define WITHOUT_RENAMEAT (ON(RISCV64) | ON(LOONGARCH64))
#define WITHOUT_ACCESS (ON(AARCH64) | WITHOUT_RENAMEAT)

/* clang-format off */
#define ROW(old, new, map, ...) {NAME_##old, NAME_##new, map, __VA_ARGS__}
#define JOB(old, new, map, ...) ROW(old, new, map, .function = #old "()", __VA_ARGS__)
#define WHERE_ABSENT .abis = 0
#define ONLY_IF(index, value) .restriction = {index, UINT64_MAX, value}
#define ONLY_A_PROCESS .restriction = {0, NEW_NAMESPACES | NEW_THREAD, 0}
#define WIDER(old, new, map) JOB(old, new, map, .abis = EVERY_ABI, .is_wider = true)
#define UID32(old) WIDER(old, old##32, "012")
#define TIME64(old, new) \
    JOB(old, new, "012345", .abis = EVERY_ABI, .is_wider = true, .fallback = FALLS_BACK)
#define STATX(old, map) JOB(old, statx, map, .abis = WITH_STATX, .fallback = FALLS_BACK)

const struct successor scb_successors[] = {
    /* The ABIs since arm64 have only the most general call for each job. */
    JOB(open, openat, "123", .glibc = 26),
    JOB(creat, openat, "13", .restriction = {2, CREAT_FLAGS | 3, CREAT_FLAGS}),
    JOB(stat, newfstatat, "12", .glibc = 33),
    JOB(lstat, newfstatat, "12", .glibc = 33),
    JOB(fstat, newfstatat, "02", .glibc = 33), /* 2.39 went back to fstat */
    JOB(access, faccessat, "12", WHERE_ABSENT),
    JOB(chmod, fchmodat, "12", WHERE_ABSENT),
    JOB(chown, fchownat, "123", WHERE_ABSENT),
    JOB(lchown, fchownat, "123", WHERE_ABSENT),
    JOB(mkdir, mkdirat, "12", WHERE_ABSENT),
    JOB(mknod, mknodat, "123", .glibc = 33),
    JOB(link, linkat, "13", WHERE_ABSENT),
    JOB(symlink, symlinkat, "02", WHERE_ABSENT),
    JOB(readlink, readlinkat, "123", WHERE_ABSENT),
    JOB(unlink, unlinkat, "1", ONLY_IF(2, 0)),
    JOB(rmdir, unlinkat, "1", ONLY_IF(2, REMOVE_DIRECTORY)),
    JOB(rename, renameat, "13", WHERE_ABSENT),
    JOB(rename, renameat2, "13", .abis = WITHOUT_RENAMEAT, ONLY_IF(4, 0)),
    JOB(renameat, renameat2, "0123", ONLY_IF(4, 0)),
    JOB(utime, utimensat, "1-", .glibc = 32),
    JOB(utimes, utimensat, "1-", .glibc = 32),
    JOB(futimesat, utimensat, "01-", .glibc = 32),
    ROW(getdents, getdents64, "012", .function = "readdir()", .glibc = 28),
    JOB(dup2, dup3, "01", WHERE_ABSENT),
    JOB(pipe, pipe2, "0", .glibc = 35),
    JOB(poll, ppoll, "01-", WHERE_ABSENT),
    JOB(pause, ppoll, "", WHERE_ABSENT),
    JOB(select, pselect6, "0123-", .glibc = 33),
    JOB(epoll_create, epoll_create1, "-", .musl = true),
    JOB(epoll_wait, epoll_pwait, "0123", .musl = true),
    JOB(inotify_init, inotify_init1, "", .musl = true),
    JOB(fork, clone, "", .glibc = 3, ONLY_A_PROCESS),
    JOB(vfork, clone, "", ONLY_A_PROCESS),
    JOB(waitpid, wait4, "012", .glibc = 31),
    JOB(getpgrp, getpgid, "", .musl = true, ONLY_IF(0, 0)),
    JOB(alarm, setitimer, "-", .musl = true, ONLY_IF(0, 0)),
    JOB(send, sendto, "0123", .musl = true, ONLY_IF(4, 0)),
    JOB(recv, recvfrom, "0123", .musl = true),
    JOB(accept, accept4, "012", WHERE_ABSENT),

    /* The libraries have left these behind on every ABI. */
    JOB(eventfd, eventfd2, "0", .abis = EVERY_ABI),
    JOB(signalfd, signalfd4, "012", .abis = EVERY_ABI),
    JOB(umount, umount2, "0", .abis = EVERY_ABI),
    JOB(signal, rt_sigaction, "0-", .abis = EVERY_ABI),
    JOB(sigaction, rt_sigaction, "012", .abis = EVERY_ABI),
    JOB(sigprocmask, rt_sigprocmask, "012", .abis = EVERY_ABI),
    JOB(sigpending, rt_sigpending, "0", .abis = EVERY_ABI),
    JOB(sigsuspend, rt_sigsuspend, "-", .abis = EVERY_ABI),
    JOB(getrlimit, prlimit64, "13", .glibc = 25, ONLY_IF(2, 0)),
    JOB(setrlimit, prlimit64, "12", .glibc = 25, ONLY_IF(0, 0)),
    JOB(nanosleep, clock_nanosleep, "23", .glibc = 31),
    JOB(settimeofday, clock_settime, "--", .glibc = 31, ONLY_IF(0, 0)),
    JOB(adjtimex, clock_adjtime, "1", .glibc = 31, ONLY_IF(0, 0)),

    /* These can do more, so only ENOSYS is sure to be safe. clone3 came to arm64 in glibc 2.38. */
    ROW(clone, clone3, "-----", .function = "pthread_create()", .glibc = 34,
        .fallback = TRIED_FIRST),
    JOB(faccessat, faccessat2, "012", .glibc = 33, .fallback = TRIED_FIRST),
    ROW(fchmodat, fchmodat2, "012", .function = "lchmod()", .glibc = 39, .fallback = TRIED_FIRST),

    /* 32-bit ABIs have calls for large files, */
    WIDER(mmap, mmap2, "01234-"),
    WIDER(lseek, _llseek, "0-4"),
    WIDER(fcntl, fcntl64, "012"),
    WIDER(stat, stat64, "01"),
    WIDER(lstat, lstat64, "01"),
    WIDER(fstat, fstat64, "01"),
    WIDER(newfstatat, fstatat64, "0123"),
    WIDER(statfs, statfs64, "02"),
    WIDER(fstatfs, fstatfs64, "02"),
    WIDER(truncate, truncate64, "0-"),
    WIDER(ftruncate, ftruncate64, "0-"),
    WIDER(sendfile, sendfile64, "0123"),
    WIDER(fadvise64, fadvise64_64, "0---"),
    WIDER(fadvise64, arm_fadvise64_64, "0--1"),
    WIDER(sync_file_range, sync_file_range2, "0--1"),
    WIDER(getrlimit, ugetrlimit, "01"),
    WIDER(select, _newselect, "01234"),
    STATX(stat, "14"),
    STATX(lstat, "14"),
    STATX(fstat, "04"),
    ROW(fstatat64, statx, "0142", .function = "32-bit stat()", .abis = WITH_STATX,
        .fallback = TRIED_FIRST),
    STATX(newfstatat, "0142"),

    /* for users and groups above 65535, */
    UID32(getuid), UID32(geteuid), UID32(getresuid), UID32(getgid), UID32(getegid),
    UID32(getresgid), UID32(getgroups), UID32(setuid), UID32(setreuid), UID32(setresuid),
    UID32(setfsuid), UID32(setgid), UID32(setregid), UID32(setresgid), UID32(setfsgid),
    UID32(setgroups), UID32(chown), UID32(lchown), UID32(fchown),

    /* and for times after 2038. Those that wait are used only for such a time, or by glibc 2.32
     * and 2.33. */
    ROW(clock_gettime, clock_gettime64, "01", .function = "32-bit clocks", .abis = EVERY_ABI,
        .is_wider = true, .fallback = TRIED_FIRST),
    TIME64(clock_settime, clock_settime64),
    TIME64(clock_adjtime, clock_adjtime64),
    TIME64(clock_getres, clock_getres_time64),
    TIME64(clock_nanosleep, clock_nanosleep_time64),
    TIME64(futex, futex_time64),
    TIME64(ppoll, ppoll_time64),
    TIME64(pselect6, pselect6_time64),
    TIME64(recvmmsg, recvmmsg_time64),
    TIME64(rt_sigtimedwait, rt_sigtimedwait_time64),
    TIME64(sched_rr_get_interval, sched_rr_get_interval_time64),
    TIME64(semtimedop, semtimedop_time64),
    TIME64(mq_timedsend, mq_timedsend_time64),
    TIME64(mq_timedreceive, mq_timedreceive_time64),
    TIME64(timer_gettime, timer_gettime64),
    TIME64(timer_settime, timer_settime64),
    TIME64(timerfd_gettime, timerfd_gettime64),
    TIME64(timerfd_settime, timerfd_settime64),
    TIME64(utimensat, utimensat_time64),
};

#define IN_MUSL true
#define GLIBC_ONLY false

const struct startup_call scb_startup_calls[] = {
    /* The thread pointer. The other ABIs keep it in a register that a program may set. */
    {NAME_arch_prctl, ON(X86_64) | ON(X32), SURVIVES_NOTHING, IN_MUSL, 0},
    {NAME_set_thread_area, ~ON(X86_64), SURVIVES_NOTHING, IN_MUSL, 0},
    {NAME_set_tls, EVERY_ABI, SURVIVES_NOTHING, IN_MUSL, 0},
    /* Memory. Without brk, malloc maps it. */
    {NAME_brk, EVERY_ABI, SURVIVES_ERRNO, IN_MUSL, 0},
    {NAME_mmap, ~WITH_MMAP2, SURVIVES_NOTHING, IN_MUSL, 0},
    {NAME_mmap2, WITH_MMAP2, SURVIVES_NOTHING, IN_MUSL, 0},
    {NAME_mprotect, EVERY_ABI, SURVIVES_NOTHING, IN_MUSL, 0},
    /* The loader looks for ld.so.preload, maps its cache for a while, and reads the libraries. */
    {NAME_access, EVERY_ABI, SURVIVES_ERRNO, GLIBC_ONLY, 0},
    {NAME_faccessat, WITHOUT_ACCESS, SURVIVES_ERRNO, GLIBC_ONLY, 0},
    {NAME_openat, EVERY_ABI, SURVIVES_NOTHING, GLIBC_ONLY, 26},
    {NAME_newfstatat, ~WITH_STATX, SURVIVES_NOTHING, GLIBC_ONLY, 33},
    {NAME_fstat, ~WITH_STATX, SURVIVES_NOTHING, GLIBC_ONLY, 39},
    {NAME_statx, WITH_STATX, SURVIVES_ENOSYS, GLIBC_ONLY, 33},
    {NAME_read, EVERY_ABI, SURVIVES_NOTHING, GLIBC_ONLY, 0},
    /* Only there are libc.so's program headers too many for the first read. */
    {NAME_pread64, ON(X86_64), SURVIVES_NOTHING, GLIBC_ONLY, 31},
    {NAME_close, EVERY_ABI, SURVIVES_NOTHING, GLIBC_ONLY, 0},
    {NAME_munmap, EVERY_ABI, SURVIVES_ERRNO, GLIBC_ONLY, 0},
    /* The first thread is registered, and the size of stacks is read. */
    {NAME_set_tid_address, EVERY_ABI, SURVIVES_ERRNO, IN_MUSL, 0},
    {NAME_set_robust_list, EVERY_ABI, SURVIVES_ERRNO, GLIBC_ONLY, 0},
    {NAME_rseq, EVERY_ABI, SURVIVES_ERRNO, GLIBC_ONLY, 35},
    {NAME_prlimit64, ~WITH_MMAP2, SURVIVES_ERRNO, GLIBC_ONLY, 34},
    {NAME_ugetrlimit, WITH_MMAP2, SURVIVES_ERRNO, GLIBC_ONLY, 34},
    /* malloc's key against a double free. */
    {NAME_getrandom, EVERY_ABI, SURVIVES_ERRNO, GLIBC_ONLY, 34},
};

#define VITAL true
#define USEFUL false

const struct rare_call scb_rare_calls[] = {
    {NAME_rt_sigreturn, VITAL, "a signal handler returns", 1, {NAME_rt_sigaction}},
    {NAME_sigreturn, VITAL, "a handler without SA_SIGINFO returns", 1, {NAME_rt_sigaction}},
    {NAME_restart_syscall, VITAL, "a timed wait goes on after a stop or a pause", 4,
     {NAME_nanosleep, NAME_clock_nanosleep, NAME_poll, NAME_futex}},
    {NAME_exit, VITAL, "a thread ends", 2, {NAME_clone, NAME_clone3}},
    {NAME_clock_gettime, USEFUL, "the vDSO cannot read the machine's clock", 1, {NAME_futex}},
    {NAME_gettimeofday, USEFUL, "the vDSO cannot read the machine's clock", 1, {NAME_futex}},
    {NAME_futex, USEFUL, "threads contend for a lock", 2, {NAME_clone, NAME_clone3}},
    {NAME_madvise, USEFUL, "a thread's memory is given back", 2, {NAME_clone, NAME_clone3}},
    {NAME_mremap, USEFUL, "a large block is reallocated", 1, {NAME_brk}},
    {NAME_getpid, USEFUL, "glibc aborts", 1, {NAME_brk}},
    {NAME_gettid, USEFUL, "glibc aborts", 1, {NAME_brk}},
    {NAME_tgkill, USEFUL, "glibc aborts", 1, {NAME_brk}},
};
/* clang-format on */

const size_t scb_successor_count = COUNT_OF(scb_successors);
const size_t scb_startup_call_count = COUNT_OF(scb_startup_calls);
const size_t scb_rare_call_count = COUNT_OF(scb_rare_calls);

enum successor_use scb_successor_use(const struct successor *successor, const struct abi *abi)
{
    if (slot_of_index(abi, successor->newer) < 0)
        return NOT_USED;
    if (successor->abis ? successor->abis >> abi->id & 1 : slot_of_index(abi, successor->older) < 0)
        return USED_ON_ABI;
    if (successor->glibc)
        return USED_BY_GLIBC;
    return successor->musl ? USED_BY_MUSL : NOT_USED;
}

int scb_moved_argument(const struct successor *successor, unsigned index)
{
    if (index >= strlen(successor->arguments) || successor->arguments[index] == '-')
        return -1;
    return successor->arguments[index] - '0';
}

bool scb_has_fallback(uint32_t name)
{
    for (size_t i = 0; i < COUNT_OF(scb_successors); i++)
        if (scb_successors[i].newer == name && scb_successors[i].fallback != NO_FALLBACK)
            return true;
    return false;
}
