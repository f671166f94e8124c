#include "resolve/resolve.h"

#include <string.h>

#include "profile/builder.h"
#include "resolve/template.h"
#include "software/reception.h"

struct resolver {
    const struct document *document;
    struct target target;
    struct builder builder;
    struct report *report;
};

static int check_template_keys(const struct resolver *resolver, const struct object *object,
                               enum shape shape, const struct path *path)
{
    if (resolver->document->kind != DOCUMENT_CONFIG)
        return 0;
    FOR_EACH_KEY (key, shape)
        if (scb_keys[key].formats == IN_TEMPLATE && is_filled(object, key))
            TRY(scb_report(resolver->report, CODE_TEMPLATE_KEY, KEY_PATH(path, key),
                           "runtimes ignore %s inside a config.json; scbpf applies it, so their "
                           "filters may differ",
                           scb_keys[key].name));
    return 0;
}

static struct action_words words_of(const struct written_action *action, bool has_number)
{
    return (struct action_words){action->name, action->errno_name, action->errno_number,
                                 has_number};
}

static int resolve_rule(struct resolver *resolver, const struct written_rule *rule,
                        struct entry *entry, const struct path *path)
{
    struct builder *builder = &resolver->builder;
    TRY(check_template_keys(resolver, &rule->object, SHAPE_RULE, path));
    TRY(scb_template_select(rule, path, &resolver->target, builder->profile, entry,
                            resolver->report));
    entry->singular = rule->name && *rule->name;
    entry->name_nodes = rule->names.nodes;
    TRY(scb_build_begin(builder, entry, rule->names.count + entry->singular, rule->args.count,
                        path));
    for (size_t i = 0; i < rule->names.count; i++)
        TRY(scb_build_name(builder, entry, rule->names.items[i]));
    if (entry->singular)
        TRY(scb_build_name(builder, entry, rule->name));
    for (size_t i = 0; i < rule->args.count; i++) {
        const struct written_condition *each = &rule->args.items[i];
        const struct scbpf_arg arg = {(uint32_t)each->index, each->op, each->value,
                                      each->value_two};
        TRY(scb_build_condition(builder, entry, &arg, ITEM_PATH(path, KEY_ARGS, i, each)));
    }
    const struct action_words words =
        words_of(&rule->action, has_key(&rule->object, KEY_ERRNO_RET));
    return scb_build_end(builder, entry, &words, path);
}

static int resolve_rules(struct resolver *resolver)
{
    const struct document *document = resolver->document;
    struct profile *profile = resolver->builder.profile;
    TRY(scb_build_entries(&resolver->builder, document->rules.count));
    for (size_t i = 0; i < document->rules.count; i++) {
        const struct written_rule *rule = &document->rules.items[i];
        profile->entries[i].node = rule->object.node;
        if (!is_kind(rule->object.node, NODE_NULL))
            TRY(resolve_rule(resolver, rule, &profile->entries[i], ENTRY_PATH(profile, i)));
    }
    return 0;
}

static int resolve_abis(struct builder *builder, const struct strings *names, bool cover,
                        const struct path *object, enum key_id key)
{
    for (size_t i = 0; i < names->count; i++) {
        const struct abi *abi;
        if (!names->items[i])
            continue;
        TRY(scb_build_find_abi(builder, names->items[i], STRING_PATH(object, key, i, names), &abi));
        if (cover)
            scb_build_cover(builder, abi);
    }
    return 0;
}

static int resolve_arch_map(struct resolver *resolver)
{
    const struct document *document = resolver->document;
    const struct arch_mapping *chosen = scb_arch_mapping_for(document, resolver->target.abi);
    for (size_t i = 0; i < document->arch_map.count; i++) {
        const struct arch_mapping *each = &document->arch_map.items[i];
        const struct path *path = ITEM_PATH(document->path, KEY_ARCH_MAP, i, each);
        const struct abi *abi;
        if (is_kind(each->object.node, NODE_NULL))
            continue;
        if (!each->architecture)
            return FAIL(resolver->report, CODE_MISSING_KEY, KEY_PATH(path, KEY_ARCHITECTURE),
                        "architecture is missing: expected one such as \"SCMP_ARCH_X86_64\"");
        TRY(scb_build_find_abi(&resolver->builder, each->architecture,
                               KEY_PATH(path, KEY_ARCHITECTURE), &abi));
        if (each == chosen)
            scb_build_cover(&resolver->builder, abi);
        TRY(resolve_abis(&resolver->builder, &each->sub_architectures, each == chosen, path,
                         KEY_SUB_ARCHITECTURES));
    }
    return 0;
}

static int resolve_loading(struct builder *builder, const struct document *document)
{
    const struct strings *flags = &document->flags;
    if (has_key(&document->object, KEY_FLAGS))
        builder->profile->loading.flags = 0;
    for (size_t i = 0; i < flags->count; i++)
        if (flags->items[i])
            TRY(scb_build_flag(builder, flags->items[i],
                               STRING_PATH(document->path, KEY_FLAGS, i, flags)));
    return scb_build_listener(builder, document->listener_path, document->listener_metadata);
}

static int resolve(struct profile *profile, const struct document *document,
                   const struct target *target, struct report *report)
{
    struct resolver resolver = {document, *target,
                                scb_builder(profile, target->abi, target->reading, report), report};
    if (document->has_bounding_set && !target->capabilities_given)
        resolver.target.capabilities = document->bounding_set;
    profile->root = document->path;
    profile->in_config = document->kind == DOCUMENT_CONFIG;
    profile->capabilities = resolver.target.capabilities;
    profile->no_new_privs = document->no_new_privs;

    TRY(check_template_keys(&resolver, &document->object, SHAPE_PROFILE, document->path));
    const struct action_words words =
        words_of(&document->default_action, has_key(&document->object, KEY_DEFAULT_ERRNO_RET));
    TRY(scb_build_default(&resolver.builder, &words));
    TRY(resolve_abis(&resolver.builder, &document->architectures, true, document->path,
                     KEY_ARCHITECTURES));
    TRY(resolve_arch_map(&resolver));
    TRY(resolve_loading(&resolver.builder, document));
    return resolve_rules(&resolver);
}

int scb_resolve(struct profile *profile, const struct document *document,
                const struct target *target, struct report *report)
{
    TRY(scb_report_copy(report, &document->findings));
    TRY(document->error);
    if (document->base_name && *document->base_name)
        return FAIL(report, CODE_BASE_PROFILE, KEY_PATH(document->path, KEY_BASE_PROFILE_NAME),
                    "this SeccompProfile depends on the base profile %s, which is not in the file",
                    scb_quote(document->base_name).chars);
    if (!target->receivers.engine && !target->receivers.runtime)
        return resolve(profile, document, target, report);

    struct reception reception = scb_reception(document, target, report);
    TRY(scb_reception_check_text(&reception));
    TRY(scb_reception_check_operator(&reception));
    TRY(scb_reception_prune(&reception));
    TRY(resolve(profile, &reception.document, target, report));
    if (reception.loads_without_flags)
        profile->loading.flags = 0;
    return scb_reception_check(&reception, profile);
}
