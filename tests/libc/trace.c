/* Runs a program, and prints the number and arguments of each call that its threads make. */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GET_SYSCALL_INFO = 0x420e, AT_ENTRY = 1, SYSCALL_STOP = SIGTRAP | 0x80 };

/* The start of Linux's ptrace_syscall_info, which each C library declares in its own way. */
struct syscall_info {
    uint8_t op;
    uint32_t arch;
    uint64_t instruction, stack, number, args[6];
};

static long trace(long request, pid_t thread, long address, long data)
{
    return syscall(SYS_ptrace, request, (long)thread, address, data);
}

static void print_call(pid_t thread)
{
    struct syscall_info info;
    if (trace(GET_SYSCALL_INFO, thread, sizeof info, (long)&info) < 0 || info.op != AT_ENTRY)
        return;
    printf("call %" PRIu64, info.number);
    for (int i = 0; i < 6; i++)
        printf(" %" PRIu64, info.args[i]);
    printf("\n");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: trace PROGRAM [ARGUMENT]...");
    const pid_t child = fork();
    if (child == 0) {
        if (trace(PTRACE_TRACEME, 0, 0, 0) == 0)
            execv(argv[1], argv + 1);
        err(1, "%s", argv[1]);
    }
    int status;
    const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
    if (child < 0 || waitpid(child, &status, 0) < 0 ||
        trace(PTRACE_SETOPTIONS, child, 0, options) < 0)
        err(1, "cannot trace");
    trace(PTRACE_SYSCALL, child, 0, 0);
    for (pid_t thread; (thread = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status)) {
            if (thread == child)
                return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
            continue;
        }
        const int stop = WSTOPSIG(status);
        if (stop == SYSCALL_STOP)
            print_call(thread);
        const int is_ours = stop == SYSCALL_STOP || stop == SIGTRAP || stop == SIGSTOP;
        trace(PTRACE_SYSCALL, thread, 0, is_ours ? 0 : stop);
    }
    err(1, "waitpid");
}
