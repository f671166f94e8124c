/* With a base, the operator leaves one rule for each name, out of all rules of all the profiles:
 * - the least restrictive action wins; among equals the first, and bases come first;
 * - the errno is that rule's;
 * - there is no condition if any rule has none, and otherwise there are those of all the rules.
 * The rules here stay as whole as they can, so that diagnostics point at what was written. */
#include <string.h>

#include "input/catalog.h"
#include "input/limits.h"
#include "names/verdict.h"
#include "profile/profile.h"

/* What one name comes to. */
struct outcome {
    const struct written_rule *winner;
    struct written_rule merged; /* only its conditions count */
    bool is_written;
};

struct merger {
    struct report *findings;
    struct arena *arena;
    struct table outcomes; /* by name */
    VECTOR(struct written_rule) rules;
    size_t work;
};

/* Another is kept as it is, for the library to refuse. */
static bool is_sound(const struct written_rule *rule)
{
    uint32_t action;
    bool sound = rule->action.name && scb_action_find(rule->action.name, &action) &&
                 rule->action.errno_number <= SECCOMP_RET_DATA && rule->names.count &&
                 rule->args.count <= LIMIT_ENTRY_CONDITIONS;
    for (size_t i = 0; sound && i < rule->args.count; i++)
        sound = rule->args.items[i].op && scb_operator_find(rule->args.items[i].op) >= 0;
    return sound;
}

static uint32_t verdict_of(const struct written_rule *rule)
{
    uint32_t action = 0;
    scb_action_find(rule->action.name, &action);
    const uint32_t number = (uint32_t)rule->action.errno_number;
    return returns_errno(action) ? action | (number ? number : EPERM) : action;
}

static bool are_equal(const struct written_condition *a, const struct written_condition *b)
{
    return a->index == b->index && a->value == b->value && a->value_two == b->value_two &&
           strcmp(a->op, b->op) == 0;
}

static bool have_same_conditions(const struct written_rule *a, const struct written_rule *b)
{
    for (size_t i = 0; a->args.count == b->args.count && i < a->args.count; i++)
        if (!are_equal(&a->args.items[i], &b->args.items[i]))
            return false;
    return a->args.count == b->args.count;
}

static void unite_conditions(struct merger *merger, struct written_rule *merged,
                             const struct written_rule *rule)
{
    const size_t known = rule->args.count ? merged->args.count : 0;
    merged->args.count = known;
    merger->work += known * rule->args.count;
    for (size_t i = 0; known && merger->work <= MERGE_WORK_LIMIT && i < rule->args.count; i++) {
        size_t j = 0;
        while (j < known && !are_equal(&merged->args.items[j], &rule->args.items[i]))
            j++;
        if (j < known)
            continue;
        /* The list may still be a rule's own. More than the limit are refused anyway. */
        if (merged->args.count > LIMIT_ENTRY_CONDITIONS)
            return;
        if (merged->args.count == known) {
            void *copy = TAKE(merger->arena, struct written_condition, known + rule->args.count);
            merged->args.items = memcpy(copy, merged->args.items, known * sizeof *rule->args.items);
        }
        merged->args.items[merged->args.count++] = rule->args.items[i];
    }
}

static void weigh(struct merger *merger, const struct written_rule *rule)
{
    for (size_t i = 0; i < rule->names.count; i++) {
        if (!rule->names.items[i])
            continue;
        void **slot = slot_of(&merger->outcomes, rule->names.items[i]);
        struct outcome *outcome = *slot;
        merger->work += rule->args.count;
        if (!outcome) {
            *slot = need(
                scb_copy(merger->arena, &(struct outcome){rule, *rule, false}, sizeof *outcome));
            continue;
        }
        if (leniency(verdict_of(rule)) > leniency(verdict_of(outcome->winner)))
            outcome->winner = rule;
        unite_conditions(merger, &outcome->merged, rule);
    }
}

