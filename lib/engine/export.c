#include "engine/export.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>

#include "base/file.h"
#include "bpf/validate.h"
#include "engine/guard.h"
#include "engine/libseccomp.h"

/* More than libseccomp can export: it counts instructions in 16 bits. */
enum { EXPORT_BOUND = 65536 * sizeof(struct sock_filter) };

static void release(scmp_filter_ctx *filter)
{
    if (*filter)
        seccomp_release(*filter);
}

#define SCOPED_FILTER __attribute__((cleanup(release))) scmp_filter_ctx

static int refuse(struct text *reason, const char *what, const char *detail)
{
    scb_append(reason, "%s%s", what, detail);
    return -EOPNOTSUPP;
}

struct scmp_arg_cmp scb_libseccomp_comparison(const struct condition *condition)
{
    static const enum scmp_compare ops[] = {
        [OP_NE] = SCMP_CMP_NE,
        [OP_LT] = SCMP_CMP_LT,
        [OP_LE] = SCMP_CMP_LE,
        [OP_EQ] = SCMP_CMP_EQ,
        [OP_GE] = SCMP_CMP_GE,
        [OP_GT] = SCMP_CMP_GT,
        [OP_MASKED_EQ] = SCMP_CMP_MASKED_EQ,
    };
    /* libseccomp's own test of a multiplexed call's number is a plain EQ. */
    if (condition->inherited)
        return (struct scmp_arg_cmp){0, SCMP_CMP_EQ, condition->expected, 0};
    return (struct scmp_arg_cmp){condition->index, ops[condition->op], condition->value,
                                 condition->expected};
}

static int add_rule(scmp_filter_ctx filter, int syscall, const struct rule *rule)
{
    struct scmp_arg_cmp args[ARG_COUNT];
    for (uint32_t i = 0; i < rule->count; i++)
        args[i] = scb_libseccomp_comparison(&rule->conditions[i]);
    return seccomp_rule_add_array(filter, rule->verdict, syscall, rule->count, args);
}

/* A syscall that libseccomp does not know is left out, as runtimes leave it out. */
static int add_syscall(scmp_filter_ctx filter, const struct abi_policy *part, uint32_t slot,
                       uint32_t default_verdict, struct text *reason)
{
    const struct rule unconditional = {.verdict = part->verdicts[slot]};
    const struct rule_list list = unconditional.verdict == default_verdict
                                      ? scb_rules_of(part, slot)
                                      : (struct rule_list){&unconditional, 1};
    if (!list.count || !scb_libseccomp_knows(part->abi, slot))
        return 0;
    const char *name = name_of_slot(part->abi, slot);
    const int syscall = seccomp_syscall_resolve_name(name);
    for (size_t i = 0; i < list.count; i++) {
        if (add_rule(filter, syscall, &list.rules[i]) < 0) {
            scb_append(reason, "it refuses the rules for %s on %s", name, part->abi->public.name);
            return -EOPNOTSUPP;
        }
    }
    return 0;
}

/* The multiplexers go first: libseccomp adds each rule for a call such as socket to them too. */
static int add_syscalls(scmp_filter_ctx filter, const struct abi_policy *part,
                        uint32_t default_verdict, struct text *reason)
{
    const int multiplexers[] = {slot_of_index(part->abi, NAME_socketcall),
                                slot_of_index(part->abi, NAME_ipc)};
    for (size_t i = 0; i < COUNT_OF(multiplexers); i++)
        if (multiplexers[i] >= 0)
            TRY(add_syscall(filter, part, (uint32_t)multiplexers[i], default_verdict, reason));
    for (uint32_t slot = 0; slot < part->table.count; slot++)
        if (!is_multiplexer(part->table.rows[slot].name))
            TRY(add_syscall(filter, part, slot, default_verdict, reason));
    return 0;
}

/* Makes a filter for one ABI alone. The caller releases it, also after a failure. */
static int make_filter(const struct abi_policy *part, uint32_t default_verdict,
                       scmp_filter_ctx *filter, struct text *reason)
{
    const char *name = part->abi->public.name;
    const uint32_t token = seccomp_arch_resolve_name(name);
    if (!token)
        return refuse(reason, "it does not know the ABI ", name);
    *filter = seccomp_init(default_verdict);
    if (!*filter)
        return refuse(reason, "it refuses the default action", "");
    if (token != seccomp_arch_native() && (seccomp_arch_remove(*filter, SCMP_ARCH_NATIVE) < 0 ||
                                           seccomp_arch_add(*filter, token) < 0))
        return refuse(reason, "it refuses the ABI ", name);
    return add_syscalls(*filter, part, default_verdict, reason);
}

/* Through a memfd: nobody would drain a pipe. */
static int export_bytes(scmp_filter_ctx filter, struct arena *arena, struct program *program,
                        struct text *reason)
{
    if (!scb_may_write(EXPORT_BOUND))
        return refuse(reason, "it cannot export: ", "the file size limit is too low");
    SCOPED_FD fd = memfd_create("scbpf", MFD_CLOEXEC);
    const int result = fd < 0 ? -errno : seccomp_export_bpf(filter, fd);
    if (result < 0)
        return refuse(reason, "it cannot export: ", strerror(-result));
    const off_t size = lseek(fd, 0, SEEK_CUR);
    void *code = scb_alloc(arena, size < 0 ? 0 : (size_t)size, 1);
    if (!code)
        return -ENOMEM;
    if (size < 0 || scb_read_at(fd, code, (size_t)size, 0) < 0)
        return refuse(reason, "its export cannot be read back", "");
    program->code = code;
    program->length = (size_t)size / sizeof(struct sock_filter);
    return 0;
}

int scb_libseccomp_export(const struct policy *policy, struct arena *arena, struct program *program,
                          struct text *reason)
{
    if (scb_libseccomp_version() == DROP_IN_VERSION)
        return refuse(reason, "the libseccomp that is loaded is scbpf's own drop-in", "");
    if (!scb_safe_for_libseccomp(policy, reason))
        return -EOPNOTSUPP;

    SCOPED_FILTER merged = NULL;
    TRY(make_filter(&policy->abis[0], policy->default_verdict, &merged, reason));
    for (size_t i = 1; i < policy->abi_count; i++) {
        SCOPED_FILTER filter = NULL;
        TRY(make_filter(&policy->abis[i], policy->default_verdict, &filter, reason));
        if (seccomp_merge(merged, filter) < 0)
            return refuse(reason, "it cannot add the ABI ", policy->abis[i].abi->public.name);
        filter = NULL; /* merging has released it */
    }
    *program = (struct program){.abi = policy->abis[0].abi};
    TRY(export_bytes(merged, arena, program, reason));

    struct text problem = {0};
    if (scb_analysable(program, &problem))
        return 0;
    scb_append(reason, "its program is unusable: %s", problem.chars);
    return program->length > BPF_MAXINSNS ? -E2BIG : -EOPNOTSUPP;
}
