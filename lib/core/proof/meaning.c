#include "proof/meaning.h"

#include <linux/seccomp.h>

#include "names/errnos.h"
#include "proof/conditions.h"

/* What some rules came to. Syscalls and ABIs often have the same. */
struct answer {
    struct rule_list list;
    uint64_t width;
    bdd otherwise;
    const struct link *first_link;
    bdd verdicts;
};

static bool same_rule(const struct rule *a, const struct rule *b)
{
    if (a->verdict != b->verdict || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!same_condition(&a->conditions[i], &b->conditions[i]))
            return false;
    return true;
}

static bool same_question(const struct answer *a, const struct answer *b)
{
    if (a->list.count != b->list.count || a->width != b->width || a->otherwise != b->otherwise ||
        a->first_link != b->first_link)
        return false;
    for (size_t i = 0; i < a->list.count; i++)
        if (!same_rule(&a->list.rules[i], &b->list.rules[i]))
            return false;
    return true;
}

/* This and the next look at every rule: lowering finds them by a search that trusts their order. */
static int scan_part(struct meaning *meaning, const struct abi_policy *part)
{
    if (meaning->scanned == part)
        return 0;
    meaning->has_rules = NEW(meaning->bdds->arena, bool, part->table.count);
    if (!meaning->has_rules)
        return -ENOMEM;
    for (size_t i = 0; i < part->rules.count; i++)
        meaning->has_rules[part->rules.items[i].syscall] = true;
    meaning->scanned = part;
    meaning->slot = 0;
    return 0;
}

static int scan_rules(struct meaning *meaning, const struct abi_policy *part, uint32_t slot)
{
    meaning->rules.count = 0;
    for (size_t i = 0; i < part->rules.count; i++)
        if (part->rules.items[i].syscall == slot)
            TRY(PUSH(meaning->bdds->arena, &meaning->rules, part->rules.items[i]));
    return 0;
}

static const struct chain *find_chain(const struct outline *outline, const struct abi *abi,
                                      uint32_t slot)
{
    for (size_t i = 0; outline && i < outline->chains.count; i++)
        if (outline->chains.items[i].abi == abi && outline->chains.items[i].slot == slot)
            return &outline->chains.items[i];
    return NULL;
}

static int ask_rules(struct meaning *meaning, const struct abi_policy *part, uint32_t slot,
                     bdd otherwise, bdd *verdicts)
{
    struct bdds *bdds = meaning->bdds;
    TRY(scan_rules(meaning, part, slot));
    struct rule_list list = {meaning->rules.items, meaning->rules.count};
    const struct chain *chain = find_chain(meaning->outline, part->abi, slot);
    const int arranged = chain ? scb_chain_arrange(chain, &list, bdds->arena) : 0;
    if (arranged == -ENOLINK) {
        *verdicts = BDD_OPEN;
        return 0;
    }
    TRY(arranged);
    struct answer answer = {list, abi_width(part->abi), otherwise, chain ? chain->first : NULL,
                            BDD_OPEN};
    for (size_t i = 0; i < meaning->answers.count; i++) {
        if (same_question(&meaning->answers.items[i], &answer)) {
            *verdicts = meaning->answers.items[i].verdicts;
            return 0;
        }
    }

    if (!chain)
        answer.verdicts = scb_rules_verdicts(bdds, list, 0, part->abi, otherwise);
    else if (scb_chain_holds(meaning->chain_machine, chain, list, otherwise))
        answer.verdicts = scb_bdd_stop(bdds, chain->first->pc);
    *verdicts = answer.verdicts;
    answer.list.rules = scb_copy(bdds->arena, list.rules, list.count * sizeof *list.rules);
    return answer.list.rules ? PUSH(bdds->arena, &meaning->answers, answer) : -ENOMEM;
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

/* The first slot of the scanned part whose number is at least this one. Sweeps ask in order. */
static uint32_t seek(struct meaning *meaning, uint32_t number)
{
    const struct syscall_table table = meaning->scanned->table;
    uint32_t slot = meaning->slot;
    if (slot && table.rows[slot - 1].number >= number)
        slot = 0;
    while (slot < table.count && table.rows[slot].number < number)
        slot++;
    return meaning->slot = slot;
}

/* `unnamed` is what a syscall gets that has no unconditional rule and matches no other. */
static int ask_table(struct meaning *meaning, const struct abi_policy *part, uint32_t number,
                     uint32_t unnamed, struct region *region)
{
    const struct table_row *rows = part->table.rows;
    TRY(scan_part(meaning, part));
    uint32_t slot = seek(meaning, number);
    if (slot == part->table.count || rows[slot].number != number) {
        if (slot < part->table.count)
            narrow(&region->last_number, rows[slot].number - 1);
        region->verdicts = scb_bdd_value(meaning->bdds, unnamed);
        return 0;
    }

    const uint32_t verdict = part->verdicts[slot];
    const bool is_default = verdict == meaning->policy->default_verdict;
    region->verdicts = scb_bdd_value(meaning->bdds, is_default ? unnamed : verdict);
    if (meaning->has_rules[slot]) {
        narrow(&region->last_number, number);
        return ask_rules(meaning, part, slot, region->verdicts, &region->verdicts);
    }
    /* The answer holds for the following numbers that are alike. */
    const uint32_t *verdicts = part->verdicts;
    const bool *has_rules = meaning->has_rules;
    for (slot++; slot < part->table.count; slot++, number++)
        if (rows[slot].number != number + 1 || verdicts[slot] != verdict || has_rules[slot])
            break;
    meaning->slot = slot;
    narrow(&region->last_number, number);
    return 0;
}

struct region scb_meaning_ask(void *self, uint32_t arch, uint32_t number)
{
    struct meaning *meaning = self;
    struct region region = {UINT32_MAX, UINT32_MAX, BDD_NONE};
    const struct abi_policy *part = find_part(meaning->policy, arch, number, &region);
    if (!part) {
        region.verdicts = scb_bdd_value(meaning->bdds, meaning->policy->foreign_verdict);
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
    if (ask_table(meaning, part, number, unnamed, &region) < 0)
        meaning->bdds->error = -ENOMEM;
    return region;
}