static void mention_change(struct merger *merger, const struct written_rule *rule,
                           const struct node *name, const struct outcome *outcome)
{
    const uint32_t own = verdict_of(rule);
    const uint32_t given = verdict_of(outcome->winner);
    const struct location winner = location_of(outcome->winner->object.node);
    const char *change = "it has the conditions of all of them";
    if (own != given)
        change = TAKE_TEXT(merger->arena, "it gets the %s of %s:%u, not that of this rule",
                           action_of(own) == action_of(given) ? "errno" : "action", winner.file,
                           winner.line);
    else if (!outcome->merged.args.count)
        change = "it loses these conditions, since another rule has none";
    add_finding(merger->findings, CODE_MERGED_RULE, name,
                "keep one rule for this syscall in the profile and its bases together",
                "with a base profile, the operator merges all rules for %s into one: %s",
                scb_quote(name->text).chars, change);
}

/* A name goes to the first rule that gives it its verdict, so to the profile's own if it can. */
static void add_rule(struct merger *merger, const struct written_rule *rule, bool is_own)
{
    const struct strings *names = &rule->names;
    struct node **nodes = TAKE(merger->arena, struct node *, names->count);
    struct strings kept = {TAKE(merger->arena, const char *, names->count), 0, nodes};
    VECTOR(struct written_rule) pieces = {0};
    must(PUSH(merger->arena, &pieces, *rule));
    for (size_t i = 0; i < names->count; i++) {
        if (!names->items[i])
            continue;
        struct outcome *outcome = *slot_of(&merger->outcomes, names->items[i]);
        const bool decides = verdict_of(rule) == verdict_of(outcome->winner);
        const bool as_written = have_same_conditions(rule, &outcome->merged);
        if (is_own && !(decides && as_written))
            mention_change(merger, rule, names->nodes[i], outcome);
        if (!decides || outcome->is_written)
            continue;
        outcome->is_written = true;
        if (as_written) {
            nodes[kept.count] = names->nodes[i];
            kept.items[kept.count++] = names->items[i];
            continue;
        }
        struct written_rule apart = *rule;
        apart.names = (struct strings){&names->items[i], 1, &names->nodes[i]};
        apart.args = outcome->merged.args;
        apart.object.given |= KEY_BIT(KEY_ARGS);
        must(PUSH(merger->arena, &pieces, apart));
    }
    pieces.items[0].names = kept;
    for (size_t i = kept.count ? 0 : 1; i < pieces.count; i++)
        must(PUSH(merger->arena, &merger->rules, pieces.items[i]));
}

static void weigh_all(struct merger *merger, const struct document *document)
{
    for (size_t i = 0; i < document->rules.count && merger->work <= MERGE_WORK_LIMIT; i++) {
        const struct written_rule *rule = &document->rules.items[i];
        merger->work += 1 + rule->args.count + rule->names.count;
        if (is_sound(rule))
            weigh(merger, rule);
    }
}

static void add_all(struct merger *merger, const struct document *document, bool is_own)
{
    for (size_t i = 0; i < document->rules.count; i++) {
        const struct written_rule *rule = &document->rules.items[i];
        if (is_sound(rule))
            add_rule(merger, rule, is_own);
        else
            must(PUSH(merger->arena, &merger->rules, *rule));
    }
}

void merge_rules(struct document *document, const struct document *const *bases, size_t count,
                 size_t *work, struct report *findings)
{
    struct merger merger = {findings, .arena = findings->arena, .work = *work};
    for (size_t i = count; i--;)
        weigh_all(&merger, bases[i]);
    weigh_all(&merger, document);
    *work = merger.work;
    if (merger.work > MERGE_WORK_LIMIT) {
        add_finding(findings, CODE_LIMIT_EXCEEDED, document->object.node,
                    "split the file, or use fewer conditions on each syscall",
                    "merging the base profiles takes more steps than the limit of %d",
                    MERGE_WORK_LIMIT);
    } else {
        add_all(&merger, document, true);
        for (size_t i = 0; i < count; i++)
            add_all(&merger, bases[i], false);
        document->rules.items = merger.rules.items;
        document->rules.count = merger.rules.count;
        document->object.given |= KEY_BIT(KEY_SYSCALLS);
    }
    free_table(&merger.outcomes);
}
