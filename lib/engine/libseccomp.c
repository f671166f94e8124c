#include "engine/libseccomp.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"

/* More than libseccomp can export: it counts instructions in 16 bits. */
enum { EXPORT_BOUND = 65536 * sizeof(struct sock_filter) };

/* After each refusal, libseccomp adds all earlier rules again. */
enum { MOST_REFUSALS = 2 };

uint32_t scb_libseccomp_version(void)
{
    const struct scmp_version *version = seccomp_version();
    if (version->micro >= DROP_IN_MICRO)
        return DROP_IN_VERSION;
    return version->major << 16 | version->minor << 8 | version->micro;
}

void scb_libseccomp_known_names(uint8_t bits[KNOWN_NAMES_SIZE])
{
    memset(bits, 0, KNOWN_NAMES_SIZE);
    for (size_t i = 0; i < TABLE_NAME_COUNT; i++)
        if (seccomp_syscall_resolve_name(scb_table_name(i)) != __NR_SCMP_ERROR)
            bits[i / 8] |= (uint8_t)(1U << i % 8);
}

bool scb_libseccomp_knows(const struct abi *abi, const char *name)
{
    const uint32_t token = seccomp_arch_resolve_name(abi->public.name);
    return token && seccomp_syscall_resolve_name_arch(token, name) >= 0;
}

static int add_rule(scmp_filter_ctx filter, int syscall, const struct rule *rule)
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
    struct scmp_arg_cmp args[ARG_COUNT];
    for (uint32_t i = 0; i < rule->count; i++) {
        const struct condition condition = offered_condition(&rule->conditions[i]);
        args[i] = (struct scmp_arg_cmp){condition.index, ops[condition.op], condition.value,
                                        condition.expected};
    }
    return seccomp_rule_add_array(filter, rule->verdict, syscall, rule->count, args);
}

static int add_syscall(scmp_filter_ctx filter, const struct abi *abi, const struct offer *offer)
{
    const int syscall = seccomp_syscall_resolve_name(name_of_slot(abi, offer->slot));
    for (size_t i = 0; i < offer->list.count; i++)
        TRY(add_rule(filter, syscall, &offer->list.rules[i]));
    return 0;
}

static void feed(scmp_filter_ctx filter, struct offers *offers)
{
    unsigned refusals = 0;
    for (size_t i = 0; i < offers->syscalls.count; i++) {
        const struct offer *offer = &offers->syscalls.items[i];
        uint8_t *withheld = &offers->withheld[offer->slot];
        const int multiplexer = scb_multiplexer_slot(offers->part, offer->slot);
        if (multiplexer >= 0 && offers->withheld[multiplexer] != GIVEN) {
            *withheld = offers->withheld[multiplexer];
        } else if (refusals >= MOST_REFUSALS && offer->list.count > 1) {
            *withheld = WITHHELD_SIZE;
        } else if (add_syscall(filter, offers->part->abi, offer) < 0) {
            *withheld = WITHHELD_REFUSED;
            refusals++;
        }
    }
}

static void release(scmp_filter_ctx *filter)
{
    if (*filter)
        seccomp_release(*filter);
}

#define SCOPED_FILTER __attribute__((cleanup(release))) scmp_filter_ctx

static int trouble(struct export *export, const char *what, const char *detail)
{
    scb_append(&export->trouble, "%s%s", what, detail);
    return -EOPNOTSUPP;
}

/* Makes a filter for one ABI alone. */
static int new_filter(const struct abi *abi, uint32_t default_verdict, struct export *export,
                      scmp_filter_ctx *filter)
{
    const uint32_t token = seccomp_arch_resolve_name(abi->public.name);
    if (!token)
        return trouble(export, "it does not know the ABI ", abi->public.name);
    *filter = seccomp_init(default_verdict);
    if (!*filter)
        return trouble(export, "it refuses the default action", "");
    if (token != seccomp_arch_native() && (seccomp_arch_remove(*filter, SCMP_ARCH_NATIVE) < 0 ||
                                           seccomp_arch_add(*filter, token) < 0))
        return trouble(export, "it refuses the ABI ", abi->public.name);
    return 0;
}

/* Through a memfd: nobody would drain a pipe. */
static int export_bytes(scmp_filter_ctx filter, struct arena *arena, struct export *export)
{
    export->by_mishap = true;
    if (!scb_may_write(EXPORT_BOUND))
        return trouble(export, "it cannot export: ", "the file size limit is too low");
    SCOPED_FD fd = memfd_create("scbpf", MFD_CLOEXEC);
    const int result = fd < 0 ? -errno : seccomp_export_bpf(filter, fd);
    if (result < 0)
        return trouble(export, "it cannot export: ", strerror(-result));
    const off_t size = lseek(fd, 0, SEEK_CUR);
    void *code = scb_alloc(arena, size < 0 ? 0 : (size_t)size, 1);
    if (!code)
        return -ENOMEM;
    if (size < 0 || scb_read_at(fd, code, (size_t)size, 0) < 0)
        return trouble(export, "its export cannot be read back", "");
    export->by_mishap = false;
    export->program.code = code;
    export->program.length = (size_t)size / sizeof(struct sock_filter);
    return 0;
}

int scb_libseccomp_export(struct offers *abis, size_t count, uint32_t default_verdict,
                          struct arena *arena, struct export *export)
{
    *export = (struct export){.program.abi = abis[0].part->abi};
    SCOPED_FILTER merged = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct abi *abi = abis[i].part->abi;
        SCOPED_FILTER filter = NULL;
        TRY(new_filter(abi, default_verdict, export, &filter));
        feed(filter, &abis[i]);
        if (merged && seccomp_merge(merged, filter) < 0)
            return trouble(export, "it cannot add the ABI ", abi->public.name);
        merged = merged ? merged : filter;
        filter = NULL;
    }
    return export_bytes(merged, arena, export);
}
