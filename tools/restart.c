/*
 * The kernel takes up most interrupted calls by itself. There are two exceptions: some waits fail
 * with EINTR, and sleeps go on through restart_syscall, for which the filter may kill the thread.
 * Only x86_64 lets a tracer ask for the call to be made again.
 */
#include "restart.h"

#if defined(__x86_64__) && !defined(__ILP32__)

#include <errno.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

/* The kernel's own results: call again unless a handler runs, and call restart_syscall. */
enum { RESTART_NO_HANDLER = 514, RESTART_BLOCK = 516 };

enum { CODE_SEGMENT_64 = 0x33 };

static bool is_named(const char *name, const char *one, const char *other)
{
    return strcmp(name, one) == 0 || strcmp(name, other) == 0;
}

/* A wait with a timeout keeps its EINTR: starting it afresh would make timers late. */
static bool waits_for_ever(const struct scbpf_call *call)
{
    const char *name = scbpf_syscall_name(scbpf_abi_find(NULL), call->number);
    if (!name)
        return false;
    if (is_named(name, "epoll_wait", "epoll_pwait"))
        return (int32_t)call->args[3] < 0;
    if (is_named(name, "epoll_pwait2", "semtimedop"))
        return !call->args[3];
    if (strcmp(name, "rt_sigtimedwait") == 0)
        return !call->args[2];
    if (strcmp(name, "io_getevents") == 0)
        return !call->args[4];
    return strcmp(name, "semop") == 0;
}

static bool denies_restart(const struct scbpf_stack *filters, struct scbpf_call call)
{
    struct scbpf_context *context;
    if (scbpf_context_new(NULL, &context) < 0)
        return false;
    call.number = SYS_restart_syscall;
    struct scbpf_outcome outcome;
    const int result = scbpf_stack_run(context, filters, &call, &outcome);
    scbpf_context_free(context);
    return result == 0 && (int32_t)outcome.verdict < (int32_t)SECCOMP_RET_LOG;
}

void restart_interrupted_call(pid_t pid, const struct scbpf_stack *filters)
{
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, pid, NULL, &registers) < 0 || registers.cs != CODE_SEGMENT_64 ||
        (int64_t)registers.orig_rax < 0)
        return;
    const struct scbpf_call call = {
        scbpf_abi_find(NULL)->audit_arch,
        (uint32_t)registers.orig_rax,
        {registers.rdi, registers.rsi, registers.rdx, registers.r10, registers.r8, registers.r9},
        registers.rip};
    const unsigned long long error = -registers.rax;
    if ((error == EINTR && waits_for_ever(&call)) ||
        (error == RESTART_BLOCK && denies_restart(filters, call))) {
        registers.rax = -(unsigned long long)RESTART_NO_HANDLER;
        ptrace(PTRACE_SETREGS, pid, NULL, &registers);
    }
}

#else

void restart_interrupted_call(pid_t pid, const struct scbpf_stack *filters)
{
    (void)pid;
    (void)filters;
}

#endif
