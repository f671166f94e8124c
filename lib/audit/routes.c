/* Other ways to make a denied call: another ABI, a multiplexer, io_uring. */
#include "audit/auditor.h"
#include "names/errnos.h"

enum { NAMES_SHOWN = 6 };

/* A program that does not test the architecture, or x32's bit, applies the target's numbers to
 * another ABI's calls. */
static int check_other_abi(struct auditor *auditor, const struct abi_summary *other, bool *found)
{
    const struct summary *first = NULL;
    struct name_list names = {0};
    for (const struct summary *each = other->syscalls; each < other->syscalls + other->count;
         each++) {
        const struct summary *own = scb_summary_of(auditor, target_of(auditor), each->index);
        if (!each->may_run || !always_denied(own) || is_multiplexer(each->index))
            continue;
        scb_list_add(&names, each->name);
        first = first ? first : each;
    }
    *found = first != NULL;
    if (!first)
        return 0;
    struct text remedy = {0};
    scb_append(&remedy, "make the filter deny every call of %s, or give that ABI the same rules",
               other->abi->public.name);
    return scb_add_finding(auditor,
                           (struct finding){CODE_SIBLING_CALL, SCBPF_WARNING,
                                            .remedy = remedy.chars, .syscalls = &names},
                           "what is denied on %s is allowed on %s, for %s: %s",
                           target_of(auditor)->public.name, other->abi->public.name,
                           scb_list_text(&names, NAMES_SHOWN).chars,
                           scb_sample_text(auditor, first, &first->running).chars);
}

int scb_check_other_abis(struct auditor *auditor)
{
    /* A profile gives every ABI the same rules. */
    if (auditor->profile)
        return 0;
    size_t kept = 1;
    for (size_t i = 1; i < auditor->abi_count; i++) {
        bool found;
        TRY(check_other_abi(auditor, &auditor->abis[i], &found));
        if (!found)
            auditor->abis[kept++] = auditor->abis[i];
    }
    auditor->abi_count = kept;
    return 0;
}

/* The denial that a multiplexer would get round, or NULL. A filter that is older than an ABI's
 * direct calls denies them without meaning to, so the target's count first. */
static const struct summary *denied_directly(const struct auditor *auditor, const struct abi *abi,
                                             const struct multiplexed *call)
{
    const struct summary *direct = scb_summary_of(auditor, target_of(auditor), call->name);
    if (!direct)
        direct = scb_summary_of(auditor, abi, call->name);
    return direct && direct->may_be_denied ? direct : NULL;
}

static int check_multiplexer(struct auditor *auditor, void *data)
{
    const struct summary *multiplexer = data;
    struct sets *sets = &auditor->sets;
    const bdd running = scb_calls_of(auditor, multiplexer, runs);
    /* The upper half of ipc's number is a version. */
    const uint64_t number_bits = multiplexer->index == NAME_ipc ? UINT16_MAX : UINT32_MAX;
    const struct summary *first = NULL;
    struct sample sample = {0};
    struct name_list names = {0};
    for (const struct multiplexed *call = scb_multiplexed;
         call < scb_multiplexed + MULTIPLEXED_COUNT; call++) {
        const struct summary *direct = denied_directly(auditor, multiplexer->abi, call);
        if (call->multiplexer != multiplexer->index || !direct)
            continue;
        const bdd open = set_and(sets, running, calls_with(sets, 0, number_bits, call->call));
        if (open == BDD_NONE)
            continue;
        scb_list_add(&names, direct->name);
        if (!first) {
            first = direct;
            sample = scb_sample(auditor, multiplexer, open);
        }
    }
    TRY(sets->bdds.error);
    if (!first)
        return 0;

    /* A rule with the default's errno would be dropped, and leave the inherited ones in force. */
    const uint32_t error = auditor->default_verdict == (SECCOMP_RET_ERRNO | EPERM) ? EACCES : EPERM;
    struct text remedy = {0};
    scb_append(&remedy,
               "give %s one rule, with SCMP_ACT_ERRNO, errnoRet %u and no conditions; programs "
               "for %s then need a C library that makes the direct calls%s",
               multiplexer->name, error, multiplexer->abi->public.name,
               scb_lost_rules_guard(auditor,
                                    &(struct name_list){.names = {multiplexer->name}, .count = 1}));
    return scb_add_finding(auditor,
                           (struct finding){CODE_MULTIPLEXER_BYPASS, SCBPF_WARNING,
                                            scb_place_of(auditor, multiplexer, sample.args),
                                            remedy.chars, &names},
                           "%s makes the denied calls of %s: %s, but %s", multiplexer->name,
                           scb_list_text(&names, NAMES_SHOWN).chars,
                           scb_sample_text(auditor, first, &first->denied).chars,
                           scb_sample_text(auditor, multiplexer, &sample).chars);
}

