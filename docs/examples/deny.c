/* Stands in for a runtime that uses libseccomp: it denies chdir, and sees that the denial holds. */
#include <err.h>
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    const struct scmp_version *version = seccomp_version();
    printf("libseccomp %u.%u.%u\n", version->major, version->minor, version->micro);

    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (!filter || seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(chdir), 0) < 0 ||
        seccomp_load(filter) < 0)
        errx(1, "cannot load the filter");
    seccomp_release(filter);

    if (chdir("/") == 0 || errno != EPERM)
        errx(1, "chdir is not denied");
    puts("chdir is denied");
    return 0;
}
