/* Prints what a runtime would inherit, one fact to a line, and exits with $STATUS. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_LIBSECCOMP
#include <seccomp.h>
#endif

static void print_link(const char *label, const char *path)
{
    char target[PATH_MAX] = "";
    if (readlink(path, target, sizeof target - 1) > 0)
        printf("%s %s\n", label, target);
}

static void print_descriptors(void)
{
    for (int fd = 0; fd < 64; fd++) {
        char label[32];
        char path[32];
        snprintf(label, sizeof label, "fd %d", fd);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (fd != STDOUT_FILENO && fd != STDERR_FILENO)
            print_link(label, path);
    }
}

static void print_signals(void)
{
    sigset_t blocked;
    sigset_t pending;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("signal %d ignored %d blocked %d pending %d\n", number, action.sa_handler == SIG_IGN,
               sigismember(&blocked, number), sigismember(&pending, number));
    }
}

static void print_copy(const char *path)
{
    FILE *copy = fopen(path, "r");
    fputs("copy ", stdout);
    for (int byte; copy && (byte = getc(copy)) != EOF;)
        putchar(byte);
    putchar('\n');
    if (copy)
        fclose(copy);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        puts("crun version 0.18");
    print_descriptors();
    print_signals();
    print_link("cwd", "/proc/self/cwd");
    print_link("exe", "/proc/self/exe");
    struct rlimit core;
    getrlimit(RLIMIT_CORE, &core);
    printf("process umask %o core %lld children %d\n", umask(0), (long long)core.rlim_cur,
           waitpid(-1, NULL, WNOHANG) >= 0);
    printf("pid %d\n", getpid());
#ifdef WITH_LIBSECCOMP
    printf("library %s\n", seccomp_version()->micro >= 1000 ? "drop-in" : "libseccomp");
#endif
    for (char **each = environ; *each; each++)
        printf("env %s\n", *each);
    for (int i = 0; i < argc; i++) {
        printf("arg %s\n", argv[i]);
        if (i && strcmp(argv[i - 1], "--config") == 0 && strstr(argv[i], "/proc/self/fd/"))
            print_copy(argv[i]);
    }
    const char *status = getenv("STATUS");
    return status ? (int)strtol(status, NULL, 10) : 0;
}
