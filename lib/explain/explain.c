#include "explain/explain.h"

#include <stdlib.h>

#include "explain/constants.h"
#include "names/verdict.h"
#include "policy/narrow.h"
#include "policy/policy.h"
#include "policy/rulebook.h"

struct candidate {
    struct rule rule;
    const struct multiplexed *call; /* if the rule names a call that goes through this syscall */
    enum scbpf_role role;
    size_t rank; /* among the rules that are tried */
};

struct explainer {
    const struct profile *profile;
    struct policy policy;
    struct arena *arena;
    struct question asked;
    enum reading reading;
    struct text why_narrow; /* empty unless the second reading decides */

    const struct abi *abi;
    int slot;
    VECTOR(struct candidate) candidates;
};

static int gather_name(struct explainer *explainer, uint32_t entry, int name)
{
    const struct profile *profile = explainer->profile;
    const struct multiplexed *call = NULL;
    if (slot_of_index(explainer->abi, name) != explainer->slot) {
        call = scb_multiplexed_find(name);
        if (!call || slot_of_index(explainer->abi, call->multiplexer) != explainer->slot)
            return 0;
    }
    for (uint32_t i = 0; i < alternatives(&profile->entries[entry]); i++) {
        struct candidate candidate = {rule_of_entry(profile, entry, i), call, 0, 0};
        if (call)
            TRY(scb_rule_multiplex(&candidate.rule, call, profile->default_verdict, explainer->abi,
                                   explainer->arena));
        if (explainer->reading == READING_NARROW)
            TRY(scb_rule_narrow(&candidate.rule, explainer->abi,
                                call ? call->multiplexer : (uint32_t)name, explainer->arena));
        TRY(PUSH(explainer->arena, &explainer->candidates, candidate));
    }
    return 0;
}

static int gather(struct explainer *explainer)
{
    for (uint32_t number = 0; number < explainer->profile->entry_count; number++) {
        const struct entry *entry = &explainer->profile->entries[number];
        for (uint32_t i = 0; i < entry->name_count; i++)
            TRY(gather_name(explainer, number, entry->names[i].index));
    }
    return 0;
}

/* Finds a candidate among the rules that count. */
static enum scbpf_role role_of(const struct explainer *explainer, const struct ruling *ruling,
                               struct candidate *candidate)
{
    const struct rule *rule = &candidate->rule;
    if (explainer->profile->entries[rule->entry].left_out)
        return SCBPF_ROLE_LEFT_OUT;
    if (rule->verdict == explainer->profile->default_verdict)
        return SCBPF_ROLE_DROPPED;
    if (explainer->asked.with_args &&
        !scb_rule_matches(rule, explainer->asked.call->args, abi_width(explainer->abi)))
        return SCBPF_ROLE_NO_MATCH;
    if (!rule->count && ruling->unconditional->entry == rule->entry)
        return SCBPF_ROLE_DECIDES;
    for (; candidate->rank < ruling->rules.count; candidate->rank++) {
        const struct rule *other = &ruling->rules.rules[candidate->rank];
        if (other->entry == rule->entry && scb_compare_conditions(other, rule) == 0)
            return SCBPF_ROLE_DECIDES;
    }
    return SCBPF_ROLE_OVERRULED;
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first;
    const struct candidate *b = second;
    if ((a->role == SCBPF_ROLE_DECIDES) != (b->role == SCBPF_ROLE_DECIDES))
        return a->role == SCBPF_ROLE_DECIDES ? -1 : 1;
    if (a->role == SCBPF_ROLE_DECIDES && a->rank != b->rank)
        return ORDER(a->rank, b->rank);
    return a->rule.entry != b->rule.entry ? ORDER(a->rule.entry, b->rule.entry)
                                          : scb_compare_conditions(&a->rule, &b->rule);
}

/* The conditions, with the names that their values have. */
static struct text named_conditions(const struct explainer *explainer, const struct rule *rule)
{
    const char *syscall = scb_syscall_name(explainer->abi, explainer->asked.call->number);
    struct text text = {0};
    for (uint32_t i = 0; i < rule->count; i++) {
        const struct condition *condition = &rule->conditions[i];
        const struct argument argument = {explainer->abi, syscall, condition->index};
        /* A test that flags are clear is about those of its mask. */
        const bool masked = condition->op == OP_MASKED_EQ;
        const struct text name =
            scb_constant_text(argument, masked ? condition->expected : condition->value);
        const struct text mask = scb_constant_text(argument, condition->value);
        const struct rule one = {.conditions = condition, .count = 1};
        scb_append(&text, "%s%s", i ? " and " : "", scb_conditions_text(&one, "").chars);
        if (*name.chars)
            scb_append(&text, " %s", name.chars);
        else if (masked && !condition->expected && *mask.chars)
            scb_append(&text, ", none of %s", mask.chars);
    }
    return text;
}

