/* Takes out of the tree what the software would not read, so that the reader sees what it sees. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "names/errnos.h"
#include "json/reception.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Takes over `json`. The key stays even for NULL, so that a walk over the object can go on. */
static int replace(const struct value *object, const struct value *member, json_object *json)
{
    if (json_object_object_add(object->json, member->path.key, json) == 0)
        return 0;
    json_object_put(json);
    return -ENOMEM;
}

static int drop(const struct value *object, const struct value *member)
{
    return member->json ? replace(object, member, NULL) : 0;
}

/* `effect` is NULL where nothing comes of it. */
static int ignore(struct reception *reception, const struct software *who,
                  const struct value *object, const struct value *member, const char *effect)
{
    /* annotate depends on template-key, so the first is never left out. */
    const bool in_config = reception->kind == DOCUMENT_CONFIG;
    const bool said_enough = reception->warned_of_template && scb_report_full(reception->report);
    if (effect && !scb_json_is_empty(member->json) && !said_enough) {
        reception->warned_of_template = true;
        TRY(scb_report(reception->report, in_config ? CODE_TEMPLATE_KEY : CODE_SOFTWARE_IGNORES,
                       &member->path, "%s ignores %s, so %s", who->name, member->path.key, effect));
    }
    return drop(object, member);
}

/* What ignores the template's keys, or NULL. A runtime alone leaves open which engine resolves
 * them, unless they are already in a bundle. */
static const struct software *template_ignorer(const struct reception *reception)
{
    if (reception->target->flattening)
        return NULL;
    if (reception->kind == DOCUMENT_CONFIG)
        return &reception->runtime;
    return has_quirk(reception->engine, IGNORES_TEMPLATES) ? reception->engine : NULL;
}

static int prune_template_key(struct reception *reception, const struct value *object,
                              const char *key, const char *effect)
{
    const struct value member = scb_peek_member(object, key);
    const struct software *ignorer = template_ignorer(reception);
    if (ignorer)
        return ignore(reception, ignorer, object, &member, effect);
    if (reception->engine || !scb_reception_parser(reception) || reception->warned_of_template ||
        !effect || scb_json_is_empty(member.json))
        return 0;
    reception->warned_of_template = true;
    return scb_report(reception->report, CODE_SOFTWARE_IGNORES, &member.path,
                      "%s ignores %s, like every key of a template: this filter is what it gets "
                      "once the template is resolved",
                      reception->runtime.name, key);
}

/* Podman's own template gives each errno both ways, so that nothing is lost without the name. */
static bool errnos_agree(const struct abi *abi, const struct value *name,
                         const struct value *number)
{
    const char *text = scb_peek_string(name);
    const int64_t otherwise = number->json ? json_object_get_int64(number->json) : EPERM;
    if (*text && !text[strspn(text, "0123456789")])
        return strtoll(text, NULL, 10) == otherwise;
    return scb_errno_number(abi, text) == otherwise;
}

static int prune_errno(struct reception *reception, const struct value *object,
                       const char *name_key, const char *number_key)
{
    const struct value name = scb_peek_member(object, name_key);
    const struct value number = scb_peek_member(object, number_key);
    if (!name.json)
        return 0;
    struct text text = {0};
    if (number.json)
        scb_append(&text, "%s decides", number_key);
    else
        scb_append(&text, "the errno is EPERM");
    const char *effect = errnos_agree(reception->target->abi, &name, &number) ? NULL : text.chars;
    if (has_quirk(reception->engine, IGNORES_ERRNO_NAMES))
        return ignore(reception, reception->engine, object, &name, effect);
    return prune_template_key(reception, object, name_key, effect);
}

