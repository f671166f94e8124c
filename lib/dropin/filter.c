/* Making and freeing filters; their attributes and architectures. */
#include "dropin/filter.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "dropin/kernel.h"
#include "dropin/names.h"

bool scb_filter_takes(const struct filter *filter, uint32_t action)
{
    if (action == SECCOMP_RET_USER_NOTIF && filter->attributes[ATTRIBUTE_TSYNC] &&
        !scb_kernel_has(FEATURE_TSYNC_ESRCH))
        return false;
    return scb_kernel_takes(action);
}

void scb_filter_changed(struct filter *filter)
{
    if (!filter->program.filter)
        return;
    free(filter->program.filter);
    filter->program = (struct sock_fprog){0};
}

int scb_filter_system_error(const struct filter *filter, int error)
{
    errno = -error;
    return filter->attributes[ATTRIBUTE_RAW_ERRORS] ? error : -ECANCELED;
}

static struct filter empty_filter(uint32_t default_action)
{
    return (struct filter){.attributes = {[ATTRIBUTE_DEFAULT_ACTION] = default_action,
                                          [ATTRIBUTE_FOREIGN_ACTION] = SECCOMP_RET_KILL_THREAD,
                                          [ATTRIBUTE_NO_NEW_PRIVS] = 1,
                                          [ATTRIBUTE_OPTIMIZE] = 1},
                           .notifies = default_action == SECCOMP_RET_USER_NOTIF,
                           .contents.abis = abi_bit(scb_abi_native())};
}

static void free_contents(struct filter *filter)
{
    while (filter->transaction)
        scb_transaction_end(filter);
    scb_filter_changed(filter);
    scb_arena_free(&filter->arena);
}

static void free_filter(struct filter *filter)
{
    free_contents(filter);
    free(filter);
}

/*
 * The API has callers release a filter once it is in force. Freeing its large blocks may then make
 * malloc shrink the heap, with a syscall that the filter kills; libseccomp's small ones seldom do.
 * So it waits here until the next filter is made, which needs memory anyway.
 */
static struct filter *_Atomic retired;

static void retire(struct filter *filter)
{
    filter->next_retired = retired;
    while (!atomic_compare_exchange_weak(&retired, &filter->next_retired, filter))
        continue;
}

static void free_retired(void)
{
    for (struct filter *next = atomic_exchange(&retired, NULL); next;) {
        struct filter *filter = next;
        next = filter->next_retired;
        free_filter(filter);
    }
}

struct filter *seccomp_init(uint32_t default_action)
{
    free_retired();
    /* Now, since a filter that is loaded later may forbid asking the kernel. */
    seccomp_api_get();
    scb_table_preload(scb_abi_native()->column);
    struct filter *filter = scb_kernel_takes(default_action) ? malloc(sizeof *filter) : NULL;
    if (filter)
        *filter = empty_filter(default_action);
    return filter;
}

int seccomp_reset(struct filter *filter, uint32_t default_action)
{
    if (!filter) {
        scb_kernel_forget();
        seccomp_api_get();
        return 0;
    }
    if (!scb_kernel_takes(default_action))
        return -EINVAL;
    free_contents(filter);
    *filter = empty_filter(default_action);
    return 0;
}

void seccomp_release(struct filter *filter)
{
    if (filter && filter->loaded)
        retire(filter);
    else if (filter)
        free_filter(filter);
}

static bool is_attribute(unsigned attribute)
{
    return attribute >= ATTRIBUTE_DEFAULT_ACTION && attribute < ATTRIBUTE_END;
}

int seccomp_attr_get(const struct filter *filter, unsigned attribute, uint32_t *value)
{
    if (!is_usable(filter) || !is_attribute(attribute) || !value)
        return -EINVAL;
    *value = filter->attributes[attribute];
    return 0;
}

static int need(enum feature feature)
{
    return scb_kernel_has(feature) ? 0 : -EOPNOTSUPP;
}

