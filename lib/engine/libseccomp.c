#include "engine/libseccomp.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"

/* More than libseccomp can export: it counts instructions in 16 bits. */
enum { EXPORT_BOUND = 65536 * sizeof(struct sock_filter) };

struct feeder {
    scmp_filter_ctx filter;
    uint32_t token;
    const struct abi_policy *part;
    uint32_t default_verdict;
    uint8_t *withheld;
    size_t conditions_left;
};

uint32_t scb_libseccomp_version(void)
{
    const struct scmp_version *version = seccomp_version();
    return version->major << 16 | version->minor << 8 | version->micro;
}

struct text scb_libseccomp_version_text(uint32_t version)
{
    struct text text = {0};
    scb_append(&text, "%u.%u.%u", version >> 16, version >> 8 & 0xff, version & 0xff);
    return text;
}

void scb_libseccomp_known_names(uint8_t bits[KNOWN_NAMES_SIZE])
{
    memset(bits, 0, KNOWN_NAMES_SIZE);
    for (size_t i = 0; i < TABLE_NAME_COUNT; i++)
        if (seccomp_syscall_resolve_name(scb_table_name(i)) != __NR_SCMP_ERROR)
            bits[i / 8] |= (uint8_t)(1U << i % 8);
}

/* libseccomp can loop for ever on any other shape than these: one rule, only rules with one
 * condition, or only EQ conditions. */
static bool is_safe_shape(struct rule_list list, size_t *conditions)
{
    bool only_single = true;
    bool only_equal = true;
    *conditions = 0;
    for (const struct rule *rule = list.rules; rule && rule < list.rules + list.count; rule++) {
        *conditions += rule->count;
        only_single &= rule->count == 1;
        for (uint32_t i = 0; i < rule->count; i++)
            only_equal &= rule->conditions[i].op == OP_EQ || rule->conditions[i].inherited;
    }
    return list.count == 1 || only_single || only_equal;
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
        const struct condition *condition = &rule->conditions[i];
        args[i] = (struct scmp_arg_cmp){condition->index, ops[condition->op], condition->value,
                                        condition->expected};
        /* As libseccomp itself rewrites a rule for a multiplexer. */
        if (condition->inherited)
            args[i] = SCMP_A0(SCMP_CMP_EQ, condition->expected, 0);
    }
    return seccomp_rule_add_array(filter, rule->verdict, syscall, rule->count, args);
}

static enum withheld feed_syscall(struct feeder *feeder, uint32_t slot, bool multiplexed)
{
    const struct rule unconditional = {.verdict = feeder->part->verdicts[slot]};
    struct rule_list list = {&unconditional, 1};
    if (unconditional.verdict == feeder->default_verdict)
        list = scb_rules_of(feeder->part, slot);
    if (!list.count)
        return GIVEN;

    /* It gives no number for a multiplexed call, though it knows it. */
    const char *name = name_of_slot(feeder->part->abi, slot);
    const int syscall = seccomp_syscall_resolve_name(name);
    if (!multiplexed && seccomp_syscall_resolve_name_arch(feeder->token, name) < 0)
        return WITHHELD_UNKNOWN;
    size_t conditions;
    const bool safe = is_safe_shape(list, &conditions);
    conditions *= multiplexed ? 2 : 1;
    if (!safe || conditions > feeder->conditions_left)
        return WITHHELD_SHAPE;
    feeder->conditions_left -= conditions;
    for (size_t i = 0; i < list.count; i++)
        if (add_rule(feeder->filter, syscall, &list.rules[i]) < 0)
            return WITHHELD_REFUSED;
    return GIVEN;
}

/* libseccomp adds each rule for a call such as socket to its multiplexer too. So the multiplexers
 * go first, with all the rules that meet in them, and a withheld one holds back its calls. */
static void feed(struct feeder *feeder)
{
    const struct abi_policy *part = feeder->part;
    const int multiplexers[] = {slot_of_index(part->abi, NAME_socketcall),
                                slot_of_index(part->abi, NAME_ipc)};
    for (size_t i = 0; i < COUNT_OF(multiplexers); i++)
        if (multiplexers[i] >= 0)
            feeder->withheld[multiplexers[i]] =
                (uint8_t)feed_syscall(feeder, (uint32_t)multiplexers[i], false);
    for (uint32_t slot = 0; slot < part->table.count; slot++) {
        const uint16_t name = part->table.rows[slot].name;
        if (is_multiplexer(name))
            continue;
        const struct multiplexed *call = scb_multiplexed_find(name);
        const int multiplexer = call ? slot_of_index(part->abi, call->multiplexer) : -1;
        if (multiplexer >= 0 && feeder->withheld[multiplexer] != GIVEN)
            feeder->withheld[slot] = feeder->withheld[multiplexer];
        else
            feeder->withheld[slot] = (uint8_t)feed_syscall(feeder, slot, multiplexer >= 0);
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

int scb_libseccomp_export(const struct policy *policy, size_t first, size_t count,
                          size_t conditions, struct arena *arena, struct export *export)
{
    *export = (struct export){.program.abi = policy->abis[first].abi};
    SCOPED_FILTER merged = NULL;
    for (size_t i = first; i < first + count; i++) {
        const struct abi_policy *part = &policy->abis[i];
        export->withheld[i] = NEW(arena, uint8_t, part->table.count);
        if (!export->withheld[i])
            return -ENOMEM;
        SCOPED_FILTER filter = NULL;
        TRY(new_filter(part->abi, policy->default_verdict, export, &filter));
        feed(&(struct feeder){filter, seccomp_arch_resolve_name(part->abi->public.name), part,
                              policy->default_verdict, export->withheld[i], conditions});
        if (merged && seccomp_merge(merged, filter) < 0)
            return trouble(export, "it cannot add the ABI ", part->abi->public.name);
        merged = merged ? merged : filter;
        filter = NULL;
    }
    return export_bytes(merged, arena, export);
}
