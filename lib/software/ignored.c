/* Takes out of a document what the software would not read, so that scbpf sees what it sees. */
#include <stdlib.h>
#include <string.h>

#include "names/errnos.h"
#include "software/reception.h"

/* An object of the document, and where it stands. */
struct part {
    struct object *object;
    const struct path *path;
};

/* `effect` is NULL where nothing comes of it. */
static int ignore(struct reception *reception, const struct software *who, struct part part,
                  enum key_id key, const char *effect)
{
    const bool in_config = reception->document.kind == DOCUMENT_CONFIG;
    if (effect && is_filled(part.object, key))
        TRY(scb_report(reception->report, in_config ? CODE_TEMPLATE_KEY : CODE_SOFTWARE_IGNORES,
                       KEY_PATH(part.path, key), "%s ignores %s, so %s", who->name,
                       scb_keys[key].name, effect));
    scb_drop_key(part.object, key);
    return 0;
}

/* What ignores the template's keys, or NULL. A runtime alone leaves open which engine resolves
 * them, unless they are already in a bundle. */
static const struct software *template_ignorer(const struct reception *reception)
{
    if (reception->target->flattening)
        return NULL;
    if (reception->document.kind == DOCUMENT_CONFIG)
        return &reception->runtime;
    return has_quirk(reception->engine, IGNORES_TEMPLATES) ? reception->engine : NULL;
}

static int prune_template_key(struct reception *reception, struct part part, enum key_id key,
                              const char *effect)
{
    const struct software *ignorer = template_ignorer(reception);
    if (ignorer)
        return ignore(reception, ignorer, part, key, effect);
    if (reception->engine || reception->target->flattening || reception->warned_of_template ||
        !effect || !is_filled(part.object, key))
        return 0;
    reception->warned_of_template = true;
    return scb_report(reception->report, CODE_SOFTWARE_IGNORES, KEY_PATH(part.path, key),
                      "%s ignores %s, like every key of a template: this filter is what it gets "
                      "once the template is resolved",
                      reception->runtime.name, scb_keys[key].name);
}

static int prune_errno(struct reception *reception, struct part part,
                       const struct written_action *action, enum key_id name_key,
                       enum key_id number_key)
{
    const char *name = action->errno_name;
    if (!name)
        return 0;
    const bool has_number = has_key(part.object, number_key);
    struct text text = {0};
    if (has_number)
        scb_append(&text, "%s decides", scb_keys[number_key].name);
    else
        scb_append(&text, "the errno is EPERM");
    /* Podman's own template gives each errno both ways, so that nothing is lost without the name.
     */
    const uint64_t named = name[strspn(name, "0123456789")]
                               ? (uint64_t)scb_errno_number(reception->target->abi, name)
                               : (uint64_t)strtoull(name, NULL, 10);
    const char *effect = named == (has_number ? action->errno_number : EPERM) ? NULL : text.chars;
    if (has_quirk(reception->engine, IGNORES_ERRNO_NAMES))
        return ignore(reception, reception->engine, part, name_key, effect);
    return prune_template_key(reception, part, name_key, effect);
}

static int prune_spellings(struct reception *reception, struct part part, enum shape shape)
{
    const struct software *parser = scb_reception_parser(reception);
    FOR_EACH_KEY (key, shape) {
        const char *name = scb_keys[key].name;
        if (!(scb_keys[key].formats & IN_OCI))
            continue;
        if (part.object->repeated & KEY_BIT(key) && has_quirk(parser, ONCE_TOOK_FIRST_KEY))
            TRY(scb_report(
                reception->report, CODE_REPEATED_KEY, KEY_PATH(part.path, key),
                "%s is repeated: older releases of %s take the first, and scbpf the last", name,
                parser->name));
        if (!(part.object->other_case & KEY_BIT(key)) || !has_quirk(parser, IGNORES_OTHER_CASE))
            continue;
        const char *spelled = (*scb_find_member_nocase(part.object->node, name))->text;
        TRY(scb_report(reception->report, CODE_SOFTWARE_IGNORES, MEMBER(part.path, spelled),
                       "%s ignores %s, because it reads only the spelling %s", parser->name,
                       spelled, name));
        scb_drop_key(part.object, key);
    }
    return 0;
}

static bool is_two_bytes(const char *text)
{
    uint32_t version;
    const char *minor = strchr(text, '.');
    return scb_kernel_version(text, &version) && version && !(version & 0xff00ff00) && minor &&
           !minor[1 + strspn(minor + 1, "0123456789")];
}

static int prune_min_kernel(struct reception *reception, struct selector *selector,
                            const struct path *rule, enum key_id key)
{
    const struct software *engine = reception->engine;
    const struct part part = {&selector->object, OBJECT_PATH(rule, key, selector)};
    const char *text = selector->min_kernel;
    if (has_quirk(engine, IGNORES_MIN_KERNEL))
        return ignore(reception, engine, part, KEY_MIN_KERNEL,
                      "the kernel has no say in whether this rule applies");
    if (!text || !has_quirk(engine, PARSES_MIN_KERNEL))
        return 0;
    if (*text && !is_two_bytes(text) && !reception->target->flattening)
        return scb_refuse(reception, engine, KEY_PATH(part.path, KEY_MIN_KERNEL),
                          "the version %s: it takes two numbers up to 255, such as \"4.8\"",
                          scb_quote(text).chars);
    if (*text || key != KEY_EXCLUDES)
        return 0;
    selector->min_kernel = "0.0";
    return scb_report(
        reception->report, CODE_SOFTWARE_IGNORES, KEY_PATH(part.path, KEY_MIN_KERNEL),
        "%s takes an empty minKernel for 0.0, so it ignores this rule on every kernel",
        engine->name);
}

