#include "process/relay.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "process/thread.h"

static pid_t *find_thread(const struct relay *relay, pid_t id)
{
    for (size_t i = 0; i < relay->threads.count; i++)
        if (relay->threads.items[i] == id)
            return &relay->threads.items[i];
    return NULL;
}

void add_thread(struct relay *relay, pid_t id)
{
    if (!find_thread(relay, id))
        must(PUSH(relay->arena, &relay->threads, id));
}

static bool is_process(pid_t id)
{
    return syscall(SYS_tgkill, id, id, 0) == 0;
}

/* A terminal signals its whole process group, and so may a program. In that case the signal is
 * still pending, and a second merges with it, or a thread has stopped to take it. */
static bool has_own_copy(const struct relay *relay, pid_t process, const siginfo_t *info)
{
    if (getpgid(process) != getpgrp())
        return false;
    /* A hang-up goes to the session's leader alone. */
    if (info->si_code == SI_KERNEL)
        return info->si_signo != SIGALRM && (info->si_signo != SIGHUP || getsid(0) != getpid());
    for (size_t i = 0; i < relay->threads.count; i++) {
        siginfo_t taken;
        if (trace(PTRACE_GETSIGINFO, relay->threads.items[i], 0, (uintptr_t)&taken) == 0 &&
            taken.si_signo == info->si_signo && taken.si_pid == info->si_pid)
            return true;
    }
    return false;
}

static void send_on(const struct relay *relay, const siginfo_t *info)
{
    for (size_t i = 0; i < relay->threads.count; i++) {
        const pid_t id = relay->threads.items[i];
        const bool is_meant = relay->command ? id == relay->command : is_process(id);
        if (is_meant && !has_own_copy(relay, id, info))
            kill(id, info->si_signo);
    }
}

static void relay_signal(struct relay *relay, const siginfo_t *info)
{
    const int signal = info->si_signo;
    if (signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU)
        relay->stops_with_command = true;
    /* What the command sends to its parent or its group must not come back to it. */
    if (info->si_code <= 0 && (info->si_pid == getpid() || find_thread(relay, info->si_pid)))
        return;
    if (signal != SIGINT && signal != SIGTERM) {
        send_on(relay, info);
        return;
    }
    relay->request_to_end = *info;
    send_on(relay, relay->has_asked_orphans ? &(siginfo_t){.si_signo = SIGKILL} : info);
    relay->has_asked_orphans = !relay->command;
}

static struct relay *active;

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)context;
    const int error = errno;
    if (active)
        relay_signal(active, info);
    errno = error;
}

/* All but those that are about this process itself. */
static sigset_t relayed_signals(void)
{
    static const int own[] = {SIGCHLD, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        sigdelset(&set, own[i]);
    return set;
}

void hold_signals(void)
{
    const sigset_t set = relayed_signals();
    sigprocmask(SIG_SETMASK, &set, NULL);
}

void release_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

void start_relay(struct relay *relay)
{
    active = relay;
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_mask = relayed_signals(),
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    for (int signal = 1; signal < NSIG; signal++)
        if (sigismember(&action.sa_mask, signal) == 1)
            sigaction(signal, &action, NULL);
    release_signals();
}

void stop_relay(void)
{
    hold_signals();
    active = NULL;
}

void note_group_stop(struct relay *relay, pid_t id)
{
    if (id != relay->command || !relay->stops_with_command)
        return;
    relay->stops_with_command = false;
    raise(SIGSTOP);
}

static void note_orphans(struct relay *relay)
{
    relay->has_asked_orphans = relay->request_to_end.si_signo != 0;
    if (relay->has_asked_orphans)
        send_on(relay, &relay->request_to_end);
    complain("the command has ended; waiting for the processes that it left, which Ctrl-C %s",
             relay->has_asked_orphans ? "kills" : "interrupts");
}

void remove_thread(struct relay *relay, pid_t id)
{
    pid_t *place = find_thread(relay, id);
    if (place)
        *place = relay->threads.items[--relay->threads.count];
    if (id != relay->command)
        return;
    relay->command = 0;
    if (relay->threads.count)
        note_orphans(relay);
}
