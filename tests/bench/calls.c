/* Makes as many calls of getppid as its argument says, and prints the nanoseconds for each. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    const long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    const double start = now();
    for (long i = 0; i < count; i++)
        syscall(SYS_getppid);
    printf("%.1f\n", (now() - start) / (double)count);
    return 0;
}
