/* print_errno future|fchdir ARG: makes a harmless call, and prints what its errno means. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const long number = strcmp(argv[1], "future") == 0 ? SYS_read + 990 : SYS_fchdir;
    return syscall(number, strtol(argv[2], NULL, 0)) == 0 || puts(strerror(errno)) < 0;
}
