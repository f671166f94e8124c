/* Adding rules. Each is checked here, because callers rely on errors at the call that causes them.
 */
#include <stdarg.h>

#include "dropin/filter.h"
#include "dropin/names.h"

/* Room for a runtime's default profile. Pages that stay unused cost nothing. */
enum { USUAL_RULES = 512 };

struct draft {
    struct added_rule rule;
    struct condition conditions[ARG_COUNT];
    bool is_native; /* the caller's number is the one that the native ABI has for the name */
};

/* Between -1 and the pseudo numbers, none is valid. */
static bool is_syscall(const struct filter *filter, int number)
{
    return number >= 0 || number <= -100 ||
           (number == -1 && filter->attributes[ATTRIBUTE_MINUS_ONE]);
}

/* A number is the native ABI's, and reaches the others by its name. -1 is the same on all. */
static inline int read_syscall(const struct filter *filter, int number, struct draft *draft)
{
    const struct abi *native = scb_abi_native();
    const int name = scb_name_of_number(native, number);
    draft->is_native = name >= 0 && (number >= 0 || scb_number_of_name(native, name) == number);
    draft->rule.is_number = name < 0;
    draft->rule.syscall = (uint32_t)(name < 0 ? number : name);
    draft->rule.abis = filter->contents.abis;
    const bool only_native = filter->contents.abis == abi_bit(native);
    return draft->is_native || number == -1 || only_native ? 0 : -EFAULT;
}

/* Puts them in the order of their arguments. */
static int read_conditions(const struct scmp_arg_cmp *args, unsigned count, struct draft *draft)
{
    unsigned tested = 0;
    for (unsigned i = 0; i < count; i++) {
        if (args[i].arg >= ARG_COUNT || tested >> args[i].arg & 1 || args[i].op - 1 > OP_MASKED_EQ)
            return -EINVAL;
        tested |= 1U << args[i].arg;
    }
    for (const struct scmp_arg_cmp *arg = args; count && arg < args + count; arg++) {
        const int earlier = __builtin_popcount(tested & ((1U << arg->arg) - 1));
        struct condition *condition = &draft->conditions[earlier];
        *condition = (struct condition){
            .value = arg->datum_a, .index = (uint8_t)arg->arg, .op = (uint8_t)(arg->op - 1)};
        if (condition->op == OP_MASKED_EQ)
            condition->expected = arg->datum_a & arg->datum_b;
    }
    draft->rule.condition_count = (uint8_t)count;
    return 0;
}

/* An exact rule is for one ABI, and must say there all that it says. */
static int check_exact(const struct draft *draft, int number)
{
    if (number < -1 && !draft->is_native)
        return -EDOM;
    if (draft->rule.is_number)
        return 0;
    const struct abi *abi = &scb_abis[__builtin_ctz(draft->rule.abis)];
    const int name = (int)draft->rule.syscall;
    if (scb_multiplexed_on(abi, name))
        return draft->rule.condition_count ? -EINVAL : 0;
    return slot_of_index(abi, name) < 0 ? -EDOM : 0;
}

static bool same_syscall(const struct added_rule *a, const struct added_rule *b)
{
    return a->syscall == b->syscall && a->is_number == b->is_number;
}

/* Whether two rules are EQ conditions alone, on the same arguments. Neither can cover the other. */
static bool differ_only_in_values(const struct rule *a, const struct rule *b)
{
    bool alike = a->count == b->count;
    for (uint32_t i = 0; alike && i < a->count; i++)
        alike = a->conditions[i].index == b->conditions[i].index && a->conditions[i].op == OP_EQ &&
                b->conditions[i].op == OP_EQ;
    return alike;
}

/* Whether libseccomp keeps the rule's conditions on the ABI, and away from other names' rules. */
static bool stands_alone(const struct draft *draft, const struct abi *abi)
{
    for (unsigned i = 0; i < draft->rule.condition_count; i++)
        if (draft->conditions[i].op == OP_MASKED_EQ &&
            !(draft->conditions[i].value & abi_width(abi)))
            return false;
    if (draft->rule.is_number)
        return true;
    const int name = (int)draft->rule.syscall;
    const int slot = slot_of_index(abi, name);
    if (slot < 0 || is_multiplexer(draft->rule.syscall) || scb_multiplexed_on(abi, name))
        return false;
    const struct table_row *row = &table_of(abi).rows[slot];
    return row->name == row->other_name;
}

/*
 * Whether libseccomp is sure to refuse the rule: an earlier one has the very same conditions and
 * another action. If any other rule may cover the two, it may accept both, and profiles rely on
 * that.
 */
