/* Runs a command in silence, and prints its CPU time in microseconds and its peak resident size in
 * KiB. A child's peak starts at its parent's size, so an interpreter cannot measure that itself. */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: peak COMMAND [ARG]...");
    const pid_t child = fork();
    if (child == 0) {
        if (freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr))
            execv(argv[1], argv + 1);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        err(1, "%s", argv[1]);
    /* audit and diff exit with 1 when they find something. */
    if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
        errx(1, "%s failed", argv[1]);
    struct timeval time;
    timeradd(&usage.ru_utime, &usage.ru_stime, &time);
    printf("%lld %ld\n", time.tv_sec * 1000000LL + time.tv_usec, usage.ru_maxrss);
    return 0;
}
