/* Loads a filter through libseccomp's API, sees it work, and prints the library's version. */
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (!filter || seccomp_rule_add(filter, SCMP_ACT_ERRNO(EMLINK), SCMP_SYS(chdir), 0) < 0 ||
        seccomp_export_bpf(filter, open("/dev/null", O_WRONLY | O_CLOEXEC)) < 0 ||
        seccomp_load(filter) < 0 || chdir("/") == 0 || errno != EMLINK)
        return 1;
    seccomp_release(filter);
    const struct scmp_version *version = seccomp_version();
    printf("%u.%u.%u\n", version->major, version->minor, version->micro);
    return 0;
}
