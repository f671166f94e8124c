#include "lint/lint.h"

#include <errno.h>

#include "base/limits.h"
#include "lint/syscalls.h"
#include "lint/widths.h"
#include "names/verdict.h"
#include "policy/narrow.h"
#include "proof/conditions.h"

struct linter {
    const struct profile *profile;
    struct report *report;
    struct syscall_index index;
    struct arena *arena;
    struct width_check widths;
    struct bdds bdds; /* zero until they are needed */
};

/* One name in one entry. */
struct site {
    uint32_t number;
    const struct entry *entry;
    const char *name;
    int index; /* of the name, in the table */
    const struct path *path;
    struct syscall *syscall;
    const struct multiplexed *call; /* if the name is a multiplexer that inherits from this call */
};

static struct text verdict_text(const struct linter *linter, uint32_t verdict)
{
    return scb_verdict_text(linter->profile->target, verdict);
}

static bool is_dropped(const struct linter *linter, const struct entry *entry)
{
    return entry->verdict == linter->profile->default_verdict;
}

/* One of an entry's rules as it bears on the site's syscall, or as written if the site is NULL. */
static int rule_at(const struct linter *linter, const struct site *site, struct rule *rule)
{
    if (site && site->call)
        TRY(scb_rule_multiplex(rule, site->call, linter->profile->default_verdict,
                               site->syscall->abi, linter->arena));
    if (site && linter->profile->reading == READING_NARROW)
        TRY(scb_rule_narrow(rule, site->syscall->abi, (uint32_t)site->index, linter->arena));
    return 0;
}

static int entry_calls(struct linter *linter, uint32_t number, const struct site *site,
                       const struct abi *abi, bdd *calls)
{
    *calls = BDD_NONE;
    for (uint32_t i = 0; i < alternatives(&linter->profile->entries[number]); i++) {
        struct rule rule = rule_of_entry(linter->profile, number, i);
        TRY(rule_at(linter, site, &rule));
        *calls = scb_bdd_choose(&linter->bdds, scb_rule_calls(&linter->bdds, &rule, abi), BDD_ALL,
                                *calls);
    }
    return linter->bdds.error;
}

static int need_diagrams(struct linter *linter)
{
    if (linter->bdds.arena)
        return 0;
    const struct rulebook *book = &linter->index.book;
    size_t weights[OPERAND_COUNT] = {0};
    scb_weigh_operands((struct rule_list){book->rules.items, book->rules.count}, weights);
    TRY(scb_bdds_init(&linter->bdds, LIMIT_LINT_WORK, linter->arena));
    scb_bdds_order(&linter->bdds, weights);
    return 0;
}

/* The rule that decides a call which some rule matches. */
static struct rule winner_of(const struct syscall *syscall, const uint64_t *args)
{
    const struct page *unconditional = syscall->ruling.unconditional;
    if (unconditional)
        return (struct rule){.verdict = unconditional->verdict, .entry = unconditional->entry};
    const struct rule *rule = syscall->ruling.rules.rules;
    while (!scb_rule_matches(rule, args, abi_width(syscall->abi)))
        rule++;
    return *rule;
}

static const char *why_it_wins(const struct rule *winner, const struct site *loser)
{
    if (!winner->count)
        return "the first rule without conditions beats every other";
    if (action_of(winner->verdict) != action_of(loser->entry->verdict))
        return "the more restrictive action wins";
    if (winner->entry > loser->number)
        return "the tightest of a ladder of bounds comes first";
    return "the first of two such actions wins";
}

static int report_conflict(struct linter *linter, const struct site *site, bdd lost, bool all_lost)
{
    uint64_t args[OPERAND_COUNT];
    scb_bdd_example(&linter->bdds, lost, args);
    const struct rule winner = winner_of(site->syscall, args);
    struct text outcome = scb_call_text(site->name, args);
    scb_append(&outcome, " gets %s from %s, not %s", verdict_text(linter, winner.verdict).chars,
               scb_path_text(ENTRY_PATH(linter->profile, winner.entry)).chars,
               verdict_text(linter, site->entry->verdict).chars);

    if (is_dropped(linter, site->entry))
        return scb_report(linter->report, CODE_DROPPED_RULE, site->path,
                          "this rule is dropped, because its action is the default: %s",
                          outcome.chars);
    return scb_report(linter->report, all_lost ? CODE_DEAD_RULE : CODE_OVERLAP, site->path,
                      "this rule %s %s, because %s: %s",
                      all_lost ? "never decides" : "loses some calls of", site->name,
                      why_it_wins(&winner, site), outcome.chars);
}

static bool escapes(const struct syscall *syscall, uint64_t value)
{
    const struct rule_list list = syscall->ruling.rules;
    const uint64_t args[ARG_COUNT] = {value, value, value, value, value, value};
    for (size_t i = 0; i < list.count; i++)
        if (scb_rule_matches(&list.rules[i], args, abi_width(syscall->abi)))
            return false;
    return true;
}

