#include "proof/meaning.h"

#include <linux/seccomp.h>

#include "names/errnos.h"
#include "proof/conditions.h"

/* What some rules came to. Syscalls and ABIs often have the same. */
struct answer {
    struct rule_list list;
    struct callee callee;
    enum reading reading; /* that the rules need */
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

static bool same_widths(struct callee a, struct callee b)
{
    for (unsigned i = 0; i < ARG_COUNT; i++)
        if (scb_declared_argument(a.abi, (int)a.name, i).bits !=
            scb_declared_argument(b.abi, (int)b.name, i).bits)
            return false;
    return true;
}

static bool same_question(const struct answer *a, const struct answer *b)
{
    if (a->list.count != b->list.count || abi_width(a->callee.abi) != abi_width(b->callee.abi) ||
        a->reading != b->reading || a->otherwise != b->otherwise || a->first_link != b->first_link)
        return false;
    if (a->reading != READING_REGISTERS && !same_widths(a->callee, b->callee))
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

/* Whether the stages would give the policy's verdicts, if the code followed them. */
static bool is_sound(const struct meaning *meaning, const struct answer *answer,
                     const struct stage *stages, size_t count)
{
    if (meaning->policy->reading != READING_BOTH)
        return count == 1 && stages->kind == STAGE_DECIDE && stages->reading == READING_REGISTERS &&
               stages->first == 0 && stages->end == answer->list.count;
    return scb_stages_hold(&meaning->outcomes, stages, count);
}

/* One reading alone, if that gives every call the verdict of both. */
static enum reading reading_needed(const struct meaning *meaning, const struct answer *answer)
{
    struct stage whole = {STAGE_DECIDE, READING_REGISTERS, .end = (uint32_t)answer->list.count};
    if (is_sound(meaning, answer, &whole, 1))
        return READING_REGISTERS;
    whole.reading = READING_NARROW;
    return is_sound(meaning, answer, &whole, 1) ? READING_NARROW : READING_BOTH;
}

static int answer_by_diagram(struct bdds *bdds, struct answer *answer)
{
    const struct abi *abi = answer->callee.abi;
    struct rule_list list = answer->list;
    if (answer->reading != READING_NARROW)
        answer->verdicts = scb_rules_verdicts(bdds, list, 0, abi, answer->otherwise);
    if (answer->reading == READING_REGISTERS)
        return 0;
    TRY(scb_list_narrow(&list, answer->callee, bdds->arena));
    const bdd as_read = scb_rules_verdicts(bdds, list, 0, abi, answer->otherwise);
    answer->verdicts = answer->reading == READING_NARROW
                           ? as_read
                           : scb_bdd_stricter(bdds, answer->verdicts, as_read);
    return 0;
}

static void answer_by_chain(struct meaning *meaning, const struct chain *chain,
                            struct answer *answer)
{
    if (is_sound(meaning, answer, chain->stages, chain->stage_count) &&
        scb_chain_holds(meaning->chain_machine, chain, answer->list, answer->callee,
                        answer->otherwise))
        answer->verdicts = scb_bdd_stop(meaning->bdds, answer->first_link->pc);
}

static int ask_rules(struct meaning *meaning, const struct abi_policy *part, uint32_t slot,
                     uint32_t otherwise, bdd *verdicts)
{
    struct bdds *bdds = meaning->bdds;
    *verdicts = BDD_OPEN;
    TRY(scan_rules(meaning, part, slot));
    struct rule_list list = {meaning->rules.items, meaning->rules.count};
    const struct chain *chain = find_chain(meaning->outline, part->abi, slot);
    const int arranged = chain ? scb_chain_arrange(chain, &list, bdds->arena) : 0;
    if (arranged == -ENOLINK || (chain && !scb_chain_fits(chain, list.count)))
        return 0;
    TRY(arranged);
    struct answer answer = {.list = list,
                            .callee = {part->abi, part->table.rows[slot].name},
                            .otherwise = scb_bdd_value(bdds, otherwise),
                            .first_link = chain ? chain->stages->link : NULL,
                            .verdicts = BDD_OPEN};
    if (meaning->policy->reading == READING_BOTH)
        scb_outcomes_of(&meaning->outcomes, list, answer.callee, otherwise);
    answer.reading = reading_needed(meaning, &answer);
    for (size_t i = 0; i < meaning->answers.count; i++) {
        if (same_question(&meaning->answers.items[i], &answer)) {
            *verdicts = meaning->answers.items[i].verdicts;
            return 0;
        }
    }

    if (chain)
        answer_by_chain(meaning, chain, &answer);
    else
        TRY(answer_by_diagram(bdds, &answer));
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
    const uint32_t otherwise = verdict == meaning->policy->default_verdict ? unnamed : verdict;
    if (meaning->has_rules[slot]) {
        narrow(&region->last_number, number);
        return ask_rules(meaning, part, slot, otherwise, &region->verdicts);
    }
    region->verdicts = scb_bdd_value(meaning->bdds, otherwise);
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
