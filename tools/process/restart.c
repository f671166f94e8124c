/*
 * The kernel takes up most interrupted calls by itself. There are two exceptions: some waits fail
 * with EINTR, and sleeps go on through restart_syscall, for which the filter may kill the thread.
 */
#include "process/restart.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "process/thread.h"

/* The kernel's own results: call again unless a handler runs, and call restart_syscall. */
enum { RESTART_NO_HANDLER = 514, RESTART_BLOCK = 516 };

bool is_among(const char *name, const char *names)
{
    const size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at, name)); at += length)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* That release brought PTRACE_GET_SYSCALL_INFO. */
bool has_syscall_info(void)
{
    struct utsname system;
    return uname(&system) == 0 && strverscmp(system.release, "5.3") >= 0;
}

void repeat_failed_wait(pid_t id)
{
#if REPEATS_WAITS
    /* On a socket with a timeout, the others fail too. That does not show beforehand. */
    static const char repeatable[] = FAILING_WAITS " ipc socketcall accept accept4 connect read "
                                                   "readv recvfrom recvmsg recvmmsg";
    struct user_regs_struct registers;
    if (trace(PTRACE_GETREGS, id, 0, (uintptr_t)&registers) < 0 || (int32_t)registers.rax != -EINTR)
        return;
    struct scbpf_call call;
    const char *name = read_current_call(id, &call);
    if (!name || !is_among(name, repeatable))
        return;
    registers.rax = -(unsigned long long)RESTART_NO_HANDLER;
    trace(PTRACE_SETREGS, id, 0, (uintptr_t)&registers);
#else
    (void)id;
#endif
}

static bool denies_restart(const struct scbpf_stack *filters, const struct scbpf_abi *abi,
                           struct scbpf_call call)
{
    struct scbpf_context *context;
    if (scbpf_syscall_number(abi, "restart_syscall", &call.number) < 0 ||
        scbpf_context_new(NULL, &context) < 0)
        return true;
    struct scbpf_outcome outcome;
    const int result = scbpf_stack_run(context, filters, &call, &outcome);
    scbpf_context_free(context);
    return result < 0 || (int32_t)outcome.verdict < (int32_t)SECCOMP_RET_LOG;
}

static bool needs_escort(pid_t id, const struct scbpf_stack *filters)
{
    struct syscall_info info;
    if (!read_syscall_info(id, &info))
        return false;
    struct scbpf_call call;
    read_current_call(id, &call);
    call.audit_arch = info.audit_arch;
    call.instruction_pointer = info.instruction_pointer;
    const unsigned bits = bits_of_thread(id);
    const struct scbpf_abi *abi = scbpf_abi_of_call(info.audit_arch, call.number);
    return !filters->count || !abi || abi->bits != bits || denies_restart(filters, abi, call);
}

static bool enters_restart(const struct syscall_info *info)
{
    const uint32_t number = (uint32_t)info->number_or_result;
    const struct scbpf_abi *abi = scbpf_abi_of_call(info->audit_arch, number);
    const char *name = abi && info->place == CALL_ENTRY ? scbpf_syscall_name(abi, number) : NULL;
    return name && strcmp(name, "restart_syscall") == 0;
}

/* With PTRACE_O_TRACESYSGOOD. */
static bool is_syscall_stop(int stop)
{
    return WSTOPSIG(stop) == (SIGTRAP | 0x80);
}

/* A signal that was on its way is lost unless it is handed back. */
static unsigned long signal_of(int stop)
{
    return stop >> 16 || is_syscall_stop(stop) ? 0 : (unsigned long)WSTOPSIG(stop);
}

/*
 * Follows the thread to its next call, and suspends its filters if that is restart_syscall. They
 * are back before any other call: the thread stops as it leaves this one, unless the tracer has
 * exited, which ends the suspension too.
 *
 * PTRACE_DETACH would interrupt the call that is about to start. The tracer's exit does not.
 */
static void escort(pid_t id, int stop)
{
    bool restarting = false;
    while (!is_group_stop(stop)) {
        const unsigned long suspend = restarting ? PTRACE_O_SUSPEND_SECCOMP : 0;
        trace(PTRACE_SETOPTIONS, id, 0, PTRACE_O_TRACESYSGOOD | suspend);
        trace(PTRACE_SYSCALL, id, 0, signal_of(stop));
        if (await_stop(id, restarting, &stop))
            return;
        struct syscall_info info;
        read_syscall_info(id, &info);
        restarting = enters_restart(&info);
        const bool woken_again = info.place == CALL_EXIT && info.number_or_result == -RESTART_BLOCK;
        if (is_syscall_stop(stop) && !restarting && !woken_again) {
            trace(PTRACE_SETOPTIONS, id, 0, 0);
            trace(PTRACE_CONT, id, 0, 0);
            return;
        }
    }
}

void release_thread(pid_t id, int stop, const struct scbpf_stack *filters)
{
    if (!is_group_stop(stop))
        repeat_failed_wait(id);
    if (!is_group_stop(stop) && needs_escort(id, filters))
        escort(id, stop);
    else
        trace(PTRACE_DETACH, id, 0, signal_of(stop));
}