static int check_attribute(const struct filter *filter, enum attribute attribute, uint32_t value)
{
    switch (attribute) {
    case ATTRIBUTE_DEFAULT_ACTION:
        return -EACCES;
    case ATTRIBUTE_FOREIGN_ACTION:
        return scb_filter_takes(filter, value) ? 0 : -EINVAL;
    case ATTRIBUTE_TSYNC:
        TRY(need(FEATURE_TSYNC));
        return value && filter->notifies && !scb_kernel_has(FEATURE_TSYNC_ESRCH) ? -EINVAL : 0;
    case ATTRIBUTE_LOG:
        return need(FEATURE_LOG_FLAG);
    case ATTRIBUTE_SPEC_ALLOW:
        return need(FEATURE_SPEC_ALLOW);
    case ATTRIBUTE_OPTIMIZE: /* a list or a tree: a hint, since the program is always a tree */
        return value == 1 || value == 2 ? 0 : -EOPNOTSUPP;
    default:
        return 0;
    }
}

int seccomp_attr_set(struct filter *filter, unsigned attribute, uint32_t value)
{
    if (!is_usable(filter) || !is_attribute(attribute))
        return -EINVAL;
    TRY(check_attribute(filter, attribute, value));
    const bool is_switch = attribute != ATTRIBUTE_FOREIGN_ACTION && attribute != ATTRIBUTE_OPTIMIZE;
    filter->attributes[attribute] = is_switch ? value != 0 : value;
    if (attribute == ATTRIBUTE_FOREIGN_ACTION || attribute == ATTRIBUTE_MINUS_ONE)
        scb_filter_changed(filter);
    return 0;
}

int seccomp_arch_exist(const struct filter *filter, uint32_t token)
{
    const struct abi *abi = scb_abi_of_token(token);
    if (!filter || !abi)
        return -EINVAL;
    return filter->contents.abis & abi_bit(abi) ? 0 : -EEXIST;
}

/* One program has one byte order. */
static int check_joining(uint32_t abis, uint32_t more)
{
    if (abis && scb_abis[__builtin_ctz(abis)].public.big_endian !=
                    scb_abis[__builtin_ctz(more)].public.big_endian)
        return -EDOM;
    return abis & more ? -EEXIST : 0;
}

int seccomp_arch_add(struct filter *filter, uint32_t token)
{
    const struct abi *abi = scb_abi_of_token(token);
    if (!filter || !abi)
        return -EINVAL;
    TRY(check_joining(filter->contents.abis, abi_bit(abi)));
    filter->contents.abis |= abi_bit(abi);
    scb_filter_changed(filter);
    return 0;
}

int seccomp_arch_remove(struct filter *filter, uint32_t token)
{
    TRY(seccomp_arch_exist(filter, token));
    const uint32_t others = ~abi_bit(scb_abi_of_token(token));
    struct contents *contents = &filter->contents;
    contents->abis &= others;
    for (size_t i = 0; i < contents->rules.count; i++)
        contents->rules.items[i].abis &= others;
    scb_filter_changed(filter);
    return 0;
}

int scb_contents_append(struct contents *contents, const struct contents *from, struct arena *arena)
{
    TRY(RESERVE(arena, &contents->rules, from->rules.count));
    TRY(RESERVE(arena, &contents->conditions, from->conditions.count));
    for (size_t i = 0; i < from->rules.count; i++)
        contents->rules.items[contents->rules.count++] = from->rules.items[i];
    for (size_t i = 0; i < from->conditions.count; i++)
        contents->conditions.items[contents->conditions.count++] = from->conditions.items[i];
    contents->abis |= from->abis;
    return 0;
}

int seccomp_merge(struct filter *filter, struct filter *other)
{
    static const uint8_t must_agree[] = {ATTRIBUTE_DEFAULT_ACTION, ATTRIBUTE_NO_NEW_PRIVS,
                                         ATTRIBUTE_TSYNC};
    if (!is_usable(filter) || !is_usable(other))
        return -EINVAL;
    for (size_t i = 0; i < COUNT_OF(must_agree); i++)
        if (filter->attributes[must_agree[i]] != other->attributes[must_agree[i]])
            return -EINVAL;
    TRY(check_joining(filter->contents.abis, other->contents.abis));
    TRY(scb_contents_append(&filter->contents, &other->contents, &filter->arena));
    filter->notifies |= other->notifies;
    scb_filter_changed(filter);
    seccomp_release(other);
    return 0;
}
