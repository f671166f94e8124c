/* Usage: call NUMBER [ARGUMENT]... Really makes a syscall, and prints "pass" or "errno N". */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    unsigned long words[7] = {0};
    for (int i = 1; i < argc && i <= 7; i++)
        words[i - 1] = strtoul(argv[i], NULL, 0);
    if (syscall((long)words[0], words[1], words[2], words[3], words[4], words[5], words[6]) < 0)
        return printf("errno %d\n", errno) < 0;
    return puts("pass") == EOF;
}
