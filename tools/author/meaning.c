#include "author/meaning.h"

#include "base/limits.h"
#include "names/errnos.h"
#include "names/verdict.h"
#include "policy/order.h"
#include "proof/conditions.h"

const struct meaning *meaning_of_profile(const struct profile *profile, struct arena *arena)
{
    struct meaning *meaning = TAKE(arena, struct meaning, 1);
    meaning->profile = *profile;
    for (enum reading reading = 0; reading < READING_BOTH; reading++)
        must(scb_rulebook_of(&meaning->books[reading], &meaning->profile, reading, arena));
    return meaning;
}

const struct meaning *meaning_of(const struct document *document, const struct scbpf_target *target,
                                 struct arena *arena)
{
    const struct profile profile = profile_of(document, target, arena);
    return meaning_of_profile(&profile, arena);
}

const struct abi *abi_with(const struct profile *profile, uint32_t name)
{
    const struct abi *abis[FAMILY_LIMIT];
    const size_t count = scb_covered_abis(profile, abis);
    for (size_t i = 0; i < count; i++)
        if (slot_of_index(abis[i], (int)name) >= 0)
            return abis[i];
    const struct multiplexed *call = scb_multiplexed_find((int)name);
    return call ? abi_with(profile, call->multiplexer) : NULL;
}

static struct rule_list ruling_list(const struct rulebook *book, const struct abi *abi,
                                    uint32_t name, struct arena *arena)
{
    struct rulebook lender = *book;
    lender.arena = arena;
    struct ruling ruling;
    if (must(scb_ruling_of(&lender, abi, name, &ruling)) < 0)
        give_up("a syscall has too many rules to put in order");
    if (!ruling.unconditional)
        return ruling.rules;
    const struct rule only = {.verdict = ruling.unconditional->verdict,
                              .entry = ruling.unconditional->entry};
    return (struct rule_list){need(scb_copy(arena, &only, sizeof only)), 1};
}

struct rule_list rules_for(const struct meaning *meaning, uint32_t name, struct arena *arena)
{
    const struct rulebook *book = &meaning->books[READING_REGISTERS];
    const struct abi *abi = abi_with(&meaning->profile, name);
    if (!is_multiplexer(name) || book->pages[name].place)
        return ruling_list(book, abi ? abi : meaning->profile.target, name, arena);
    struct rule_list own = scb_rules_for(book->rules.items, book->rules.count, name);
    struct rule *rules = TAKE(arena, struct rule, own.count);
    for (size_t i = 0; i < own.count; i++)
        rules[i] = own.rules[i];
    must(scb_order_rules(rules, &own.count, UINT64_MAX, NULL, arena));
    return (struct rule_list){rules, own.count};
}

uint32_t denial_unlike(const struct profile *profile)
{
    const uint32_t enosys = SECCOMP_RET_ERRNO | scb_enosys(profile->target);
    if (profile->default_verdict == SECCOMP_RET_KILL_PROCESS)
        return SECCOMP_RET_KILL_THREAD;
    if (leniency(profile->default_verdict) < leniency(enosys))
        return SECCOMP_RET_KILL_PROCESS;
    return profile->default_verdict == enosys ? SECCOMP_RET_ERRNO | EPERM : enosys;
}

/* With `kinds`, a verdict's errno does not count. */
static bdd verdicts_of(struct bdds *bdds, const struct rulebook *book, const struct abi *abi,
                       uint32_t name, bool kinds)
{
    const uint32_t counted = kinds ? SECCOMP_RET_ACTION_FULL : UINT32_MAX;
    const struct rule_list list = ruling_list(book, abi, name, bdds->arena);
    struct rule *rules = TAKE(bdds->arena, struct rule, list.count);
    for (size_t i = 0; i < list.count; i++) {
        rules[i] = list.rules[i];
        rules[i].verdict &= counted;
    }
    return scb_rules_verdicts(bdds, (struct rule_list){rules, list.count}, 0, abi,
                              scb_bdd_value(bdds, book->default_verdict & counted));
}

static bdd combined(struct bdds *bdds, bdd a, bdd b, enum combination combination)
{
    const bdd stricter = scb_bdd_stricter(bdds, a, b);
    if (combination == INTERSECTION)
        return stricter;
    return scb_bdd_choose(bdds, scb_bdd_differ(bdds, stricter, a), a, b);
}

static unsigned departures_in(struct bdds *bdds, enum reading reading, const struct meaning *result,
                              struct goal goal, const struct abi *abi, uint32_t name)
{
    const uint32_t neutral =
        goal.combination == UNION ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ALLOW;
    const bdd exact = verdicts_of(bdds, &result->books[reading], abi, name, false);
    bdd wanted = scb_bdd_value(bdds, neutral);
    bdd unlike_all = BDD_ALL;
    for (size_t i = 0; i < goal.count; i++) {
        const struct rulebook *book = &goal.inputs[i]->books[reading];
        if (!covers(goal.inputs[i], abi))
            continue;
        wanted = combined(bdds, wanted, verdicts_of(bdds, book, abi, name, true), goal.combination);
        unlike_all =
            bdd_both(bdds, unlike_all,
                     scb_bdd_differ(bdds, exact, verdicts_of(bdds, book, abi, name, false)));
    }
    const bdd got = verdicts_of(bdds, &result->books[reading], abi, name, true);
    const bdd stricter = scb_bdd_stricter(bdds, got, wanted);
    return (stricter != got ? LOOSER : 0) | (stricter != wanted ? STRICTER : 0) |
           (unlike_all != BDD_NONE ? OTHER_DATA : 0);
}

unsigned departures(const struct meaning *result, struct goal goal, const struct abi *abi,
                    uint32_t name)
{
    SCOPED_ARENA arena = {0};
    struct bdds bdds;
    must(scb_bdds_init(&bdds, LIMIT_WORK, &arena));
    size_t weights[OPERAND_COUNT] = {0};
    scb_weigh_operands(ruling_list(&result->books[READING_REGISTERS], abi, name, &arena), weights);
    scb_bdds_order(&bdds, weights);
    const unsigned found = departures_in(&bdds, READING_REGISTERS, result, goal, abi, name) |
                           departures_in(&bdds, READING_NARROW, result, goal, abi, name);
    return must(bdds.error) ? TOO_COMPLEX : found;
}
