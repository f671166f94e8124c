/*
 * Asks the seccomp filter that it runs under about syscalls, and lets none of them run.
 *
 * Input is eight unsigned longs for each call: whether to use int 0x80, the number and the
 * arguments. Each line of output is "pass", "errno N", "trap" or "signal N".
 *
 * A child makes the calls under a second filter, whose only instruction is "notify". The kernel
 * takes the stricter verdict, so ERRNO, TRAP and KILL show through. What would have run (ALLOW, LOG
 * or TRACE) goes to the parent, which answers in the kernel's place. With no parent it fails.
 *
 * Given a raw program as its argument, the child loads that too. It need allow nothing at all.
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_CALLS = 1 << 18, NOT_YET = -1, FAILED = -2 };

/* Results. Zero and below is a negative errno. */
enum { PASSED = 1, TRAPPED = 2, SIGNALLED = 0x100 };

struct call {
    unsigned long int80, number, args[6];
    long result;
};

/* Shared, because the child cannot make a syscall of its own. */
static struct {
    atomic_int listener;
    atomic_bool loading; /* the child's next call loads the program, and must really run */
    atomic_size_t next;
    size_t count;
    struct call calls[MOST_CALLS];
} * shared;

static sigjmp_buf trapped;

static struct sock_filter code[BPF_MAXINSNS];
static struct sock_fprog program = {0, code};

static long make_call(const struct call *call)
{
    const unsigned long *args = call->args;
#ifdef __x86_64__
    if (call->int80) {
        unsigned long result = call->number;
        register unsigned long sixth __asm__("r12") = args[5];
        __asm__ volatile("xchg %%r12, %%rbp; int $0x80; xchg %%r12, %%rbp"
                         : "+a"(result)
                         : "b"(args[0]), "c"(args[1]), "d"(args[2]), "S"(args[3]), "D"(args[4]),
                           "r"(sixth)
                         : "r8", "r9", "r10", "r11", "memory", "cc");
        return (int)result;
    }
#endif
    const long result =
        syscall((long)call->number, args[0], args[1], args[2], args[3], args[4], args[5]);
    return result < 0 ? -errno : result;
}

/* Returning would take rt_sigreturn. */
static void leave_trap(int signal)
{
    (void)signal;
    siglongjmp(trapped, 1);
}

static int make_calls(void *unused)
{
    (void)unused;
    struct sock_filter notify = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    const struct sock_fprog guard = {1, &notify};
    const struct sigaction action = {.sa_handler = leave_trap, .sa_flags = SA_NODEFER};
    long listener = -1;
    if (sigaction(SIGSYS, &action, NULL) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
        listener =
            syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &guard);
    shared->listener = listener < 0 ? FAILED : (int)listener;
    if (listener < 0)
        err(1, "cannot load the guard");

    shared->loading = program.len;
    if (program.len && syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) != 0)
        __builtin_trap();

    if (sigsetjmp(trapped, 0))
        shared->calls[shared->next++].result = TRAPPED;
    for (; shared->next < shared->count; shared->next++)
        shared->calls[shared->next].result = make_call(&shared->calls[shared->next]);
    /* The filter may deny exit, and on Arm the C library would then run on into other code. */
    syscall(SYS_exit, 0);
    __builtin_trap();
}

/* Answers until the child dies, or asks to exit after its last call. */
static void answer(int listener, int child)
{
    struct pollfd events[] = {{listener, POLLIN, 0}, {child, POLLIN, 0}};
    while (poll(events, 2, -1) > 0 && events[0].revents & POLLIN && shared->next < shared->count) {
        struct seccomp_notif request = {0};
        if (syscall(SYS_ioctl, listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
            err(1, "cannot receive a call");
        struct seccomp_notif_resp response = {.id = request.id, .val = PASSED};
        if (atomic_exchange(&shared->loading, false))
            response = (struct seccomp_notif_resp){.id = request.id,
                                                   .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        if (syscall(SYS_ioctl, listener, SECCOMP_IOCTL_NOTIF_SEND, &response) < 0)
            err(1, "cannot answer a call");
    }
}

static void run_child(void)
{
    static _Alignas(16) char stack[1 << 17];
    int child, status;
    shared->listener = NOT_YET;
    const pid_t pid =
        clone(make_calls, stack + sizeof stack, CLONE_FILES | CLONE_PIDFD | SIGCHLD, NULL, &child);
    if (pid < 0)
        err(1, "clone");
    while (shared->listener == NOT_YET)
        if (poll(&(struct pollfd){child, POLLIN, 0}, 1, 1) > 0)
            break;
    if (shared->listener >= 0)
        answer(shared->listener, child);
    if (shared->next == shared->count)
        kill(pid, SIGKILL);
    if (waitpid(pid, &status, 0) < 0 || shared->listener < 0)
        errx(1, "the child made no call");
    if (shared->next < shared->count)
        shared->calls[shared->next++].result = SIGNALLED + WTERMSIG(status);
    close(shared->listener);
    close(child);
}

static bool read_call(struct call *call)
{
    if (fread(call, offsetof(struct call, result), 1, stdin) != 1)
        return false;
#ifdef __x86_64__
    /* Linux lets uretprobe and uprobe past every filter, so they would really run. */
    if (!call->int80 && ((unsigned)call->number == 335 || (unsigned)call->number == 336))
        errx(1, "no filter can stop syscall %u", (unsigned)call->number);
#endif
    return true;
}

static void print_result(long result)
{
    if (result <= 0)
        printf("errno %ld\n", -result);
    else if (result > SIGNALLED)
        printf("signal %ld\n", result - SIGNALLED);
    else
        puts(result == TRAPPED ? "trap" : "pass");
}

static void read_program(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file || !(program.len = (unsigned short)fread(code, sizeof *code, BPF_MAXINSNS, file)))
        err(1, "%s", path);
    fclose(file);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        read_program(argv[1]);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED || prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0 ||
        prctl(PR_SET_DUMPABLE, 0L) < 0)
        err(1, "cannot start");
    while (read_call(&shared->calls[shared->count]))
        if (++shared->count == MOST_CALLS)
            errx(1, "too many calls");
    while (shared->next < shared->count)
        run_child();
    for (size_t i = 0; i < shared->count; i++)
        print_result(shared->calls[i].result);
    return 0;
}