int scb_check_multiplexers(struct auditor *auditor)
{
    static const uint16_t names[] = {NAME_socketcall, NAME_ipc};
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        const size_t before = auditor->report->count;
        for (size_t i = 0; i < auditor->abi_count && auditor->report->count == before; i++) {
            const struct summary *each = scb_summary_of(auditor, auditor->abis[i].abi, names[n]);
            if (each && each->may_run)
                TRY(scb_run_step(auditor, each, check_multiplexer, unconst(each)));
        }
    }
    return 0;
}

/* The syscalls whose work a ring does, each with its operation in <linux/io_uring.h>. Those that
 * only wait or close are left out. */
static const struct {
    uint16_t name;
    char operation[16];
} operations[] = {
    {NAME_socket, "SOCKET"},
    {NAME_connect, "CONNECT"},
    {NAME_bind, "BIND"},
    {NAME_listen, "LISTEN"},
    {NAME_accept, "ACCEPT"},
    {NAME_accept4, "ACCEPT"},
    {NAME_sendto, "SEND"},
    {NAME_sendmsg, "SENDMSG"},
    {NAME_recvfrom, "RECV"},
    {NAME_recvmsg, "RECVMSG"},
    {NAME_shutdown, "SHUTDOWN"},
    {NAME_setsockopt, "URING_CMD"},
    {NAME_getsockopt, "URING_CMD"},
    {NAME_getsockname, "URING_CMD"},
    {NAME_getpeername, "URING_CMD"},
    {NAME_sendmmsg, "SENDMSG"},
    {NAME_recvmmsg, "RECVMSG"},
    {NAME_open, "OPENAT"},
    {NAME_openat2, "OPENAT2"},
    {NAME_openat, "OPENAT"},
    {NAME_creat, "OPENAT"},
    {NAME_mkdir, "MKDIRAT"},
    {NAME_mkdirat, "MKDIRAT"},
    {NAME_rmdir, "UNLINKAT"},
    {NAME_unlink, "UNLINKAT"},
    {NAME_unlinkat, "UNLINKAT"},
    {NAME_rename, "RENAMEAT"},
    {NAME_renameat, "RENAMEAT"},
    {NAME_renameat2, "RENAMEAT"},
    {NAME_link, "LINKAT"},
    {NAME_linkat, "LINKAT"},
    {NAME_symlink, "SYMLINKAT"},
    {NAME_symlinkat, "SYMLINKAT"},
    {NAME_setxattr, "SETXATTR"},
    {NAME_fsetxattr, "FSETXATTR"},
    {NAME_getxattr, "GETXATTR"},
    {NAME_fgetxattr, "FGETXATTR"},
    {NAME_setxattrat, "SETXATTR"},
    {NAME_getxattrat, "GETXATTR"},
    {NAME_ftruncate, "FTRUNCATE"},
    {NAME_fallocate, "FALLOCATE"},
    {NAME_read, "READ"},
    {NAME_readv, "READV"},
    {NAME_write, "WRITE"},
    {NAME_writev, "WRITEV"},
    {NAME_splice, "SPLICE"},
    {NAME_tee, "TEE"},
    {NAME_fsync, "FSYNC"},
    {NAME_madvise, "MADVISE"},
    {NAME_pread64, "READ"},
    {NAME_preadv, "READV"},
    {NAME_preadv2, "READV"},
    {NAME_pwrite64, "WRITE"},
    {NAME_pwritev, "WRITEV"},
    {NAME_pwritev2, "WRITEV"},
    {NAME_fdatasync, "FSYNC"},
    {NAME_sync_file_range, "SYNC_FILE_RANGE"},
    {NAME_fadvise64, "FADVISE"},
    {NAME_statx, "STATX"},
    {NAME_stat, "STATX"},
    {NAME_lstat, "STATX"},
    {NAME_newfstatat, "STATX"},
    {NAME_epoll_ctl, "EPOLL_CTL"},
    {NAME_pipe, "PIPE"},
    {NAME_pipe2, "PIPE"},
};

int scb_check_io_uring(struct auditor *auditor)
{
    const struct abi *target = target_of(auditor);
    const struct summary *setup = scb_summary_of(auditor, target, NAME_io_uring_setup);
    if (!setup || !setup->may_run)
        return 0;
    const struct summary *first = NULL;
    const char *operation = NULL;
    struct name_list names = {0};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        const struct summary *each = scb_summary_of(auditor, target, operations[i].name);
        if (!scb_singled_out(auditor, each))
            continue;
        scb_list_add(&names, each->name);
        if (!first) {
            first = each;
            operation = operations[i].operation;
        }
    }
    if (!first)
        return 0;
    struct text remedy = {0};
    scb_append(&remedy,
               "give io_uring_setup one rule, with SCMP_ACT_ERRNO and errnoRet %u (ENOSYS)",
               scb_enosys(target));
    return scb_add_finding(
        auditor,
        (struct finding){CODE_SIBLING_CALL, SCBPF_WARNING,
                         scb_place_of(auditor, first, first->denied.args), remedy.chars, &names},
        "io_uring does the work of %s, by operations such as IORING_OP_%s that no "
        "filter sees: %s",
        scb_list_text(&names, NAMES_SHOWN).chars, operation,
        scb_sample_text(auditor, setup, &setup->running).chars);
}
