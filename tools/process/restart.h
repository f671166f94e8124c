/* Hides a ptrace stop from a thread that was waiting in a syscall. */
#pragma once

#include <scbpf.h>
#include <sys/types.h>

/* The waits that a stop ends with EINTR. Only x86_64 lets a tracer have them made again. */
#define FAILING_WAITS                                                                              \
    "epoll_wait epoll_pwait epoll_pwait2 semop semtimedop semtimedop_time64 rt_sigtimedwait "      \
    "rt_sigtimedwait_time64 io_getevents io_uring_enter"
#if defined(__x86_64__) && !defined(__ILP32__)
#define REPEATS_WAITS 1
#else
#define REPEATS_WAITS 0
#endif

/* Spaces separate the names. */
bool is_among(const char *name, const char *names);

/* Whether read_syscall_info() works, and so a sleep goes on even if the filter denies
 * restart_syscall. */
bool has_syscall_info(void);

/* If the stop has ended a wait with EINTR, the thread waits again, unless a handler runs first. */
void repeat_failed_wait(pid_t id);

/* Lets a stopped thread go on. `stop` is from waitpid(), and `filters` are the thread's own, or
 * none if unknown. It may stay attached, so the calling thread must exit at once. */
void release_thread(pid_t id, int stop, const struct scbpf_stack *filters);
