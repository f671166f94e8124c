/*
 * Usage: confine [PROGRAM [ARGUMENT]...] <RULES
 * Makes a filter through libseccomp's API. Runs PROGRAM under it, or else prints its bytes.
 *
 * The first line of RULES is "default ACTION". Each other is "arch NAME", or "rule NAME ACTION"
 * and then the index, operator and two values of each condition. Numbers are libseccomp's.
 */
#include <err.h>
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CONDITIONS = 6 };

static uint64_t next_number(char **rest)
{
    return strtoull(*rest, rest, 10);
}

/* As runtimes do, it passes over a name that the library does not know. */
static int add_rule(scmp_filter_ctx filter, char *rest)
{
    const int syscall = seccomp_syscall_resolve_name(strsep(&rest, " "));
    const uint32_t action = (uint32_t)next_number(&rest);
    struct scmp_arg_cmp conditions[MOST_CONDITIONS];
    unsigned count = 0;
    for (; count < MOST_CONDITIONS && *rest == ' '; count++) {
        conditions[count].arg = (unsigned)next_number(&rest);
        conditions[count].op = (enum scmp_compare)next_number(&rest);
        conditions[count].datum_a = next_number(&rest);
        conditions[count].datum_b = next_number(&rest);
    }
    if (syscall == __NR_SCMP_ERROR)
        return 0;
    return seccomp_rule_add_array(filter, action, syscall, count, conditions);
}

static int add_arch(scmp_filter_ctx filter, const char *name)
{
    const int result = seccomp_arch_add(filter, seccomp_arch_resolve_name(name));
    return result == -EEXIST ? 0 : result;
}

static scmp_filter_ctx read_filter(void)
{
    scmp_filter_ctx filter = NULL;
    char line[512];
    for (int number = 1; fgets(line, sizeof line, stdin); number++) {
        line[strcspn(line, "\n")] = '\0';
        char *rest = line;
        const char *kind = strsep(&rest, " ");
        int result = 0;
        if (strcmp(kind, "default") == 0)
            filter = seccomp_init((uint32_t)next_number(&rest));
        else
            result = strcmp(kind, "arch") == 0 ? add_arch(filter, rest) : add_rule(filter, rest);
        if (result < 0)
            errx(1, "line %d: %s", number, strerror(-result));
    }
    return filter;
}

int main(int argc, char **argv)
{
    scmp_filter_ctx filter = read_filter();
    const int result = argc > 1 ? seccomp_load(filter) : seccomp_export_bpf(filter, STDOUT_FILENO);
    if (result < 0)
        errx(1, "no filter: %s", strerror(-result));
    seccomp_release(filter);
    if (argc > 1 && execv(argv[1], argv + 1) < 0)
        err(1, "%s", argv[1]);
    return 0;
}
