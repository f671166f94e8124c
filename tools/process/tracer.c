#include "process/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "process/relay.h"
#include "process/restart.h"
#include "process/thread.h"

/* Without its tracer, a thread would get ENOSYS from each traced call. So it dies with it. */
#define OPTIONS                                                                                    \
    (PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE |        \
     PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK)

struct event {
    pid_t id;
    int status;
};

struct tracing {
    const struct tracer *tracer;
    struct relay relay;
    VECTOR(struct event) events;
    bool has_started;
    int status;
};

int load_or_exit(const struct scbpf_program *program, uint32_t flags)
{
    int listener;
    int result = scbpf_load(program->code, program->size, flags, &listener);
    if (result == -EACCES)
        result =
            scbpf_load(program->code, program->size, flags | SCBPF_FLAG_NO_NEW_PRIVS, &listener);
    if (result < 0) {
        complain("cannot load the filter: %s", scbpf_load_error(result));
        _exit(EXIT_OWN_FAILURE);
    }
    return listener;
}

int execute(const char **command)
{
    char *const *argv;
    memcpy(&argv, &command, sizeof argv);
    execvp(command[0], argv);
    const int error = errno;
    complain("cannot run %s: %s", command[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* The child gets the signal settings that this process had, and waits until it is traced. */
static pid_t start_child(const struct tracer *tracer)
{
    int gate[2];
    if (pipe2(gate, O_CLOEXEC) < 0)
        return -1;
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    void (*const on_child)(int) = signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    if (child == 0) {
        close(gate[1]);
        if (read(gate[0], &(char){0}, 1) != 1)
            _exit(EXIT_OWN_FAILURE);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        tracer->start(tracer->data);
    }
    const bool is_traced =
        child > 0 && trace(PTRACE_SEIZE, child, 0, OPTIONS) == 0 && write(gate[1], "", 1) == 1;
    const int error = errno;
    close(gate[0]);
    close(gate[1]);
    errno = error;
    return is_traced ? child : -1;
}

static void report_call(const struct tracer *tracer, pid_t id)
{
    struct syscall_info info;
    if (!read_syscall_info(id, &info) || info.place != CALL_FILTERED) {
        kill(id, SIGKILL); /* it is dying already; in no case may the call run unseen */
        return;
    }
    struct scbpf_call call = {.audit_arch = info.audit_arch,
                              .number = (uint32_t)info.number_or_result,
                              .instruction_pointer = info.instruction_pointer};
    memcpy(call.args, info.args, sizeof call.args);
    tracer->on_call(tracer->data, id, &call);
}

/* A thread that executes a program takes its process's ID, and its own ends without a report. */
static void follow_exec(struct tracing *tracing, pid_t id)
{
    unsigned long former;
    if (trace(PTRACE_GETEVENTMSG, id, 0, (uintptr_t)&former) == 0 && (pid_t)former != id)
        remove_thread(&tracing->relay, (pid_t)former);
    tracing->has_started = true;
}

/* A child counts before its parent can end. It may also have ended itself by now. */
static void follow_child(struct tracing *tracing, pid_t parent)
{
    unsigned long child;
    if (trace(PTRACE_GETEVENTMSG, parent, 0, (uintptr_t)&child) == 0 &&
        waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
        add_thread(&tracing->relay, (pid_t)child);
}

static void resume(struct tracing *tracing, pid_t id, int stop)
{
    const struct tracer *tracer = tracing->tracer;
    const int event = stop >> 16;
    const int signal = event ? 0 : WSTOPSIG(stop);
    if (event == PTRACE_EVENT_EXEC)
        follow_exec(tracing, id);
    else if (event == PTRACE_EVENT_STOP) /* as a new thread's first is */
        add_thread(&tracing->relay, id);
    else if (event)
        follow_child(tracing, id);
    else if (signal == SIGSYS && tracer->on_sigsys)
        tracer->on_sigsys(tracer->data, id);
    else /* even one that it ignores wakes a traced thread */
        repeat_failed_wait(id);
    trace(is_group_stop(stop) ? PTRACE_LISTEN : PTRACE_CONT, id, 0, (unsigned long)signal);
    if (is_group_stop(stop))
        note_group_stop(&tracing->relay, id);
}

static void handle_event(struct tracing *tracing, struct event event)
{
    struct relay *relay = &tracing->relay;
    if (WIFSTOPPED(event.status) && event.status >> 16 == PTRACE_EVENT_SECCOMP) {
        report_call(tracing->tracer, event.id);
        trace(PTRACE_CONT, event.id, 0, 0);
        return;
    }
    hold_signals();
    if (event.id == relay->command)
        tracing->status = event.status;
    if (WIFSTOPPED(event.status))
        resume(tracing, event.id, event.status);
    else
        remove_thread(relay, event.id);
    release_signals();
}

/* Takes all events before it resumes any thread, or the busiest would starve the others. */
static bool handle_events(struct tracing *tracing)
{
    struct relay *relay = &tracing->relay;
    struct event event;
    tracing->events.count = 0;
    for (int flags = __WALL; tracing->events.count < relay->threads.count; flags |= WNOHANG) {
        event.id = waitpid(-1, &event.status, flags);
        if (event.id <= 0)
            break;
        must(PUSH(relay->arena, &tracing->events, event));
    }
    for (size_t i = 0; i < tracing->events.count; i++)
        handle_event(tracing, tracing->events.items[i]);
    return tracing->events.count > 0;
}

bool trace_command(const struct tracer *tracer, int *status)
{
    *status = EXITED_WITH(EXIT_OWN_FAILURE);
    if (!has_syscall_info()) {
        complain("tracing a command takes Linux 5.3 or later");
        return false;
    }
    const pid_t child = start_child(tracer);
    if (child < 0) {
        complain("cannot trace the command: %s%s", strerror(errno),
                 errno == EPERM ? "; another tracer, Yama or a filter forbids it" : "");
        return false;
    }
    SCOPED_ARENA arena = {0};
    struct tracing tracing = {.tracer = tracer, .relay = {.arena = &arena, .command = child}};
    add_thread(&tracing.relay, child);
    start_relay(&tracing.relay);
    /* This process may have other children, such as a shell's for `2> >(tee log)`. */
    while (tracing.relay.threads.count && handle_events(&tracing))
        continue;
    stop_relay();
    *status = tracing.status;
    return tracing.has_started;
}

int pass_on_status(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    const int number = WTERMSIG(status);
    fflush(stdout);
    prctl(PR_SET_DUMPABLE, 0); /* the command's core is the one to keep */
    signal(number, SIG_DFL);
    raise(number);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return 128 + number; /* the first process of a namespace cannot kill itself */
}
