#include "process.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "restart.h"
#include "terminal.h"

/* PTRACE_SECCOMP_GET_FILTER, which not every C library names. */
enum { GET_FILTER = 0x420c };

enum { STOP_SECONDS = 2 };

/* The kernel's limit on a stack, in which a filter counts for at least five instructions. */
enum { STACK_BYTES = 1 << 18, MOST_FILTERS = STACK_BYTES / sizeof(struct sock_filter) / 4 };

/* From /proc. What the kernel does not show is -1. */
struct status {
    char state;
    int mode, filters, tracer;
    unsigned long long capabilities;
};

#define REFUSE(...) (complain(__VA_ARGS__), false)

static void read_field(const char *line, const char *key, int *value)
{
    if (strncmp(line, key, strlen(key)) == 0)
        *value = (int)strtol(line + strlen(key), NULL, 10);
}

static bool read_status(const char *id, struct status *status)
{
    *status = (struct status){.mode = -1, .filters = -1, .tracer = -1};
    char path[sizeof "/proc//status" + NAME_MAX];
    snprintf(path, sizeof path, "/proc/%s/status", id);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    for (char line[256]; fgets(line, sizeof line, stream);) {
        sscanf(line, "State: %c", &status->state);
        read_field(line, "Seccomp:", &status->mode);
        read_field(line, "Seccomp_filters:", &status->filters);
        read_field(line, "TracerPid:", &status->tracer);
        if (strncmp(line, "CapEff:", strlen("CapEff:")) == 0)
            status->capabilities = strtoull(line + strlen("CapEff:"), NULL, 16);
    }
    fclose(stream);
    errno = ESRCH;
    return status->state != 0;
}

/* Filters belong to threads. Only their number shows without stopping each one. */
static void mention_other_threads(pid_t pid, const struct status *status)
{
    char *path = text_of("/proc/%d/task", pid);
    DIR *threads = opendir(path);
    free(path);
    if (!threads)
        return;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        struct status other;
        if (entry->d_name[0] == '.' || !read_status(entry->d_name, &other) || other.state == 'Z')
            continue;
        if (other.mode != status->mode || other.filters != status->filters ||
            status->state == 'Z') {
            complain("pid:%d is one thread, and not all are alike: see also pid:%s", pid,
                     entry->d_name);
            break;
        }
    }
    closedir(threads);
}

/* Finds all the obstacles that show without disturbing the process. */
static bool worth_stopping(pid_t pid)
{
    char id[16];
    snprintf(id, sizeof id, "%d", pid);
    struct status own;
    struct status status;
    if (!read_status("self", &own))
        return REFUSE("cannot read pid:%d: /proc is not mounted for this PID namespace", pid);
    if (!read_status(id, &status))
        return REFUSE("cannot read pid:%d: %s", pid,
                      errno == ENOENT || errno == ESRCH ? "there is no such process"
                                                        : strerror(errno));
    mention_other_threads(pid, &status);
    if (status.state == 'Z' || status.state == 'X')
        return REFUSE("cannot read pid:%d: it has exited", pid);
    if (status.mode < 0)
        return REFUSE("pid:%d has no seccomp filter: this kernel is built without seccomp", pid);
    if (status.mode == SECCOMP_MODE_DISABLED)
        return REFUSE("pid:%d has no seccomp filter: every call is allowed", pid);
    if (status.mode == SECCOMP_MODE_STRICT)
        return REFUSE("pid:%d has no seccomp filter: it is in strict mode, which allows only "
                      "read, write, exit and sigreturn",
                      pid);
    if (!(own.capabilities >> CAP_SYS_ADMIN & 1))
        return REFUSE("cannot read pid:%d: that takes CAP_SYS_ADMIN; run scbpf as root on the host",
                      pid);
    if (own.mode != SECCOMP_MODE_DISABLED)
        return REFUSE("cannot read pid:%d: the kernel shows no filter to a process that has one "
                      "itself; run scbpf on the host",
                      pid);
    if (status.tracer > 0)
        return REFUSE("cannot read pid:%d: process %d is tracing it", pid, status.tracer);
    return true;
}

