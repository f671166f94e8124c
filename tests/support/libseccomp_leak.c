/* For programs that give libseccomp overlapping rules, and are linked with --wrap. */
#include <seccomp.h>

void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));
__typeof__(seccomp_rule_add_array) __real_seccomp_rule_add_array;

/* libseccomp loses nodes of its own tree when a rule subsumes an earlier one. Only what this call
 * allocates is hidden from the leak checker: a filter that scbpf forgets to release still shows. */
int __wrap_seccomp_rule_add_array(scmp_filter_ctx filter, uint32_t action, int syscall,
                                  unsigned count, const struct scmp_arg_cmp *args)
{
    if (__lsan_disable)
        __lsan_disable();
    const int result = __real_seccomp_rule_add_array(filter, action, syscall, count, args);
    if (__lsan_enable)
        __lsan_enable();
    return result;
}
