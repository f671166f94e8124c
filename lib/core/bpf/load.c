#include "bpf/load.h"

#include <linux/seccomp.h>
#include <scbpf.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/util.h"

long scb_set_filter(uint32_t flags, const struct sock_fprog *program)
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

int scb_load(const void *program, size_t size, uint32_t flags, int *listener)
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
    const long result = scb_set_filter(kernel_flags(flags), &fprog);
    /* The kernel checks the flags before it reads the program. */
    if (result == -EINVAL && scb_set_filter(kernel_flags(flags), NULL) == -EINVAL)
        return -EOPNOTSUPP;
    if (result < 0)
        return (int)result;
    if (!listens)
        return result ? -ESRCH : 0;
    *listener = (int)result;
    return 0;
}