static bool contradicts(const struct contents *contents, const struct draft *draft)
{
    const struct rule own = {.conditions = draft->conditions, .count = draft->rule.condition_count};
    uint32_t contradicted = 0;
    uint32_t in_doubt = 0;
    size_t first_condition = contents->conditions.count;
    /* Before the first rule that has conditions, there can be no twin, only doubt. */
    for (size_t i = contents->rules.count; own.count && i && (first_condition || contradicted);) {
        const struct added_rule *added = &contents->rules.items[--i];
        first_condition -= added->condition_count;
        if (!same_syscall(added, &draft->rule))
            continue;
        const struct rule other = {.conditions = &contents->conditions.items[first_condition],
                                   .count = added->condition_count};
        if (scb_compare_conditions(&own, &other) == 0)
            contradicted |= added->verdict != draft->rule.verdict ? added->abis : 0;
        else if (!differ_only_in_values(&own, &other))
            in_doubt |= added->abis;
    }
    for (uint32_t abis = contradicted & ~in_doubt; abis; abis &= abis - 1)
        if (stands_alone(draft, &scb_abis[__builtin_ctz(abis)]))
            return true;
    return false;
}

/*
 * A compile runs most of its code once, and would wait for memory at each line of it. So each rule
 * asks for a few lines ahead of time; asking for all at once gains much less. Where the code lies
 * is only a guess at the linker's order, which does no harm if wrong: a prefetch never faults.
 * GCC would drop a call to this, as having no effect.
 */
__attribute__((always_inline)) static inline void prefetch_compiler(size_t rule)
{
    enum { LINE = 64, PER_RULE = 4 * LINE, CODE_SIZE = 80 * 1024 };
    const uintptr_t start = (uintptr_t)scb_filter_policy + rule * PER_RULE % CODE_SIZE;
    for (uintptr_t at = 0; at < PER_RULE; at += LINE)
        __builtin_prefetch((const void *)(start + at)); /* NOLINT(performance-no-int-to-ptr) */
}

static int keep(struct filter *filter, const struct draft *draft)
{
    struct contents *contents = &filter->contents;
    TRY(RESERVE_AND_FREE(&filter->arena, &contents->rules,
                         contents->rules.capacity ? 1 : USUAL_RULES));
    TRY(RESERVE_AND_FREE(&filter->arena, &contents->conditions, draft->rule.condition_count));
    prefetch_compiler(contents->rules.count);
    contents->rules.items[contents->rules.count++] = draft->rule;
    for (unsigned i = 0; i < draft->rule.condition_count; i++)
        contents->conditions.items[contents->conditions.count++] = draft->conditions[i];
    filter->notifies |= draft->rule.verdict == SECCOMP_RET_USER_NOTIF;
    scb_filter_changed(filter);
    return 0;
}

static int add_rule(struct filter *filter, uint32_t action, int syscall, unsigned count,
                    const struct scmp_arg_cmp *args, bool exact)
{
    if (count > ARG_COUNT || (count && !args) || !is_usable(filter) ||
        !is_syscall(filter, syscall) ||
        (action != SECCOMP_RET_ALLOW && !scb_filter_takes(filter, action)))
        return -EINVAL;
    if (action == filter->attributes[ATTRIBUTE_DEFAULT_ACTION])
        return -EACCES;
    if (exact && __builtin_popcount(filter->contents.abis) > 1)
        return -EOPNOTSUPP;

    struct draft draft;
    draft.rule.verdict = action;
    TRY(read_conditions(args, count, &draft));
    TRY(read_syscall(filter, syscall, &draft));
    if (exact)
        TRY(check_exact(&draft, syscall));
    return contradicts(&filter->contents, &draft) ? -EEXIST : keep(filter, &draft);
}

static int add_listed(struct filter *filter, uint32_t action, int syscall, unsigned count,
                      va_list list, bool exact)
{
    struct scmp_arg_cmp args[ARG_COUNT];
    for (unsigned i = 0; count <= ARG_COUNT && i < count; i++)
        args[i] = va_arg(list, struct scmp_arg_cmp);
    return add_rule(filter, action, syscall, count, args, exact);
}

int seccomp_rule_add(struct filter *filter, uint32_t action, int syscall, unsigned count, ...)
{
    va_list list;
    va_start(list, count);
    const int result = add_listed(filter, action, syscall, count, list, false);
    va_end(list);
    return result;
}

int seccomp_rule_add_exact(struct filter *filter, uint32_t action, int syscall, unsigned count, ...)
{
    va_list list;
    va_start(list, count);
    const int result = add_listed(filter, action, syscall, count, list, true);
    va_end(list);
    return result;
}

int seccomp_rule_add_array(struct filter *filter, uint32_t action, int syscall, unsigned count,
                           const struct scmp_arg_cmp *args)
{
    return add_rule(filter, action, syscall, count, args, false);
}

int seccomp_rule_add_exact_array(struct filter *filter, uint32_t action, int syscall,
                                 unsigned count, const struct scmp_arg_cmp *args)
{
    return add_rule(filter, action, syscall, count, args, true);
}

/* A hint, which a search tree has no use for. */
int seccomp_syscall_priority(struct filter *filter, int syscall, uint8_t priority)
{
    (void)priority;
    if (!is_usable(filter) || !is_syscall(filter, syscall))
        return -EINVAL;
    struct draft unused;
    return read_syscall(filter, syscall, &unused);
}