/* Tries the extremes, and values at the edges of the first few conditions. That nearly always
 * finds a call that no rule matches, and so saves building diagrams. */
static bool shows_a_gap(const struct syscall *syscall)
{
    const struct rule_list list = syscall->ruling.rules;
    for (size_t i = 0; i < 8 && i < list.count; i++) {
        const uint64_t edge = list.rules[i].conditions->value;
        if (escapes(syscall, edge - 1) || escapes(syscall, edge) || escapes(syscall, edge + 1))
            return true;
    }
    return escapes(syscall, 0) || escapes(syscall, UINT64_MAX);
}

static int check_syscall(struct linter *linter, const struct site *site)
{
    struct syscall *syscall = site->syscall;
    const uint32_t fallback = linter->profile->default_verdict;
    syscall->analysed = true;
    const struct ruling *ruling = &syscall->ruling;
    const bool may_always_match = ruling->rules.count && !syscall->any_of && !shows_a_gap(syscall);
    if (!may_always_match && !syscall->mixed_verdicts)
        return 0;
    TRY(need_diagrams(linter));
    struct bdds *bdds = &linter->bdds;
    const uint32_t otherwise = ruling->unconditional ? ruling->unconditional->verdict : fallback;
    syscall->verdicts =
        scb_rules_verdicts(bdds, ruling->rules, 0, syscall->abi, scb_bdd_value(bdds, otherwise));
    TRY(bdds->error);
    if (!may_always_match || !scb_bdd_is_value(bdds, syscall->verdicts))
        return 0;
    const uint32_t verdict = scb_bdd_evaluate(bdds, syscall->verdicts, NULL);
    if (verdict == fallback)
        return 0;
    return scb_report(
        linter->report, CODE_ALWAYS_MATCHES, site->path,
        "the conditions on %s restrict nothing: every call matches a rule and gets %s", site->name,
        verdict_text(linter, verdict).chars);
}

static int check_conflicts(struct linter *linter, const struct site *site)
{
    struct bdds *bdds = &linter->bdds;
    const struct syscall *syscall = site->syscall;
    if (!syscall->analysed)
        TRY(check_syscall(linter, site));
    if (!syscall->mixed_verdicts)
        return 0;
    bdd calls;
    TRY(entry_calls(linter, site->number, site, syscall->abi, &calls));
    const bdd others =
        scb_bdd_differ(bdds, syscall->verdicts, scb_bdd_value(bdds, site->entry->verdict));
    const bdd lost = bdd_both(bdds, calls, others);
    TRY(bdds->error);
    return lost == BDD_NONE ? 0 : report_conflict(linter, site, lost, lost == calls);
}

/* 1 or 0, or an error. */
static int can_match(const struct linter *linter, const struct site *site)
{
    for (uint32_t i = 0; i < alternatives(site->entry); i++) {
        struct rule rule = rule_of_entry(linter->profile, site->number, i);
        TRY(rule_at(linter, site, &rule));
        if (scb_rules_overlap(&rule, &rule, abi_width(site->syscall->abi)))
            return 1;
    }
    return 0;
}

/* A negative number, such as AT_FDCWD, means the same in its low word. */
static bool loses_meaning_in_32_bits(const struct condition *condition)
{
    const bool masked = condition->op == OP_MASKED_EQ;
    const uint64_t value = masked ? condition->expected : condition->value;
    return (masked && condition->value && !(uint32_t)condition->value) ||
           (value > UINT32_MAX && value < (uint64_t)INT32_MIN);
}

static int check_truncation(const struct linter *linter, const struct site *site)
{
    const struct entry *entry = site->entry;
    const struct condition *condition = entry->conditions;
    for (uint32_t i = 0; i < entry->condition_count && !is_dropped(linter, entry); i++) {
        for (size_t j = 0; loses_meaning_in_32_bits(&condition[i]) && j < linter->index.abi_count;
             j++) {
            const struct abi *abi = linter->index.abis[j];
            if (abi->public.bits == 64 || slot_of_index(abi, site->index) < 0)
                continue;
            struct condition cut = condition[i];
            cut.value &= UINT32_MAX;
            cut.expected &= UINT32_MAX;
            return scb_report(
                linter->report, CODE_VALUE_TRUNCATED, site->path,
                "%s compares only 32 bits, so there %s becomes %s", abi->public.name,
                scb_conditions_text(&(struct rule){.conditions = &condition[i], .count = 1}, "")
                    .chars,
                scb_conditions_text(&(struct rule){.conditions = &cut, .count = 1}, "").chars);
        }
    }
    return 0;
}

