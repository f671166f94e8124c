/* libseccomp, except that a rule goes wrong in the way that SCBPF_FAULT names. */
#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int seccomp_rule_add_array(scmp_filter_ctx ctx, uint32_t action, int syscall, unsigned int arg_cnt,
                           const struct scmp_arg_cmp *arg_array)
{
    (void)ctx, (void)action, (void)syscall, (void)arg_cnt, (void)arg_array;
    const char *fault = getenv("SCBPF_FAULT");
    if (!fault || strcmp(fault, "crash") == 0)
        return raise(SIGSEGV);
    if (strcmp(fault, "grow") == 0)
        return mmap(NULL, 1 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED
                   ? -ENOMEM
                   : 0;
    for (;;)
        seccomp_version();
}