/* The C libraries disagree on ptrace()'s types. */
static long trace(long request, pid_t pid, unsigned long address, unsigned long data)
{
    return syscall(SYS_ptrace, request, (long)pid, address, data);
}

/* These give 0 or an errno. SIGCHLD is blocked. */
static int await_stop(pid_t pid, int *stop)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    /* No signal comes if the command was started with SIGCHLD ignored, so look often. */
    const struct timespec millisecond = {0, 1000000};
    for (int waited = 0; waited < STOP_SECONDS * 1000; waited++) {
        const pid_t found = waitpid(pid, stop, __WALL | WNOHANG);
        if (found)
            return found > 0 && WIFSTOPPED(*stop) ? 0 : ESRCH;
        sigtimedwait(&child, NULL, &millisecond);
    }
    return ETIMEDOUT;
}

/* Index 0 is the oldest filter, whatever ptrace(2) says. */
static int copy_filters(pid_t pid, struct process *process)
{
    for (size_t used = 0; used <= STACK_BYTES && process->count < MOST_FILTERS;) {
        char *code = process->code + used;
        const long length = trace(GET_FILTER, pid, process->count, (uintptr_t)code);
        if (length < 0)
            return errno == ENOENT && process->count ? 0 : errno;
        const size_t size = (size_t)length * sizeof(struct sock_filter);
        process->programs[process->count++] = (struct scbpf_program){code, size};
        used += size;
    }
    return E2BIG;
}

/* Seizing sends no signal, and detaching leaves a stopped process stopped. One that never stops
 * cannot be detached from: the kernel lets it go when the command exits. */
static int stop_and_copy(pid_t pid, struct process *process)
{
    if (trace(PTRACE_SEIZE, pid, 0, 0) < 0 || trace(PTRACE_INTERRUPT, pid, 0, 0) < 0)
        return errno;
    int stop;
    int error = await_stop(pid, &stop);
    if (error)
        return error;
    error = copy_filters(pid, process);
    const bool for_signal = stop >> 16 == 0;
    if (!for_signal && WSTOPSIG(stop) == SIGTRAP)
        restart_interrupted_call(
            pid, &(struct scbpf_stack){NULL, process->programs, error ? 0 : process->count});
    /* A signal that was on its way is lost unless it is handed back. */
    trace(PTRACE_DETACH, pid, 0, for_signal ? (unsigned long)WSTOPSIG(stop) : 0);
    return error;
}

static const char *cause_of(int error)
{
    switch (error) {
    case ESRCH:
        return "it has exited";
    case EPERM:
        return "tracing it is not permitted; that takes CAP_SYS_PTRACE, and the consent of Yama "
               "and other security modules";
    case EACCES:
        return "that takes CAP_SYS_ADMIN outside any user namespace; run scbpf as root on the host";
    case EINVAL:
    case EIO:
        return "this kernel cannot show filters; that takes CONFIG_CHECKPOINT_RESTORE";
    case ETIMEDOUT:
        return "it does not stop; it is frozen, or in an uninterruptible wait";
    default:
        return strerror(error);
    }
}

bool read_process(pid_t pid, struct process *process)
{
    if (!worth_stopping(pid))
        return false;
    process->programs = need(calloc(MOST_FILTERS, sizeof *process->programs));
    process->code = need(calloc(STACK_BYTES + BPF_MAXINSNS * sizeof(struct sock_filter), 1));
    /* Ctrl-Z must not suspend the command while it holds the process. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const int error = stop_and_copy(pid, process);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return !error || REFUSE("cannot read pid:%d: %s", pid, cause_of(error));
}

void free_process(struct process *process)
{
    free(process->code);
    free(process->programs);
}