static int check_multiplexer(struct linter *linter, const struct site *site)
{
    const struct multiplexed *call = scb_multiplexed_find(site->index);
    const struct abi *abi = scb_index_multiplexing(&linter->index, call);
    const struct page *unconditional = site->syscall->ruling.unconditional;
    if (!abi || is_dropped(linter, site->entry) ||
        (unconditional && unconditional->entry != site->number))
        return 0;
    const char *name = scb_table_name(call->multiplexer);
    struct syscall *multiplexer;
    TRY(scb_index_find(&linter->index, call->multiplexer, &multiplexer));
    const struct page *own = multiplexer ? multiplexer->ruling.unconditional : NULL;
    if (!own && !unconditional)
        return scb_report(linter->report, CODE_MULTIPLEXER_CONDITION, site->path,
                          "on %s this rule also applies to %s(%d), where its conditions cannot "
                          "check the arguments of %s",
                          abi->public.name, name, call->call, site->name);
    if (multiplexer && !own)
        return check_conflicts(linter,
                               &(struct site){site->number, site->entry, name, call->multiplexer,
                                              site->path, multiplexer, call});
    if (!own || site->syscall->noted || (unconditional && own->verdict == site->entry->verdict))
        return 0;
    site->syscall->noted = true;
    return scb_report(linter->report, CODE_MULTIPLEXER_OPEN, site->path,
                      "on %s, %s has a rule of its own, so every %s made through it gets %s",
                      abi->public.name, name, site->name, verdict_text(linter, own->verdict).chars);
}

static int check_site(struct linter *linter, const struct site *site)
{
    if (!site->syscall && scb_name_find(site->name) < 0)
        return scb_report(linter->report, CODE_UNKNOWN_SYSCALL, site->path,
                          "no architecture has a syscall %s, so this name does nothing%s",
                          scb_quote(site->name).chars,
                          scb_suggestion(scb_syscall_nearest(site->name)).chars);
    if (!site->syscall || site->entry->left_out)
        return 0;
    if (site->entry->verdict == SECCOMP_RET_USER_NOTIF && strcmp(site->name, "write") == 0)
        TRY(scb_report(linter->report, CODE_NOTIFY_DEADLOCK, site->path,
                       "a runtime may write to hand the listener over, and would wait for ever; "
                       "runc refuses NOTIFY on write"));
    const int matches = can_match(linter, site);
    TRY(matches);
    if (!matches)
        return scb_report(linter->report, CODE_NEVER_MATCHES, site->path,
                          "no call of %s can meet this rule's conditions", site->name);
    if (linter->profile->reading != READING_NARROW)
        TRY(check_truncation(linter, site));
    if (linter->profile->reading == READING_BOTH)
        TRY(scb_check_widths(&linter->widths, site->syscall->ruling.rules,
                             (struct callee){site->syscall->abi, (uint32_t)site->index},
                             site->number, site->path));
    TRY(check_conflicts(linter, site));
    return check_multiplexer(linter, site);
}

static int check_entry(struct linter *linter, uint32_t number)
{
    const struct profile *profile = linter->profile;
    const struct entry *entry = &profile->entries[number];
    if (entry->any_of && !entry->left_out && !is_dropped(linter, entry)) {
        TRY(need_diagrams(linter));
        bdd calls;
        TRY(entry_calls(linter, number, NULL, profile->target, &calls));
        const struct rule all = {.conditions = entry->conditions, .count = entry->condition_count};
        TRY(scb_report(
            linter->report, CODE_REPEATED_INDEX, MEMBER(ENTRY_PATH(profile, number), "args"),
            "an index is repeated, so AND becomes OR: this rule gives %s if %s%s",
            verdict_text(linter, entry->verdict).chars, scb_conditions_text(&all, " or ").chars,
            calls == BDD_ALL ? ", which is every call" : ""));
    }
    for (uint32_t i = 0; i < entry->name_count && !scb_report_full(linter->report); i++) {
        struct site site = {number,
                            entry,
                            entry->names[i].text,
                            entry->names[i].index,
                            NAME_PATH(profile, number, i),
                            NULL,
                            NULL};
        if (!site.name)
            continue;
        TRY(scb_index_find(&linter->index, site.index, &site.syscall));
        TRY(check_site(linter, &site));
    }
    return 0;
}

int scb_lint(const struct profile *profile, struct report *report)
{
    SCOPED_ARENA arena = {0};
    struct linter linter = {
        .profile = profile, .report = report, .arena = &arena, .widths = {profile, report, 0}};
    TRY(scb_index_syscalls(&linter.index, profile, &arena));
    if (profile->default_verdict == SECCOMP_RET_USER_NOTIF)
        TRY(scb_report(report, CODE_NOTIFY_DEADLOCK, MEMBER(profile->root, "defaultAction"),
                       "the calls that hand the listener over would wait for ever; runc refuses "
                       "NOTIFY as the default action"));
    for (uint32_t number = 0; number < profile->entry_count; number++) {
        const int result = check_entry(&linter, number);
        if (result == -E2BIG)
            return scb_report(report, CODE_CHECK_INCOMPLETE, ENTRY_PATH(profile, number),
                              "the conditions are too complex to check for mistakes from here on; "
                              "the filter itself is proved");
        TRY(result);
    }
    return 0;
}
