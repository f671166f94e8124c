#include "proof/meaning.h"

#include <linux/seccomp.h>

#include "names/errnos.h"

static bdd condition_calls(struct bdds *bdds, const struct condition *condition, uint64_t width)
{
    const struct bit_field whole = {width, condition->index, 0};
    const uint64_t value = condition->value & width;
    switch (condition->op) {
    case OP_NE:
        return scb_bdd_compare(bdds, whole, value, true, false, true);
    case OP_LT:
        return scb_bdd_compare(bdds, whole, value, true, false, false);
    case OP_LE:
        return scb_bdd_compare(bdds, whole, value, true, true, false);
    case OP_EQ:
        return scb_bdd_compare(bdds, whole, value, false, true, false);
    case OP_GE:
        return scb_bdd_compare(bdds, whole, value, false, true, true);
    case OP_GT:
        return scb_bdd_compare(bdds, whole, value, false, false, true);
    default:
        return scb_bdd_compare(bdds, (struct bit_field){value, condition->index, 0},
                               condition->expected & value, false, true, false);
    }
}

bdd scb_rule_calls(struct bdds *bdds, const struct rule *rule, const struct abi *abi)
{
    bdd calls = BDD_ALL;
    for (uint32_t i = rule->count; i-- > 0;)
        calls = bdd_both(bdds, condition_calls(bdds, &rule->conditions[i], abi_width(abi)), calls);
    return calls;
}

bdd scb_rules_verdicts(struct bdds *bdds, struct rule_list list, const struct abi *abi,
                       uint32_t otherwise)
{
    bdd verdicts = scb_bdd_value(bdds, otherwise);
    for (size_t i = list.count; i-- > 0 && !bdds->error;)
        verdicts = scb_bdd_choose(bdds, scb_rule_calls(bdds, &list.rules[i], abi),
                                  scb_bdd_value(bdds, list.rules[i].verdict), verdicts);
    return verdicts;
}

/* The part that a call falls to, or NULL. */
static const struct abi_policy *find_part(const struct policy *policy, uint32_t arch,
                                          uint32_t number, struct region *region)
{
    const struct abi_policy *found = NULL;
    for (size_t i = 0; i < policy->abi_count; i++) {
        const struct abi *abi = policy->abis[i].abi;
        if (arch < abi->public.audit_arch)
            narrow(&region->last_arch, abi->public.audit_arch - 1);
        if (arch != abi->public.audit_arch)
            continue;
        narrow(&region->last_arch, arch);
        bool owns = true;
        if (abi->id == ABI_X86_64 || abi->id == ABI_X32) {
            if (number != NO_SYSCALL)
                narrow(&region->last_number, number < X32_BIT ? X32_BIT - 1 : NO_SYSCALL - 1);
            /* Number -1 is x86_64's if the filter covers that, else x32's. */
            owns = number == NO_SYSCALL ? abi->id == ABI_X86_64 || !found
                                        : (number >= X32_BIT) == (abi->id == ABI_X32);
        }
        if (owns)
            found = &policy->abis[i];
    }
    return found;
}

/* `unnamed` is what a syscall gets that has no unconditional rule and matches no other. */
static bdd ask_table(const struct meaning *meaning, const struct abi_policy *part, uint32_t number,
                     uint32_t unnamed, struct region *region)
{
    const struct table_row *rows = part->table.rows;
    uint32_t slot = scb_slot_from(part->table, number);
    if (slot == part->table.count || rows[slot].number != number) {
        if (slot < part->table.count)
            narrow(&region->last_number, rows[slot].number - 1);
        return scb_bdd_value(meaning->bdds, unnamed);
    }
    const struct rule_list list = scb_rules_of(part, slot);
    const uint32_t verdict = part->verdicts[slot];
    while (!list.count && slot + 1 < part->table.count &&
           rows[slot + 1].number == rows[slot].number + 1 && part->verdicts[slot + 1] == verdict &&
           !scb_rules_of(part, slot + 1).count)
        slot++;
    narrow(&region->last_number, rows[slot].number);
    return scb_rules_verdicts(meaning->bdds, list, part->abi,
                              verdict == meaning->policy->default_verdict ? unnamed : verdict);
}

struct region scb_meaning_ask(void *self, uint32_t arch, uint32_t number)
{
    const struct meaning *meaning = self;
    struct region region = {UINT32_MAX, UINT32_MAX, BDD_NONE};
    const struct abi_policy *part = find_part(meaning->policy, arch, number, &region);
    if (!part) {
        region.verdicts = scb_bdd_value(meaning->bdds, SECCOMP_RET_KILL_THREAD);
        return region;
    }
    if (part->enosys_after && number <= part->enosys_after)
        narrow(&region.last_number, part->enosys_after);
    const bool s390_unknown = part->abi->family == ABI_S390 && number == 0;
    if (s390_unknown)
        narrow(&region.last_number, 0);
    uint32_t unnamed = meaning->policy->default_verdict;
    if (part->enosys_after && (number > part->enosys_after || s390_unknown))
        unnamed = SECCOMP_RET_ERRNO | scb_enosys(part->abi);
    region.verdicts = ask_table(meaning, part, number, unnamed, &region);
    return region;
}
