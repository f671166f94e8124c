/* Making the program, and handing it to the caller or the kernel. */
#include <stdlib.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "bpf/load.h"
#include "compiler/direct.h"
#include "dropin/filter.h"
#include "dropin/kernel.h"

static size_t size_of(const struct sock_fprog *program)
{
    return program->len * sizeof *program->filter;
}

/* Fails as scb_generate_direct() does. */
static int compile(struct filter *filter, enum reading reading)
{
    SCOPED_ARENA arena = {0};
    struct report report = {.arena = &arena};
    struct policy *policy = NEW(&arena, struct policy, 1);
    if (!policy)
        return -ENOMEM;
    struct program program;
    TRY(scb_filter_policy(filter, reading, policy, &report));
    TRY(scb_generate_direct(policy, &arena, &report, &program));

    struct sock_fprog kept = {(unsigned short)program.length, NULL};
    kept.filter = malloc(size_of(&kept));
    if (!kept.filter)
        return -ENOMEM;
    memcpy(kept.filter, program.code, size_of(&kept));
    filter->program = kept;
    return 0;
}

/* A caller cannot be told that both readings do not fit, and its start must not fail for that. It
 * then gets what libseccomp would enforce. */
static int make_program(struct filter *filter)
{
    if (filter->program.filter)
        return 0;
    const int result = compile(filter, READING_BOTH);
    return result == -E2BIG ? compile(filter, READING_REGISTERS) : result;
}

int scb_filter_precompute(struct filter *filter)
{
    return is_usable(filter) ? compile_error(make_program(filter)) : -EINVAL;
}

int seccomp_export_bpf(struct filter *filter, int fd)
{
    TRY(scb_filter_precompute(filter));
    const int result = scb_write(fd, filter->program.filter, size_of(&filter->program));
    return result < 0 ? scb_filter_system_error(filter, result) : 0;
}

int scb_filter_export(struct filter *filter, void *buffer, size_t *size)
{
    if (!size)
        return -EINVAL;
    TRY(scb_filter_precompute(filter));
    const size_t room = *size;
    *size = size_of(&filter->program);
    if (!buffer)
        return 0;
    if (room < *size)
        return -ERANGE;
    memcpy(buffer, filter->program.filter, *size);
    return 0;
}

static uint32_t flags_of(const struct filter *filter)
{
    const uint32_t *attributes = filter->attributes;
    uint32_t flags = 0;
    if (attributes[ATTRIBUTE_TSYNC])
        flags |= SCBPF_FLAG_TSYNC;
    if (attributes[ATTRIBUTE_LOG])
        flags |= SCBPF_FLAG_LOG;
    if (attributes[ATTRIBUTE_SPEC_ALLOW])
        flags |= SCBPF_FLAG_SPEC_ALLOW;

    /* A thread can have only one listener, so later filters ask for none. */
    if (!filter->notifies || scb_listener() >= 0 || !scb_kernel_has(FEATURE_NOTIFY))
        return flags;
    flags |= SCBPF_FLAG_NEW_LISTENER;
    if (attributes[ATTRIBUTE_TSYNC])
        flags |= FLAG_TSYNC_ESRCH;
    if (attributes[ATTRIBUTE_WAIT_KILLABLE])
        flags |= SCBPF_FLAG_WAIT_KILLABLE_RECV;
    return flags;
}

/* 0, or the kernel's negative errno. Once the filter is in place, this makes no syscall. */
static int install(const struct filter *filter)
{
    if (filter->attributes[ATTRIBUTE_NO_NEW_PRIVS] &&
        prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0)
        return -errno;
    if (!scb_kernel_has(FEATURE_SYSCALL))
        return prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter->program, 0L, 0L) < 0
                   ? -errno
                   : 0;
    const uint32_t flags = flags_of(filter);
    const long result = scb_set_filter(flags, &filter->program);
    if (result < 0)
        return (int)result;
    if (!(flags & SCBPF_FLAG_NEW_LISTENER))
        return result ? -ESRCH : 0; /* it is the thread that could not sync */
    scb_set_listener((int)result);
    return 0;
}

/* libseccomp passes on only these, and callers such as systemd take the rest, as EFAULT, for fatal.
 */
static bool is_passed_on(int error)
{
    static const uint8_t known[] = {EACCES, ECANCELED, EDOM,       EEXIST, EINVAL,
                                    ENOENT, ENOMEM,    EOPNOTSUPP, ERANGE};
    return -error <= UINT8_MAX && memchr(known, -error, sizeof known);
}

int seccomp_load(struct filter *filter)
{
    if (!is_usable(filter))
        return -EINVAL;
    const int made = make_program(filter);
    if (made < 0 && made != -E2BIG)
        return compile_error(made);
    /* A program that is too long fails as it would in the kernel. */
    const int installed = made < 0 ? -EINVAL : install(filter);
    if (installed == 0) {
        filter->loaded = true;
        return 0;
    }
    const int error = scb_filter_system_error(filter, installed);
    if (installed == -ESRCH)
        return -ESRCH;
    return is_passed_on(error) ? error : -EFAULT;
}
