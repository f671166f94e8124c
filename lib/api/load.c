/* Loading. Nothing here may allocate or take a lock. */
#include "bpf/load.h"
#include "api/filter.h"

int scbpf_load(const void *program, size_t size, uint32_t flags, int *listener)
{
    return scb_load(program, size, flags, listener);
}

int scbpf_filter_load(const struct scbpf_filter *filter, uint32_t more_flags, int *listener)
{
    if (listener)
        *listener = -1;
    if (!filter)
        return -EINVAL;
    if (filter->abi != scb_abi_native())
        return -ENOEXEC;
    return scb_load(filter->program.filter, filter->program.len * sizeof(struct sock_filter),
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
