/*
 * A stop wakes a thread as a signal does. The kernel then makes most calls again, but a transfer
 * returns what it has moved so far, and some waits fail with EINTR.
 */
#include "process/moment.h"

#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "process/restart.h"
#include "process/thread.h"

enum {
    BUSY_TICKS = 3,         /* a thread that runs so long without a sleep is in no blocked call */
    LOOKS_PER_SEARCH = 100, /* for a sibling */
    URING_WITH_TIMEOUT = 8, /* IORING_ENTER_EXT_ARG */
};

enum effect {
    UNHARMED,
    TIMER_RESET, /* harmless if the wait has only just begun */
    CUT_SHORT,
};

/* A pipe takes a small write whole or not at all. */
static bool is_atomic_write(pid_t id, const struct scbpf_call *call)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", id, (int)call->args[0]);
    struct stat file;
    return call->args[2] <= PIPE_BUF && stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
}

static bool is_transfer(pid_t id, const char *name, const struct scbpf_call *call)
{
    enum { SEND = 9, SENDTO = 11, SENDMSG = 16, SENDMMSG = 20 };
    const uint64_t *args = call->args;
    if (is_among(name, "write"))
        return !is_atomic_write(id, call);
    if (is_among(name, "recv recvfrom"))
        return args[3] & MSG_WAITALL;
    if (is_among(name, "recvmsg"))
        return args[2] & MSG_WAITALL;
    if (is_among(name, "recvmmsg recvmmsg_time64"))
        return args[3] & MSG_WAITALL || (args[2] > 1 && !(args[3] & MSG_WAITFORONE));
    if (is_among(name, "socketcall"))
        return args[0] == SEND || args[0] == SENDTO || args[0] == SENDMSG || args[0] == SENDMMSG;
    return is_among(name, "writev pwritev2 send sendto sendmsg sendmmsg sendfile sendfile64");
}

/* For a wait that fails with EINTR. */
static bool may_time_out(const char *name, const uint64_t args[6])
{
    if (is_among(name, "epoll_wait epoll_pwait"))
        return (int32_t)args[3] >= 0;
    if (is_among(name, "epoll_pwait2 semtimedop semtimedop_time64"))
        return args[3];
    if (is_among(name, "rt_sigtimedwait rt_sigtimedwait_time64"))
        return args[2];
    if (is_among(name, "io_getevents"))
        return args[4];
    if (is_among(name, "io_uring_enter"))
        return args[3] & URING_WITH_TIMEOUT;
    return !is_among(name, "semop");
}

static bool is_failing_wait(const char *name, const struct scbpf_call *call)
{
    enum { SEMOP = 1, SEMTIMEDOP = 4 };
    const uint16_t operation = (uint16_t)call->args[0];
    return is_among(name, "ipc") ? operation == SEMOP || operation == SEMTIMEDOP
                                 : is_among(name, FAILING_WAITS);
}

static enum effect effect_of_stop(pid_t id, const char *name, const struct scbpf_call *call)
{
    if (is_failing_wait(name, call)) {
        if (!REPEATS_WAITS)
            return CUT_SHORT;
        return may_time_out(name, call->args) ? TIMER_RESET : UNHARMED;
    }
    if (is_among(name, "nanosleep clock_nanosleep clock_nanosleep_time64 poll futex futex_time64 "
                       "futex_wait restart_syscall"))
        return has_syscall_info() ? UNHARMED : CUT_SHORT;
    return is_transfer(id, name, call) ? CUT_SHORT : UNHARMED;
}

static bool can_stand_in(const struct status *first, pid_t id, const struct status *sibling)
{
    if (first->filters < 0 || sibling->filters != first->filters || sibling->tracer > 0 ||
        sibling->state != 'S')
        return false;
    struct scbpf_call call;
    const char *name = read_current_call(id, &call);
    return name && *name && effect_of_stop(id, name, &call) == UNHARMED;
}

pid_t await_harmless_moment(pid_t id)
{
    const char *obstacle = "short calls";
    struct status before = {0};
    unsigned long long ticks_at_waking = 0;
    bool was_running = false;
    for (int looks = 0; looks < MOST_LOOKS; looks++) {
        struct status now;
        if (!read_status(id, &now) || now.state == 'T')
            return id;
        const bool slept_anew = looks && now.sleeps != before.sleeps;
        before = now;
        struct scbpf_call call;
        const char *name = read_current_call(id, &call);
        const unsigned long long ticks = name ? 0 : ticks_of_thread(id);
        if (slept_anew || !was_running)
            ticks_at_waking = ticks;
        was_running = !name;
        if (ticks >= ticks_at_waking + BUSY_TICKS)
            return id;
        if (name) {
            const enum effect effect = effect_of_stop(id, name, &call);
            if (effect == UNHARMED || (effect == TIMER_RESET && slept_anew))
                return id;
            obstacle = name;
        }
        const bool searches = (looks + 1) % LOOKS_PER_SEARCH == 0;
        const pid_t sibling = searches ? find_sibling(id, &now, can_stand_in) : 0;
        if (sibling)
            return sibling;
        usleep(1000);
    }
    complain(
        "cannot read pid:%d: it stays in %s, which a stop would cut short; try again later, or "
        "while it is stopped with SIGSTOP, if it can bear that",
        id, obstacle);
    return 0;
}
