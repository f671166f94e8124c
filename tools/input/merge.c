/* With a base, the operator leaves one rule for each name, out of all rules of all the profiles:
 * - the least restrictive action wins; among equals the first, and bases come first;
 * - the errno is that rule's;
 * - there is no condition if any rule has none, and otherwise there are those of all the rules.
 * The rules here stay as whole as they can, so that diagnostics point at what was written. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "input/bounds.h"
#include "input/entry.h"

enum { MOST_CONDITIONS = 256 }; /* the library's limit for a rule */

struct condition {
    uint64_t index, value, value_two;
    size_t op;
    struct node *node;
};

struct conditions {
    const struct condition **items;
    size_t count;
};

struct rule {
    struct node *node;
    bool is_sound; /* if not, it is kept as it is, for the library to refuse */
    int freedom;
    uint64_t errno_number;
    struct conditions conditions;
};

struct outcome {
    const struct rule *winner;
    struct conditions conditions;
    bool is_written;
};

struct merger {
    struct input *input;
    struct pool *pool;
    struct table outcomes; /* by name */
    size_t work;
};

static int freedom_of(const char *action)
{
    static const char *const actions[] = {
        "SCMP_ACT_KILL_PROCESS", "SCMP_ACT_KILL_THREAD", "SCMP_ACT_TRAP", "SCMP_ACT_ERRNO",
        "SCMP_ACT_NOTIFY",       "SCMP_ACT_TRACE",       "SCMP_ACT_LOG",  "SCMP_ACT_ALLOW"};
    if (action && strcmp(action, "SCMP_ACT_KILL") == 0)
        action = "SCMP_ACT_KILL_THREAD";
    for (size_t i = 0; action && i < sizeof actions / sizeof *actions; i++)
        if (strcmp(actions[i], action) == 0)
            return (int)i;
    return -1;
}

static bool read_operator(const char *name, size_t *op)
{
    static const char *const names[] = {"SCMP_CMP_EQ",       "SCMP_CMP_NE", "SCMP_CMP_LT",
                                        "SCMP_CMP_LE",       "SCMP_CMP_GT", "SCMP_CMP_GE",
                                        "SCMP_CMP_MASKED_EQ"};
    for (*op = 0; name && *op < sizeof names / sizeof *names; ++*op)
        if (strcmp(names[*op], name) == 0)
            return true;
    return false;
}

static bool read_number(const struct node *object, const char *key, uint64_t *number)
{
    const struct node *node = member_of(object, key);
    *number = 0;
    if (!node || strcmp(node->text, "-0") == 0)
        return !node || node->kind == NODE_LITERAL;
    errno = 0;
    *number = strtoull(node->text, NULL, 10);
    return node->kind == NODE_LITERAL && !node->text[strspn(node->text, "0123456789")] && !errno;
}

static bool read_conditions(struct pool *pool, const struct node *args, struct conditions *list)
{
    if ((args && args->kind != NODE_ARRAY) || length_of(args) > MOST_CONDITIONS)
        return false;
    list->items = take(pool, length_of(args) * sizeof(struct condition *));
    for (size_t i = 0; i < length_of(args); i++) {
        struct condition *each = take(pool, sizeof *each);
        each->node = args->items[i];
        if (!read_operator(string_of(member_of(each->node, "op")), &each->op) ||
            !read_number(each->node, "index", &each->index) || each->index > 5 ||
            !read_number(each->node, "value", &each->value) ||
            !read_number(each->node, "valueTwo", &each->value_two))
            return false;
        list->items[list->count++] = each;
    }
    return true;
}

static const struct node *names_of(const struct rule *rule)
{
    return member_of(rule->node, "names");
}

static struct rule read_rule(struct pool *pool, struct node *node)
{
    struct rule rule = {.node = node, .freedom = freedom_of(string_of(member_of(node, "action")))};
    const struct node *names = names_of(&rule);
    rule.is_sound = rule.freedom >= 0 && length_of(names) &&
                    read_number(node, "errnoRet", &rule.errno_number) &&
                    read_conditions(pool, member_of(node, "args"), &rule.conditions);
    for (size_t i = 0; i < length_of(names); i++) {
        const struct node *name = names->items[i];
        const bool is_name = name->kind == NODE_STRING && strlen(name->text) == name->size;
        rule.is_sound &= is_name || name->kind == NODE_NULL;
    }
    return rule;
}

static bool are_equal(const struct condition *a, const struct condition *b)
{
    return a->index == b->index && a->op == b->op && a->value == b->value &&
           a->value_two == b->value_two;
}

