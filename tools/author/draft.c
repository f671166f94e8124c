#include "author/draft.h"

#include <stdlib.h>

#include "names/verdict.h"

typedef VECTOR(struct written_rule) written_vector;

static void set_rules(struct document *document, const written_vector *rules)
{
    document->rules.items = rules->items;
    document->rules.count = rules->count;
    document->object.given |= KEY_BIT(KEY_SYSCALLS);
}

static void add_rules(written_vector *rules, const struct written_rule *from, size_t start,
                      size_t end, struct arena *arena)
{
    for (size_t i = start; i < end; i++)
        must(PUSH(arena, rules, from[i]));
}

struct written_rule new_rule(uint32_t name, const struct rule *rule,
                             const struct written_rule *model, struct arena *arena)
{
    const struct entry entry = {.names = &(struct name){scb_table_name(name), (int)name},
                                .name_count = 1,
                                .conditions = unconst(rule->conditions),
                                .condition_count = rule->count,
                                .verdict = rule->verdict};
    struct written_rule written;
    must(scb_flat_rule(&written, &entry, arena));
    if (model) {
        const key_set kept = model->object.filled & (KEY_BIT(KEY_INCLUDES) | KEY_BIT(KEY_EXCLUDES));
        written.object.given |= kept;
        written.object.filled |= kept;
        written.includes = model->includes;
        written.excludes = model->excludes;
    }
    return written;
}

struct written_rule rule_like(uint32_t name, const struct rule *rule,
                              const struct written_rule *model, struct arena *arena)
{
    const key_set errnos = KEY_BIT(KEY_ERRNO) | KEY_BIT(KEY_ERRNO_RET);
    struct written_rule written = new_rule(name, rule, model, arena);
    written.action = model->action;
    written.object.given = (written.object.given & ~errnos) | (model->object.given & errnos);
    return written;
}

static bool is_name(const char *text, uint32_t name)
{
    return text && strcmp(text, scb_table_name(name)) == 0;
}

bool rule_has_name(const struct written_rule *rule, uint32_t name)
{
    for (size_t i = 0; i < rule->names.count; i++)
        if (is_name(rule->names.items[i], name))
            return true;
    return is_name(rule->name, name);
}

static struct written_rule without_name(struct written_rule rule, uint32_t name,
                                        struct arena *arena)
{
    const struct strings names = rule.names;
    rule.names = (struct strings){.items = TAKE(arena, const char *, names.count)};
    for (size_t i = 0; i < names.count; i++)
        if (!is_name(names.items[i], name))
            rule.names.items[rule.names.count++] = names.items[i];
    if (is_name(rule.name, name))
        scb_drop_key(&rule.object, KEY_NAME);
    return rule;
}

void replace_name(struct document *document, size_t index, uint32_t name,
                  const struct written_rule *others, size_t count, struct arena *arena)
{
    const struct written_rule rest = without_name(document->rules.items[index], name, arena);
    const bool stays = rest.names.count || (rest.name && *rest.name);
    written_vector rules = {0};
    add_rules(&rules, document->rules.items, 0, index, arena);
    add_rules(&rules, &rest, 0, stays, arena);
    add_rules(&rules, others, 0, count, arena);
    if (!stays && count)
        rules.items[index].object.node = rest.object.node;
    add_rules(&rules, document->rules.items, index + 1, document->rules.count, arena);
    set_rules(document, &rules);
}

void remove_name(struct document *document, uint32_t name, struct arena *arena)
{
    for (size_t i = document->rules.count; i--;)
        if (rule_has_name(&document->rules.items[i], name))
            replace_name(document, i, name, NULL, 0, arena);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool can_share(const struct written_rule *a, const struct written_rule *b)
{
    const key_set plain = KEY_BIT(KEY_NAMES) | KEY_BIT(KEY_ACTION) | KEY_BIT(KEY_ERRNO_RET);
    return !a->object.node && a->object.given == b->object.given && !(a->object.given & ~plain) &&
           strcmp(a->action.name, b->action.name) == 0 &&
           a->action.errno_number == b->action.errno_number;
}

static void push_rule(written_vector *rules, struct written_rule rule, struct arena *arena)
{
    if (!rules->count || !can_share(&rules->items[rules->count - 1], &rule)) {
        must(PUSH(arena, rules, rule));
        return;
    }
    struct written_rule *last = &rules->items[rules->count - 1];
    const char **names = TAKE(arena, const char *, last->names.count + 1);
    memcpy(names, last->names.items, last->names.count * sizeof *names);
    names[last->names.count++] = rule.names.items[0];
    qsort(names, last->names.count, sizeof *names, compare_texts);
    last->names.items = names;
}

void append_rule(struct document *document, struct written_rule rule, struct arena *arena)
{
    written_vector rules = {0};
    add_rules(&rules, document->rules.items, 0, document->rules.count, arena);
    push_rule(&rules, rule, arena);
    set_rules(document, &rules);
}

void append_verdict(struct document *document, uint32_t name, uint32_t verdict, struct arena *arena)
{
    append_rule(document, new_rule(name, &(struct rule){.verdict = verdict}, NULL, arena), arena);
}

bool is_named(const struct document *document, uint32_t name)
{
    for (size_t i = 0; i < document->rules.count; i++)
        if (rule_has_name(&document->rules.items[i], name))
            return true;
    return false;
}

/* Rules without conditions come first, the most lenient of them first. The rest go by name. */
static int compare_rules(const void *first, const void *second)
{
    const struct rule *a = first;
    const struct rule *b = second;
    int order = ORDER(a->count > 0, b->count > 0);
    order =
        order || !a->count ? order : strcmp(scb_table_name(a->syscall), scb_table_name(b->syscall));
    order = order ? order : ORDER(leniency(b->verdict), leniency(a->verdict));
    order = order ? order : ORDER(a->verdict, b->verdict);
    return order ? order : scb_compare_conditions(a, b);
}

struct document sorted_document(const struct profile *frame,
                                const struct rule_list by_name[TABLE_NAME_COUNT],
                                struct arena *arena)
{
    VECTOR(struct rule) all = {0};
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        for (size_t i = 0; i < by_name[name].count; i++) {
            struct rule rule = by_name[name].rules[i];
            rule.syscall = name;
            must(PUSH(arena, &all, rule));
        }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_rules);
    written_vector rules = {0};
    for (size_t i = 0; i < all.count; i++)
        push_rule(&rules, new_rule(all.items[i].syscall, &all.items[i], NULL, arena), arena);

    struct profile empty = *frame;
    empty.entry_count = 0;
    struct document document;
    must(scb_flat_document(&document, &empty, arena));
    set_rules(&document, &rules);
    return document;
}

struct profile profile_of(const struct document *document, const struct scbpf_target *target,
                          struct arena *arena)
{
    struct report report = {.arena = arena};
    struct target resolved;
    struct profile profile;
    int result = must(scb_target_resolve(&resolved, target, true, &report));
    resolved.flattening = true;
    if (result < 0 || must(scb_resolve(&profile, document, &resolved, &report)) < 0)
        give_up(scb_first_error(report.first)->message);
    return profile;
}
