#include "names/verdict.h"
#include "resolve/resolve.h"

enum { FLAG_BITS = 32 };

static int new_strings(struct strings *strings, size_t room, struct arena *arena)
{
    *strings = (struct strings){.items = NEW(arena, const char *, room)};
    return strings->items ? 0 : -ENOMEM;
}

/* Gives the keys that it sets. */
static key_set set_action(struct written_action *action, uint32_t verdict, enum key_id name,
                          enum key_id number)
{
    *action = (struct written_action){scb_action_name(verdict), NULL, verdict & SECCOMP_RET_DATA};
    return KEY_BIT(name) | (returns_errno(verdict) ? KEY_BIT(number) : 0);
}

static struct written_condition flat_condition(const struct condition *condition)
{
    const key_set second = condition->op == OP_MASKED_EQ ? KEY_BIT(KEY_VALUE_TWO) : 0;
    return (struct written_condition){
        {.given = KEY_BIT(KEY_INDEX) | KEY_BIT(KEY_VALUE) | KEY_BIT(KEY_OP) | second},
        condition->index,
        condition->value,
        condition->expected,
        scb_operator_name(condition->op)};
}

int scb_flat_rule(struct written_rule *rule, const struct entry *entry, struct arena *arena)
{
    *rule =
        (struct written_rule){.args = {NEW(arena, struct written_condition, entry->condition_count),
                                       entry->condition_count}};
    if (!rule->args.items)
        return -ENOMEM;
    for (size_t i = 0; i < entry->condition_count; i++)
        rule->args.items[i] = flat_condition(&entry->conditions[i]);
    TRY(new_strings(&rule->names, entry->name_count, arena));
    for (size_t i = 0; i < entry->name_count; i++)
        if (entry->names[i].text && *entry->names[i].text)
            rule->names.items[rule->names.count++] = entry->names[i].text;
    rule->object.given = KEY_BIT(KEY_NAMES) | (rule->args.count ? KEY_BIT(KEY_ARGS) : 0) |
                         set_action(&rule->action, entry->verdict, KEY_ACTION, KEY_ERRNO_RET);
    return 0;
}

static int add_rules(struct document *flat, const struct profile *profile, struct arena *arena)
{
    VECTOR(struct written_rule) rules = {0};
    for (size_t i = 0; i < profile->entry_count; i++) {
        struct written_rule rule;
        TRY(scb_flat_rule(&rule, &profile->entries[i], arena));
        if (profile->entries[i].left_out || !rule.names.count)
            continue;
        /* crun reads no more than six. So many repeat an index, and each stands alone anyway. */
        const size_t pieces = rule.args.count > ARG_COUNT ? rule.args.count : 1;
        rule.args.count /= pieces;
        for (size_t piece = 0; piece < pieces; piece++, rule.args.items++)
            TRY(PUSH(arena, &rules, rule));
    }
    flat->rules.items = rules.items;
    flat->rules.count = rules.count;
    return 0;
}

static int add_abis(struct strings *names, const struct profile *profile, struct arena *arena)
{
    const struct abi *abis[FAMILY_LIMIT];
    const size_t count = scb_covered_abis(profile, abis);
    TRY(new_strings(names, count, arena));
    for (; names->count < count; names->count++) {
        names->items[names->count] =
            scb_format(arena, "%s", scb_abi_constant(abis[names->count]).chars);
        if (!names->items[names->count])
            return -ENOMEM;
    }
    return 0;
}

static int add_loading(struct document *flat, const struct loading *loading, struct arena *arena)
{
    flat->listener_path = loading->listener_path;
    flat->listener_metadata = loading->listener_metadata;
    flat->object.given |= (loading->listener_path ? KEY_BIT(KEY_LISTENER_PATH) : 0) |
                          (loading->listener_metadata ? KEY_BIT(KEY_LISTENER_METADATA) : 0);
    /* No key means just that, and older releases of runc refuse any flag. */
    if (loading->flags == SCBPF_FLAG_SPEC_ALLOW)
        return 0;
    flat->object.given |= KEY_BIT(KEY_FLAGS);
    TRY(new_strings(&flat->flags, FLAG_BITS, arena));
    for (uint32_t bit = 1; bit; bit <<= 1)
        if (loading->flags & bit)
            flat->flags.items[flat->flags.count++] = scb_flag_name(bit);
    return 0;
}

int scb_flat_document(struct document *flat, const struct profile *profile, struct arena *arena)
{
    *flat = (struct document){0};
    flat->object.given = KEY_BIT(KEY_ARCHITECTURES) | KEY_BIT(KEY_SYSCALLS) |
                         set_action(&flat->default_action, profile->default_verdict,
                                    KEY_DEFAULT_ACTION, KEY_DEFAULT_ERRNO_RET);
    TRY(add_abis(&flat->architectures, profile, arena));
    TRY(add_loading(flat, &profile->loading, arena));
    return add_rules(flat, profile, arena);
}