static int prune_conditions(struct reception *reception, struct written_rule *rule,
                            const struct path *path)
{
    struct written_condition *args =
        scb_copy(reception->report->arena, rule->args.items, rule->args.count * sizeof *args);
    if (!args)
        return -ENOMEM;
    rule->args.items = args;
    for (size_t i = 0; i < rule->args.count; i++)
        TRY(prune_spellings(reception,
                            (struct part){&args[i].object, ITEM_PATH(path, KEY_ARGS, i, &args[i])},
                            SHAPE_CONDITION));
    if (rule->args.count <= ARG_COUNT || !has_quirk(&reception->runtime, READS_SIX_CONDITIONS) ||
        reception->target->flattening)
        return 0;
    rule->args.count = ARG_COUNT;
    return scb_report(reception->report, CODE_SOFTWARE_IGNORES,
                      ITEM_PATH(path, KEY_ARGS, ARG_COUNT, &args[ARG_COUNT]),
                      "%s ignores all but the first six of a rule's conditions",
                      reception->runtime.name);
}

static int prune_rule(struct reception *reception, struct written_rule *rule,
                      const struct path *path)
{
    const struct part part = {&rule->object, path};
    TRY(prune_spellings(reception, part, SHAPE_RULE));
    TRY(prune_template_key(reception, part, KEY_NAME, "the rule does not apply to that syscall"));
    TRY(prune_template_key(reception, part, KEY_INCLUDES, "this rule always applies"));
    TRY(prune_template_key(reception, part, KEY_EXCLUDES, "this rule always applies"));
    TRY(prune_errno(reception, part, &rule->action, KEY_ERRNO, KEY_ERRNO_RET));
    TRY(prune_min_kernel(reception, &rule->includes, path, KEY_INCLUDES));
    TRY(prune_min_kernel(reception, &rule->excludes, path, KEY_EXCLUDES));
    return prune_conditions(reception, rule, path);
}

static int prune_arch_map(struct reception *reception, struct part part)
{
    const struct document *document = &reception->document;
    const struct software *engine = reception->engine;
    const struct abi *abi = reception->target->abi;
    if (has_quirk(engine, REFUSES_BOTH_FORMS) && document->arch_map.count &&
        document->architectures.count && !reception->target->flattening)
        TRY(scb_refuse(reception, engine, KEY_PATH(part.path, KEY_ARCH_MAP),
                       "archMap beside architectures: keep one"));
    if (!engine || has_quirk(engine, IGNORES_TEMPLATES))
        return prune_template_key(reception, part, KEY_ARCH_MAP,
                                  "calls through the ABIs that only it lists are killed");
    const struct arch_mapping *mapping = scb_arch_mapping_for(document, abi);
    if (engine->arch_map_abis >> abi->id & 1 || !mapping || !mapping->sub_architectures.count)
        return 0;
    return ignore(reception, engine, part, KEY_ARCH_MAP,
                  "on this target, unlike x86_64, calls through the other ABIs are killed");
}

static int prune_empty_flags(struct reception *reception, struct part part)
{
    if (!has_quirk(reception->engine, DROPS_EMPTY_FLAGS) || !has_key(part.object, KEY_FLAGS) ||
        is_filled(part.object, KEY_FLAGS))
        return 0;
    scb_drop_key(part.object, KEY_FLAGS);
    return scb_report(reception->report, CODE_FLAGS_DROPPED, KEY_PATH(part.path, KEY_FLAGS),
                      "%s drops an empty list, and without flags the filter loads with SPEC_ALLOW",
                      reception->engine->name);
}

static int prune_refused_flags(struct reception *reception, struct part part)
{
    struct document *document = &reception->document;
    const size_t i = scb_flag_position(document, SCBPF_FLAG_WAIT_KILLABLE_RECV);
    if (i == document->flags.count || !has_quirk(&reception->runtime, LISTENS_IF_PATH) ||
        is_filled(part.object, KEY_LISTENER_PATH))
        return 0;
    reception->loads_without_flags = true;
    struct report *report = reception->report;
    return scb_advise(report,
                      scb_report(report, CODE_FLAGS_DROPPED,
                                 STRING_PATH(part.path, KEY_FLAGS, i, &document->flags),
                                 "the kernel takes this flag only with a listener, so without a "
                                 "listenerPath %s loads the filter with no flag at all",
                                 reception->runtime.name),
                      "remove this flag");
}

int scb_reception_prune(struct reception *reception)
{
    struct document *document = &reception->document;
    const struct part part = {&document->object, document->path};
    TRY(prune_spellings(reception, part, SHAPE_PROFILE));
    TRY(prune_errno(reception, part, &document->default_action, KEY_DEFAULT_ERRNO,
                    KEY_DEFAULT_ERRNO_RET));
    TRY(prune_arch_map(reception, part));
    TRY(prune_empty_flags(reception, part));
    TRY(prune_refused_flags(reception, part));
    struct written_rule *rules = scb_copy(reception->report->arena, document->rules.items,
                                          document->rules.count * sizeof *rules);
    if (!rules)
        return -ENOMEM;
    document->rules.items = rules;
    for (size_t i = 0; i < document->rules.count; i++)
        TRY(prune_rule(reception, &rules[i], ITEM_PATH(part.path, KEY_SYSCALLS, i, &rules[i])));
    return 0;
}