static int prune_other_case(struct reception *reception, const struct value *object,
                            const char *const *keys)
{
    const struct software *parser = scb_reception_parser(reception);
    if (!has_quirk(parser, IGNORES_OTHER_CASE) ||
        !json_object_is_type(object->json, json_type_object))
        return 0;
    struct json_object_iter each;
    json_object_object_foreachC (object->json, each) {
        const char *const *key = keys;
        while (*key && scb_compare_nocase(*key, each.key) != 0)
            key++;
        if (!each.val || !*key || strcmp(*key, each.key) == 0)
            continue;
        const struct value member = {each.val, {&object->path, each.key, 0}};
        TRY(scb_report(reception->report, CODE_SOFTWARE_IGNORES, &member.path,
                       "%s ignores %s, because it reads only the spelling %s", parser->name,
                       each.key, *key));
        TRY(drop(object, &member));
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

static int prune_min_kernel(struct reception *reception, const struct value *selector,
                            bool excludes)
{
    const struct software *engine = reception->engine;
    const struct value version = scb_peek_member(selector, "minKernel");
    if (has_quirk(engine, IGNORES_MIN_KERNEL))
        return ignore(reception, engine, selector, &version,
                      "the kernel has no say in whether this rule applies");
    if (!has_quirk(engine, PARSES_MIN_KERNEL) ||
        !json_object_is_type(version.json, json_type_string))
        return 0;
    const char *text = scb_peek_string(&version);
    if (*text && !is_two_bytes(text) && !reception->target->flattening)
        return scb_refuse(reception, engine, &version.path,
                          "the version %s: it takes two numbers up to 255, such as \"4.8\"",
                          scb_quote(text).chars);
    if (*text || !excludes)
        return 0;
    TRY(scb_report(reception->report, CODE_SOFTWARE_IGNORES, &version.path,
                   "%s takes an empty minKernel for 0.0, so it ignores this rule on every kernel",
                   engine->name));
    json_object *zero = json_object_new_string("0.0");
    return zero ? replace(selector, &version, zero) : -ENOMEM;
}

static int prune_conditions(struct reception *reception, const struct value *rule)
{
    const struct value args = scb_peek_member(rule, "args");
    const size_t count = scb_peek_length(&args);
    for (size_t i = 0; i < count; i++) {
        const struct value arg = element_of(&args, i);
        TRY(prune_other_case(reception, &arg, KEYS("index", "op", "value", "valueTwo")));
    }
    if (count <= ARG_COUNT || !has_quirk(&reception->runtime, READS_SIX_CONDITIONS) ||
        reception->target->flattening)
        return 0;
    TRY(scb_report(reception->report, CODE_SOFTWARE_IGNORES, ELEMENT(&args.path, ARG_COUNT),
                   "%s ignores all but the first six of a rule's conditions",
                   reception->runtime.name));
    return json_object_array_del_idx(args.json, ARG_COUNT, count - ARG_COUNT) < 0 ? -ENOMEM : 0;
}

static int prune_rule(struct reception *reception, const struct value *rule)
{
    TRY(prune_other_case(reception, rule, KEYS("names", "action", "errnoRet", "args")));
    TRY(prune_template_key(reception, rule, "name", "the rule does not apply to that syscall"));
    TRY(prune_template_key(reception, rule, "includes", "this rule always applies"));
    TRY(prune_template_key(reception, rule, "excludes", "this rule always applies"));
    TRY(prune_errno(reception, rule, "errno", "errnoRet"));
    const struct value includes = scb_peek_member(rule, "includes");
    const struct value excludes = scb_peek_member(rule, "excludes");
    TRY(prune_min_kernel(reception, &includes, false));
    TRY(prune_min_kernel(reception, &excludes, true));
    return prune_conditions(reception, rule);
}

static int prune_arch_map(struct reception *reception)
{
    const struct software *engine = reception->engine;
    const struct abi *abi = reception->target->abi;
    const struct value *profile = &reception->profile;
    const struct value map = scb_peek_member(profile, "archMap");
    const struct value listed = scb_peek_member(profile, "architectures");
    if (has_quirk(engine, REFUSES_BOTH_FORMS) && scb_peek_length(&map) &&
        scb_peek_length(&listed) && !reception->target->flattening)
        TRY(scb_refuse(reception, engine, &map.path, "archMap beside architectures: keep one"));

    bool adds_abis = false;
    const size_t index = scb_arch_map_find(&map, abi);
    if (index < scb_peek_length(&map)) {
        const struct value entry = element_of(&map, index);
        const struct value others = scb_peek_member(&entry, "subArchitectures");
        adds_abis = scb_peek_length(&others) > 0;
    }
    if (!engine || has_quirk(engine, IGNORES_TEMPLATES))
        return prune_template_key(reception, profile, "archMap",
                                  "calls through the ABIs that only it lists are killed");
    if (engine->arch_map_abis >> abi->id & 1 || !adds_abis)
        return 0;
    return ignore(reception, engine, profile, &map,
                  "on this target, unlike x86_64, calls through the other ABIs are killed");
}

static int prune_empty_flags(struct reception *reception)
{
    const struct value flags = scb_peek_member(&reception->profile, "flags");
    if (!has_quirk(reception->engine, DROPS_EMPTY_FLAGS) ||
        !json_object_is_type(flags.json, json_type_array) || scb_peek_length(&flags))
        return 0;
    TRY(scb_report(reception->report, CODE_FLAGS_DROPPED, &flags.path,
                   "%s drops an empty list, and without flags the filter loads with SPEC_ALLOW",
                   reception->engine->name));
    return drop(&reception->profile, &flags);
}

int scb_reception_prune(struct reception *reception)
{
    const struct value *profile = &reception->profile;
    TRY(prune_other_case(reception, profile,
                         KEYS("defaultAction", "defaultErrnoRet", "architectures", "flags",
                              "listenerPath", "listenerMetadata", "syscalls")));
    TRY(prune_errno(reception, profile, "defaultErrno", "defaultErrnoRet"));
    TRY(prune_arch_map(reception));
    TRY(prune_empty_flags(reception));
    const struct value rules = scb_peek_member(profile, "syscalls");
    for (size_t i = 0; i < scb_peek_length(&rules); i++) {
        const struct value rule = element_of(&rules, i);
        TRY(prune_rule(reception, &rule));
    }
    return 0;
}
