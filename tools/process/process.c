#include "process/process.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "process/moment.h"
#include "process/restart.h"
#include "process/thread.h"

/* PTRACE_SECCOMP_GET_FILTER, which not every C library names. */
enum { GET_FILTER = 0x420c };

/* The kernel's limit on a stack, in which a filter counts for at least five instructions. */
enum { STACK_BYTES = 1 << 18, MOST_FILTERS = STACK_BYTES / sizeof(struct sock_filter) / 4 };

#define REFUSE(...) (complain(__VA_ARGS__), false)

/* Filters belong to threads. Only their number shows without stopping each one. */
static bool is_unlike(const struct status *first, pid_t id, const struct status *sibling)
{
    (void)id;
    return sibling->mode != first->mode || sibling->filters != first->filters ||
           first->state == 'Z';
}

/* Finds all the obstacles that show without disturbing the process. */
static bool worth_stopping(pid_t pid)
{
    struct status own;
    struct status status;
    if (!read_status(0, &own))
        return REFUSE("cannot read pid:%d: /proc is not mounted for this PID namespace", pid);
    if (!read_status(pid, &status))
        return REFUSE("cannot read pid:%d: %s", pid,
                      errno == ENOENT || errno == ESRCH ? "there is no such process"
                                                        : strerror(errno));
    const pid_t unlike = find_sibling(pid, &status, is_unlike);
    if (unlike)
        complain("pid:%d is one thread, and not all are alike: see also pid:%d", pid, unlike);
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

/* The errno with which the kernel would refuse a stopped thread's filters, or 0. */
static int foresee_refusal(void)
{
    const ino_t initial_user_namespace = 0xeffffffd;
    struct stat own;
    if (stat("/proc/self/ns/user", &own) == 0 && own.st_ino != initial_user_namespace)
        return EACCES;
    /* This only asks for a size, and also comes with CONFIG_CHECKPOINT_RESTORE. */
    unsigned size;
    return prctl(PR_SET_MM, PR_SET_MM_MAP_SIZE, &size, 0UL, 0UL) < 0 ? EINVAL : 0;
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

/* Seizing sends no signal, and a stopped process stays stopped. */
static int stop_and_copy(pid_t pid, struct process *process)
{
    if (trace(PTRACE_SEIZE, pid, 0, 0) < 0 || trace(PTRACE_INTERRUPT, pid, 0, 0) < 0)
        return errno;
    int stop;
    int error = await_stop(pid, false, &stop);
    if (error)
        return error;
    error = copy_filters(pid, process);
    release_thread(pid, stop,
                   &(struct scbpf_stack){NULL, process->programs, error ? 0 : process->count});
    return error;
}

struct reading {
    pid_t asked, stopped; /* `stopped` is 0 after a complaint */
    pid_t tracer;
    struct process *process;
    int error;
};

/* The tracer is a thread, because only its exit lets go of one that is not stopped. */
static void *run_tracer(void *data)
{
    struct reading *reading = data;
    reading->tracer = (pid_t)syscall(SYS_gettid);
    reading->stopped = await_harmless_moment(reading->asked);
    if (reading->stopped)
        reading->error = stop_and_copy(reading->stopped, reading->process);
    return NULL;
}

static int read_in_thread(struct reading *reading)
{
    /* Ctrl-Z must not suspend the command while it holds the process. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_t tracer;
    const int error = pthread_create(&tracer, NULL, run_tracer, reading);
    if (!error)
        pthread_join(tracer, NULL);
    /* The join returns a little before the kernel lets go. */
    struct status status;
    while (reading->stopped && read_status(reading->stopped, &status) &&
           status.tracer == reading->tracer)
        usleep(100);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? error : reading->error;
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
    struct reading reading = {.asked = pid, .process = process};
    int error = foresee_refusal();
    if (error || (error = read_in_thread(&reading)))
        return REFUSE("cannot read pid:%d: %s", pid, cause_of(error));
    if (reading.stopped && reading.stopped != pid)
        complain("a stop would disturb pid:%d, so this is its thread pid:%d, which has as many "
                 "filters",
                 pid, reading.stopped);
    return reading.stopped != 0;
}

void free_process(struct process *process)
{
    free(process->code);
    free(process->programs);
}