static void tell(const struct explainer *explainer, const struct candidate *candidate,
                 const struct candidate *winner)
{
    const struct rule *rule = &candidate->rule;
    struct text reason = {0};
    if (candidate->role == SCBPF_ROLE_DECIDES)
        reason = explainer->why_narrow;
    else if (candidate->role == SCBPF_ROLE_LEFT_OUT)
        scb_append(&reason, "%s", explainer->profile->entries[rule->entry].left_out);
    else if (candidate->role == SCBPF_ROLE_DROPPED)
        scb_append(&reason, "its action is the default");
    else if (candidate->role == SCBPF_ROLE_OVERRULED && winner)
        scb_append(&reason, "%s wins",
                   scb_path_text(ENTRY_PATH(explainer->profile, winner->rule.entry)).chars);
    else if (candidate->role == SCBPF_ROLE_OVERRULED)
        scb_append(&reason, "another rule always wins");
    const struct text path = scb_path_text(ENTRY_PATH(explainer->profile, rule->entry));
    struct text conditions = scb_conditions_text(rule, " and ");
    struct text named = named_conditions(explainer, rule);
    if (candidate->call) {
        scb_append(&conditions, " (%s)", scb_table_name(candidate->call->name));
        named = conditions;
    }
    explainer->asked.each(explainer->asked.data,
                          &(struct scbpf_case){candidate->role, rule->verdict, path.chars,
                                               conditions.chars, reason.chars, named.chars});
}

/* Reports what a call gets when no rule decides it. `part` is NULL if the filter kills it. */
static void tell_otherwise(const struct explainer *explainer, const struct abi_policy *part)
{
    const uint32_t fallback = explainer->policy.default_verdict;
    const uint32_t verdict = part ? scb_unmatched(part, explainer->asked.call->number, fallback)
                                  : SECCOMP_RET_KILL_THREAD;
    const char *key = "defaultAction";
    const char *reason =
        explainer->candidates.count ? "no rule that applies matches" : "no rule names this syscall";
    if (explainer->why_narrow.length) {
        reason = explainer->why_narrow.chars;
    } else if (!part) {
        key = "architectures";
        reason = "the filter does not cover this architecture";
    } else if (verdict != fallback) {
        key = "syscalls";
        reason = "the enosys option covers numbers above every syscall that the profile names";
    }
    const struct text path = scb_path_text(MEMBER(explainer->profile->root, key));
    explainer->asked.each(explainer->asked.data, &(struct scbpf_case){SCBPF_ROLE_DECIDES, verdict,
                                                                      path.chars, "", reason, ""});
}

/* If the second reading decides the call, the rules are explained in that one. */
static void choose_reading(struct explainer *explainer, const struct abi_policy *part)
{
    if (explainer->reading != READING_BOTH || !explainer->asked.with_args)
        return;
    const struct scbpf_call *call = explainer->asked.call;
    const uint32_t slot = (uint32_t)explainer->slot;
    const uint32_t otherwise = scb_unmatched(part, call->number, part->verdicts[slot]);
    const struct judgement found =
        scb_judge(scb_rules_of(part, slot), (struct callee){part->abi, part->table.rows[slot].name},
                  otherwise, call->args);
    if (!found.second_decides)
        return;
    explainer->reading = READING_NARROW;
    const uint32_t looser = found.on_registers ? found.on_registers->verdict : otherwise;
    scb_append(&explainer->why_narrow,
               "%s rule matches the bits that the kernel reads; the registers alone would give %s",
               found.as_read ? "this" : "no", scb_verdict_text(part->abi, looser).chars);
}

static int explain(struct explainer *explainer)
{
    const struct scbpf_call *call = explainer->asked.call;
    explainer->abi = scb_abi_of_call(call->audit_arch, call->number);
    const struct abi_policy *part = scb_policy_part(&explainer->policy, explainer->abi);
    if (!part && call->number == NO_SYSCALL && explainer->abi == &scb_abis[ABI_X86_64])
        part = scb_policy_part(&explainer->policy, &scb_abis[ABI_X32]);
    if (!part || !scb_syscall_name(explainer->abi, call->number)) {
        tell_otherwise(explainer, part);
        return 0;
    }

    explainer->slot = (int)scb_slot_from(part->table, call->number);
    choose_reading(explainer, part);
    TRY(gather(explainer));
    struct candidate *candidates = explainer->candidates.items;
    const size_t count = explainer->candidates.count;
    struct rulebook book;
    struct ruling ruling;
    TRY(scb_rulebook_of(&book, explainer->profile, explainer->reading, explainer->arena));
    TRY(scb_ruling_of(&book, part->abi, part->table.rows[explainer->slot].name, &ruling));
    for (size_t i = 0; i < count; i++)
        candidates[i].role = role_of(explainer, &ruling, &candidates[i]);
    if (count)
        qsort(candidates, count, sizeof *candidates, compare_candidates);

    const struct candidate *winner = NULL;
    size_t i = 0;
    for (; !winner && i < count && candidates[i].role == SCBPF_ROLE_DECIDES; i++) {
        tell(explainer, &candidates[i], NULL);
        if (explainer->asked.with_args || !candidates[i].rule.count)
            winner = &candidates[i];
    }
    if (!winner)
        tell_otherwise(explainer, part);
    for (; i < count; i++) {
        if (candidates[i].role == SCBPF_ROLE_DECIDES)
            candidates[i].role = SCBPF_ROLE_OVERRULED;
        tell(explainer, &candidates[i], winner);
    }
    return 0;
}

int scb_explain(const struct profile *profile, const struct target *target,
                const struct question *question, struct report *report)
{
    struct explainer explainer = {
        .profile = profile, .arena = report->arena, .asked = *question, .reading = target->reading};
    TRY(scb_policy_build(&explainer.policy, profile, target->reading, target->enosys, report->arena,
                         report));
    return explain(&explainer);
}
