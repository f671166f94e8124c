/* Hands a program to the kernel. Nothing here may allocate or take a lock. */
#include <errno.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "filter.h"

#define FLAG_TSYNC_ESRCH 0x10U

static long set_filter(uint32_t flags, const struct sock_fprog *program)
{
    const long result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, program);
    return result < 0 ? -errno : result;
}

static uint32_t kernel_flags(uint32_t flags)
{
    flags &= ~SCBPF_FLAG_NO_NEW_PRIVS;
    if (!(flags & SCBPF_FLAG_NEW_LISTENER))
        return flags & ~SCBPF_FLAG_WAIT_KILLABLE_RECV;
    /* Without this, a descriptor and the id of a thread that failed to sync would look alike. */
    return flags & SCBPF_FLAG_TSYNC ? flags | FLAG_TSYNC_ESRCH : flags;
}

int scbpf_load(const void *program, size_t size, uint32_t flags, int *listener)
{
    if (listener)
        *listener = -1;
    const size_t length = size / sizeof(struct sock_filter);
    const bool listens = flags & SCBPF_FLAG_NEW_LISTENER;
    if (!program || size % sizeof(struct sock_filter) || !length || length > BPF_MAXINSNS ||
        (listens && !listener))
        return -EINVAL;
    if (flags & SCBPF_FLAG_NO_NEW_PRIVS && prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0)
        return -errno;

    /* The kernel only copies from it, so it need not be aligned. */
    const struct sock_fprog fprog = {(unsigned short)length, unconst(program)};
    const long result = set_filter(kernel_flags(flags), &fprog);
    /* The kernel checks the flags before it reads the program. */
    if (result == -EINVAL && set_filter(kernel_flags(flags), NULL) == -EINVAL)
        return -EOPNOTSUPP;
    if (result < 0)
        return (int)result;
    if (!listens)
        return result ? -ESRCH : 0;
    *listener = (int)result;
    return 0;
}

int scbpf_filter_load(const struct scbpf_filter *filter, uint32_t more_flags, int *listener)
{
    if (listener)
        *listener = -1;
    if (!filter)
        return -EINVAL;
    if (filter->abi != scb_abi_native())
        return -ENOEXEC;
    return scbpf_load(filter->program.filter, filter->program.len * sizeof(struct sock_filter),
                      filter->loading.flags | more_flags, listener);
}

const char *scbpf_load_error(int result)
{
    switch (-(long long)result) {
    case 0:
        return "the filter is loaded";
    case EACCES:
        return "no privilege: loading a filter needs no_new_privs or CAP_SYS_ADMIN";
    case EOPNOTSUPP:
        return "the kernel does not support one of the flags";
    case ESRCH:
        return "a thread could not sync: it has a filter that this thread lacks";
    case EBUSY:
        return "an earlier filter of this thread already has a listener";
    case SCBPF_EJITLIMIT:
        return "the kernel reached its JIT limit: raise net.core.bpf_jit_limit";
    case EINVAL:
        return "the program is malformed, or it notifies and nothing takes the listener";
    case ENOEXEC:
        return "the filter was compiled for another architecture";
    case ENOMEM:
        return "the kernel is out of memory, or this thread's filters are too long together";
    case EMFILE:
    case ENFILE:
        return "no descriptor is left for the listener";
    case ENOSYS:
        return "the kernel has no seccomp syscall";
    case EPERM:
        return "an earlier filter forbids loading another";
    default:
        return "the kernel refused the filter";
    }
}
