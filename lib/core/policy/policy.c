#include "policy/policy.h"

#include "base/limits.h"
#include "names/errnos.h"
#include "names/verdict.h"

static bool lets_calls_through(uint32_t verdict)
{
    return leniency(verdict) >= leniency(SECCOMP_RET_TRACE);
}

/* The highest number that the book names on an ABI, or 0. */
static uint32_t last_named(const struct rulebook *book, struct syscall_table table)
{
    for (const struct table_row *row = table.rows + table.count; row-- > table.rows;)
        if (book->pages[row->name].named || book->pages[row->other_name].named)
            return row->number;
    return 0;
}

static bool plainly_matches_all(const struct rule *rule, const struct abi *abi,
                                enum reading reading)
{
    /* The second reading does not cut a value to the ABI's width. */
    for (uint32_t i = 0; reading == READING_BOTH && i < rule->count; i++)
        if (rule->conditions[i].expected)
            return false;
    return scb_rule_has_only_empty_masks(rule, abi_width(abi));
}

static int add_ruling(struct abi_policy *part, uint32_t slot, const struct rulebook *book,
                      struct report *report)
{
    const struct table_row *row = &part->table.rows[slot];
    struct ruling ruling;
    const int result = scb_ruling_of(book, part->abi, row->name, &ruling);
    if (result == -E2BIG)
        return FAIL(report, CODE_TOO_COMPLEX, NULL,
                    "%s has more than the limit of %d rules of one action with different errnos",
                    scb_culprit_text((struct culprit){part->abi, row->number}).chars, LIMIT_RIVALS);
    TRY(result);
    if (ruling.unconditional)
        part->verdicts[slot] = ruling.unconditional->verdict;
    TRY(RESERVE(book->arena, &part->rules, ruling.rules.count));
    bool all_decided = false;
    for (size_t i = 0; i < ruling.rules.count; i++) {
        struct rule rule = ruling.rules.rules[i];
        rule.syscall = slot;
        /* A rule that no call reaches still asks for a listener. */
        if (!all_decided || rule.verdict == SECCOMP_RET_USER_NOTIF)
            part->rules.items[part->rules.count++] = rule;
        all_decided |= plainly_matches_all(&rule, part->abi, book->reading);
    }
    return 0;
}

int scb_policy_add_part(struct policy *policy, const struct abi *abi, struct syscall_table table,
                        const struct rulebook *book, struct report *report)
{
    policy->reading = book->reading;
    struct abi_policy *part = &policy->abis[policy->abi_count++];
    *part = (struct abi_policy){.abi = abi, .table = table};
    part->verdicts = NEW(book->arena, uint32_t, part->table.count);
    if (!part->verdicts)
        return -ENOMEM;
    const struct page *pages = book->pages;
    uint32_t *verdicts = part->verdicts;
    for (uint32_t slot = 0; slot < table.count; slot++) {
        verdicts[slot] = pages[table.rows[slot].name].verdict;
        if (!page_decides(pages, &table.rows[slot]))
            TRY(add_ruling(part, slot, book, report));
    }
    return 0;
}

int scb_policy_build(struct policy *policy, const struct profile *profile, enum reading reading,
                     bool enosys, struct arena *arena, struct report *report)
{
    struct rulebook book;
    TRY(scb_rulebook_of(&book, profile, reading, arena));
    const struct abi *abis[FAMILY_LIMIT];
    const size_t count = scb_covered_abis(profile, abis);
    *policy = (struct policy){.default_verdict = profile->default_verdict};
    for (size_t i = 0; i < count; i++) {
        TRY(scb_policy_add_part(policy, abis[i], table_of(abis[i]), &book, report));
        if (enosys && !lets_calls_through(profile->default_verdict))
            policy->abis[i].enosys_after = last_named(&book, policy->abis[i].table);
    }
    return 0;
}

struct rule_list scb_rules_of(const struct abi_policy *part, uint32_t slot)
{
    return scb_rules_for(part->rules.items, part->rules.count, slot);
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
        for (size_t i = 0; i < part->rules.count; i++)
            notifies |= part->rules.items[i].verdict == SECCOMP_RET_USER_NOTIF;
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
