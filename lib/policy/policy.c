/* Applies rules 3 to 8 of docs/meaning.md. */
#include "policy/policy.h"

#include <errno.h>

#include "names/errnos.h"
#include "names/verdict.h"
#include "policy/order.h"

struct collector {
    const struct profile *profile;
    struct abi_policy *part;
    struct arena *arena;
    VECTOR(struct rule) rules;
    int last_named; /* a slot */
};

/* `call` is NULL unless the rules are for a multiplexer. */
static int add_rules(struct collector *collector, uint32_t entry, uint32_t slot,
                     const struct multiplexed *call)
{
    for (uint32_t i = 0; i < alternatives(&collector->profile->entries[entry]); i++) {
        struct rule rule = scb_rule_of(collector->profile, entry, i);
        rule.slot = slot;
        if (call)
            TRY(scb_rule_multiplex(&rule, call, collector->arena));
        TRY(PUSH(collector->arena, &collector->rules, rule));
    }
    return 0;
}

static int collect_entry(struct collector *collector, uint32_t index)
{
    const struct entry *entry = &collector->profile->entries[index];
    const uint32_t fallback = collector->profile->default_verdict;
    const int16_t *slots = scb_table_slots(collector->part->abi->column);
    uint32_t *verdicts = collector->part->verdicts;
    for (uint32_t i = 0; i < entry->name_count; i++) {
        const int slot = entry->names[i].index < 0 ? -1 : slots[entry->names[i].index];
        if (slot > collector->last_named)
            collector->last_named = slot;
        if (slot < 0 || entry->verdict == fallback || verdicts[slot] != fallback)
            continue;
        if (entry->condition_count)
            TRY(add_rules(collector, index, (uint32_t)slot, NULL));
        else
            verdicts[slot] = entry->verdict;
    }
    return 0;
}

/* Adds the rules that are, or are not, conditional to the multiplexers in `slots`. A call is
 * settled by its first unconditional rule. */
static int collect_multiplexed(struct collector *collector, const int slots[MUX_COUNT],
                               bool conditional, bool settled[MULTIPLEXED_COUNT])
{
    const struct profile *profile = collector->profile;
    for (uint32_t index = 0; index < profile->entry_count; index++) {
        const struct entry *entry = &profile->entries[index];
        if (entry->left_out || entry->verdict == profile->default_verdict ||
            (entry->condition_count != 0) != conditional)
            continue;
        for (uint32_t i = 0; i < entry->name_count; i++) {
            const char *name = entry->names[i].text;
            const struct multiplexed *call = name ? scb_multiplexed_find(name) : NULL;
            if (!call || slots[call->multiplexer] < 0 || settled[call - scb_multiplexed])
                continue;
            settled[call - scb_multiplexed] = !conditional;
            TRY(add_rules(collector, index, (uint32_t)slots[call->multiplexer], call));
        }
    }
    return 0;
}

static int collect_multiplexers(struct collector *collector)
{
    int slots[MUX_COUNT];
    bool needed = false;
    for (unsigned i = 0; i < MUX_COUNT; i++) {
        slots[i] = slot_of_name(collector->part->abi, multiplexer_name(i));
        if (slots[i] >= 0 &&
            collector->part->verdicts[slots[i]] != collector->profile->default_verdict)
            slots[i] = -1;
        needed |= slots[i] >= 0;
    }
    if (!needed)
        return 0;
    bool settled[MULTIPLEXED_COUNT] = {0};
    TRY(collect_multiplexed(collector, slots, false, settled));
    return collect_multiplexed(collector, slots, true, settled);
}

static bool lets_calls_through(uint32_t verdict)
{
    return leniency(verdict) >= leniency(SECCOMP_RET_TRACE);
}

static int build_part(struct abi_policy *part, const struct profile *profile, bool enosys,
                      struct arena *arena)
{
    part->table = table_of(part->abi);
    part->verdicts = NEW(arena, uint32_t, part->table.count);
    if (!part->verdicts)
        return -ENOMEM;
    for (uint32_t slot = 0; slot < part->table.count; slot++)
        part->verdicts[slot] = profile->default_verdict;

    struct collector collector = {profile, part, arena, {0}, -1};
    for (uint32_t index = 0; index < profile->entry_count; index++)
        if (!profile->entries[index].left_out)
            TRY(collect_entry(&collector, index));
    TRY(collect_multiplexers(&collector));
    if (enosys && !lets_calls_through(profile->default_verdict) && collector.last_named >= 0)
        part->enosys_after = part->table.rows[collector.last_named].number;

    /* An unconditional rule also beats the conditional ones before it. */
    part->rules = collector.rules.items;
    for (size_t i = 0; i < collector.rules.count; i++)
        if (part->verdicts[part->rules[i].slot] == profile->default_verdict)
            part->rules[part->rule_count++] = part->rules[i];
    return scb_order_rules(part->rules, &part->rule_count, abi_width(part->abi), arena);
}

int scb_policy_build(struct policy *policy, const struct profile *profile, bool enosys,
                     struct arena *arena, struct report *report)
{
    const struct abi *abis[FAMILY_LIMIT];
    *policy = (struct policy){.default_verdict = profile->default_verdict,
                              .abi_count = scb_covered_abis(profile, abis)};
    for (size_t i = 0; i < policy->abi_count; i++) {
        policy->abis[i].abi = abis[i];
        const int result = build_part(&policy->abis[i], profile, enosys, arena);
        if (result == -E2BIG)
            return FAIL(report, CODE_TOO_COMPLEX, MEMBER(profile->root, "syscalls"),
                        "too many rules with different errnos meet in one syscall");
        TRY(result);
    }
    return 0;
}

struct rule_list scb_rules_of(const struct abi_policy *part, uint32_t slot)
{
    size_t low = 0;
    size_t high = part->rule_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (part->rules[middle].slot < slot)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < part->rule_count && part->rules[high].slot == slot)
        high++;
    return (struct rule_list){high > low ? &part->rules[low] : NULL, high - low};
}

uint32_t scb_unmatched(const struct abi_policy *part, uint32_t number, uint32_t otherwise)
{
    /* s390 passes the numbers that it does not know through syscall 0. */
    const bool unknown =
        number > part->enosys_after || (number == 0 && part->abi->family == ABI_S390);
    return part->enosys_after && unknown ? SECCOMP_RET_ERRNO | scb_enosys(part->abi) : otherwise;
}

bool scb_policy_notifies(const struct policy *policy)
{
    bool notifies = policy->default_verdict == SECCOMP_RET_USER_NOTIF;
    for (const struct abi_policy *part = policy->abis; part < policy->abis + policy->abi_count;
         part++) {
        for (uint32_t slot = 0; slot < part->table.count; slot++)
            notifies |= part->verdicts[slot] == SECCOMP_RET_USER_NOTIF;
        for (size_t i = 0; i < part->rule_count; i++)
            notifies |= part->rules[i].verdict == SECCOMP_RET_USER_NOTIF;
    }
    return notifies;
}

const struct abi_policy *scb_policy_part(const struct policy *policy, const struct abi *abi)
{
    for (size_t i = 0; i < policy->abi_count; i++)
        if (policy->abis[i].abi == abi)
            return &policy->abis[i];
    return NULL;
}
