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

struct slot_facts {
    bool has_rules;
    uint8_t alike; /* so many of the next numbers, at least, have its verdict and no rules */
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
    struct slot_facts *slots = NEW(meaning->bdds->arena, struct slot_facts, part->table.count);
    if (!slots)
        return -ENOMEM;
    for (size_t i = 0; i < part->rules.count; i++)
        slots[part->rules.items[i].syscall].has_rules = true;
    const struct table_row *rows = part->table.rows;
    const uint32_t *verdicts = part->verdicts;
    unsigned alike = 0;
    for (size_t slot = part->table.count; slot-- > 1;) {
        const uint32_t change = (rows[slot].number - rows[slot - 1].number - 1) |
                                (verdicts[slot] ^ verdicts[slot - 1]) | slots[slot].has_rules;
        alike = (alike + 1) * !change % (UINT8_MAX + 1);
        slots[slot - 1].alike = (uint8_t)alike;
    }
    meaning->slots = slots;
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

OWN_FRAME static int ask_rules(struct meaning *meaning, const struct abi_policy *part,
                               uint32_t slot, uint32_t otherwise, bdd *verdicts)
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
                                          uint32_t number, struct stretch *stretch)
{
    const struct abi_policy *found = NULL;
    for (size_t i = 0; i < policy->abi_count; i++) {
        const struct abi *abi = policy->abis[i].abi;
        if (arch < abi->public.audit_arch)
            narrow(&stretch->last_arch, abi->public.audit_arch - 1);
        if (arch != abi->public.audit_arch)
            continue;
        narrow(&stretch->last_arch, arch);
        bool owns = true;
        if (abi->id == ABI_X86_64 || abi->id == ABI_X32) {
            if (number != NO_SYSCALL)
                narrow(&stretch->last_number, number < X32_BIT ? X32_BIT - 1 : NO_SYSCALL - 1);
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

/* The verdicts of a number in the stretch. Narrows `*last` to the numbers that have the same. */
static bdd ask_table(struct meaning *meaning, uint32_t number, uint32_t *last)
{
    const struct abi_policy *part = meaning->stretch.part;
    const uint32_t unnamed = meaning->stretch.unnamed;
    const struct table_row *rows = part->table.rows;
    const uint32_t slot = seek(meaning, number);
    if (slot == part->table.count || rows[slot].number != number) {
        if (slot < part->table.count)
            narrow(last, rows[slot].number - 1);
        return scb_bdd_value(meaning->bdds, unnamed);
    }

    const uint32_t verdict = part->verdicts[slot];
    const uint32_t otherwise = verdict == meaning->policy->default_verdict ? unnamed : verdict;
    const struct slot_facts facts = meaning->slots[slot];
    if (facts.has_rules) {
        bdd verdicts;
        if (ask_rules(meaning, part, slot, otherwise, &verdicts) < 0)
            meaning->bdds->error = -ENOMEM;
        narrow(last, number);
        return verdicts;
    }
    narrow(last, number + facts.alike);
    meaning->slot = slot + facts.alike + 1;
    return scb_bdd_value(meaning->bdds, otherwise);
}

static struct stretch stretch_from(const struct policy *policy, uint32_t arch, uint32_t number)
{
    struct stretch stretch = {NULL, arch, UINT32_MAX, number, UINT32_MAX, policy->foreign_verdict};
    const struct abi_policy *part = stretch.part = find_part(policy, arch, number, &stretch);
    if (!part)
        return stretch;
    if (part->enosys_after && number <= part->enosys_after)
        narrow(&stretch.last_number, part->enosys_after);
    const bool s390_unknown = part->abi->family == ABI_S390 && number == 0;
    if (s390_unknown)
        narrow(&stretch.last_number, 0);
    stretch.unnamed = policy->default_verdict;
    if (part->enosys_after && (number > part->enosys_after || s390_unknown))
        stretch.unnamed = SECCOMP_RET_ERRNO | scb_enosys(part->abi);
    return stretch;
}

struct region scb_meaning_ask(void *self, uint32_t arch, uint32_t number)
{
    struct meaning *meaning = self;
    struct stretch *stretch = &meaning->stretch;
    if (!stretch->part || arch != stretch->arch || number < stretch->number ||
        number > stretch->last_number) {
        *stretch = stretch_from(meaning->policy, arch, number);
        if (stretch->part && scan_part(meaning, stretch->part) < 0) {
            meaning->bdds->error = -ENOMEM;
            stretch->part = NULL;
        }
    }
    uint32_t last = stretch->last_number;
    const bdd verdicts = stretch->part ? ask_table(meaning, number, &last)
                                       : scb_bdd_value(meaning->bdds, stretch->unnamed);
    return (struct region){stretch->last_arch, last, verdicts};
}