static bool are_same_conditions(struct conditions a, struct conditions b)
{
    for (size_t i = 0; a.count == b.count && i < a.count; i++)
        if (!are_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

static struct conditions unite(struct merger *merger, struct conditions left,
                               struct conditions right)
{
    if (!left.count || !right.count)
        return (struct conditions){0};
    merger->work += left.count * right.count;
    if (merger->work > MERGE_WORK_LIMIT)
        return left;
    const size_t size = sizeof(struct condition *);
    struct conditions both = {take(merger->pool, (left.count + right.count) * size), left.count};
    memcpy(both.items, left.items, left.count * size);
    for (size_t i = 0; i < right.count; i++) {
        size_t j = 0;
        while (j < left.count && !are_equal(left.items[j], right.items[i]))
            j++;
        if (j == left.count)
            both.items[both.count++] = right.items[i];
    }
    return both;
}

static void weigh(struct merger *merger, const struct rule *rule)
{
    const struct node *names = names_of(rule);
    for (size_t i = 0; rule->is_sound && i < names->size; i++) {
        if (!string_of(names->items[i]))
            continue;
        void **slot = slot_of(&merger->outcomes, names->items[i]->text);
        struct outcome *outcome = *slot;
        merger->work += rule->conditions.count;
        if (!outcome) {
            *slot = take_copy(merger->pool, &(struct outcome){rule, rule->conditions, false},
                              sizeof *outcome);
            continue;
        }
        if (rule->freedom > outcome->winner->freedom)
            outcome->winner = rule;
        outcome->conditions = unite(merger, outcome->conditions, rule->conditions);
    }
}

static bool has_same_verdict(const struct rule *a, const struct rule *b)
{
    return a->freedom == b->freedom && a->errno_number == b->errno_number;
}

static void mention_change(struct merger *merger, const struct rule *rule, const struct node *name,
                           const struct outcome *outcome)
{
    static const struct finding_kind merged = {
        SCBPF_WARNING, "merged-rule",
        "keep one rule for this syscall in the profile and its bases together"};
    const struct position winner = position_of(outcome->winner->node);
    const char *change = "it has the conditions of all of them";
    if (!has_same_verdict(rule, outcome->winner))
        change = take_text(merger->pool, "it gets the %s of %s:%u, not that of this rule",
                           rule->freedom == outcome->winner->freedom ? "errno" : "action",
                           winner.file, winner.line);
    else if (!outcome->conditions.count)
        change = "it loses these conditions, since another rule has none";
    add_finding(merger->input, &merged, position_of(name), name->text,
                take_text(merger->pool,
                          "with a base profile, the operator merges all rules for \"%.60s\" into "
                          "one: %s",
                          name->text, change));
}

/* Takes the items, and the position of `model`. */
static struct node *array_like(struct pool *pool, const struct node *model, struct nodes *items)
{
    struct node *array = take_copy(pool, model, sizeof *model);
    array->kind = NODE_ARRAY;
    set_items(pool, array, items, 0);
    return array;
}

static struct node *rule_for_one(struct pool *pool, const struct rule *rule, struct node *name,
                                 struct conditions conditions)
{
    SCOPED_NODES items = {0};
    push_node(&items, name);
    const struct node *named =
        with_member(pool, rule->node, "names", array_like(pool, name, &items));
    for (size_t i = 0; i < conditions.count; i++)
        push_node(&items, conditions.items[i]->node);
    return with_member(pool, named, "args", items.count ? array_like(pool, name, &items) : NULL);
}

/* A name goes to the first rule that gives it its verdict, so to the profile's own if it can. */
static void write_rule(struct merger *merger, const struct rule *rule, bool is_own,
                       struct nodes *rules)
{
    if (!rule->is_sound) {
        push_node(rules, rule->node);
        return;
    }
    const struct node *names = names_of(rule);
    SCOPED_NODES kept = {0};
    SCOPED_NODES apart = {0};
    for (size_t i = 0; i < names->size; i++) {
        struct node *name = names->items[i];
        if (!string_of(name))
            continue;
        struct outcome *outcome = *slot_of(&merger->outcomes, name->text);
        const bool decides = has_same_verdict(rule, outcome->winner);
        const bool as_written = are_same_conditions(rule->conditions, outcome->conditions);
        if (is_own && !(decides && as_written))
            mention_change(merger, rule, name, outcome);
        if (!decides || outcome->is_written)
            continue;
        outcome->is_written = true;
        if (as_written)
            push_node(&kept, name);
        else
            push_node(&apart, rule_for_one(merger->pool, rule, name, outcome->conditions));
    }
    if (kept.count)
        push_node(rules, with_member(merger->pool, rule->node, "names",
                                     array_like(merger->pool, names, &kept)));
    for (size_t i = 0; i < apart.count; i++)
        push_node(rules, apart.items[i]);
}

static struct node *merge(struct merger *merger, const struct node *const *specs, size_t count)
{
    static const struct finding_kind too_much = {SCBPF_ERROR, "limit-exceeded",
                                                 "use fewer conditions on each syscall"};
    struct rule *rules[BASE_LIMIT + 1];
    for (size_t i = count; i--;) {
        struct node *list = member_of(specs[i], "syscalls");
        if (list && list->kind != NODE_ARRAY)
            return list; /* for the library to refuse */
        rules[i] = take(merger->pool, length_of(list) * sizeof **rules);
        for (size_t j = 0; j < length_of(list); j++) {
            rules[i][j] = read_rule(merger->pool, list->items[j]);
            weigh(merger, &rules[i][j]);
        }
    }
    if (merger->work > MERGE_WORK_LIMIT) {
        add_finding(merger->input, &too_much, position_of(specs[0]), NULL,
                    take_text(merger->pool,
                              "merging the base profiles takes more steps than the limit of %d",
                              MERGE_WORK_LIMIT));
        return NULL;
    }
    SCOPED_NODES merged = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < length_of(member_of(specs[i], "syscalls")); j++)
            write_rule(merger, &rules[i][j], i == 0, &merged);
    return array_like(merger->pool, specs[0], &merged);
}

struct node *merge_rules(const struct node *const *specs, size_t count, struct input *input)
{
    struct merger merger = {.input = input, .pool = input->origin->pool};
    struct node *rules = merge(&merger, specs, count);
    free_table(&merger.outcomes);
    return rules;
}
