/* The API server drops keys that the schema lacks, matching letter case. The operator then writes
 * the rest without its zeros and empty lists. Its API versions agree on the keys that bear on a
 * filter. Values of a wrong type, and keys that mean nothing anywhere, are left to the reader. */
#include "json/kubernetes.h"

#include <errno.h>
#include <string.h>

struct schema {
    const char *const *kept;
    const char *const *lacking; /* of the keys that other profiles have here */
};

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct schema spec_schema = {
    KEYS("defaultAction", "architectures", "flags", "listenerPath", "listenerMetadata", "syscalls"),
    KEYS("defaultErrnoRet", "defaultErrno", "archMap")};
static const struct schema rule_schema = {KEYS("names", "action", "errnoRet", "args"),
                                          KEYS("name", "errno", "includes", "excludes")};
static const struct schema arg_schema = {KEYS("index", "op", "value", "valueTwo"), KEYS(NULL)};

static const char *find_in_any_case(const char *const *keys, const char *key)
{
    while (*keys && scb_compare_nocase(*keys, key) != 0)
        keys++;
    return *keys;
}

/* The key stays, so that a walk over the object can go on. */
static int drop(json_object *object, const char *key)
{
    return json_object_object_add(object, key, NULL) < 0 ? -ENOMEM : 0;
}

static int prune_keys(json_object *object, const struct path *path, const struct schema *schema,
                      struct report *report)
{
    if (!json_object_is_type(object, json_type_object))
        return 0;
    struct json_object_iter member;
    json_object_object_foreachC (object, member) {
        const char *kept = find_in_any_case(schema->kept, member.key);
        const bool misspelt = kept && strcmp(kept, member.key) != 0;
        if (!misspelt && !find_in_any_case(schema->lacking, member.key))
            continue;
        if (!scb_json_is_empty(member.val))
            TRY(scb_report(report, CODE_OPERATOR_DROPS, MEMBER(path, member.key),
                           "a SeccompProfile has no key %s here, so it has no effect%s",
                           scb_quote(member.key).chars, scb_suggestion(kept).chars));
        TRY(drop(object, member.key));
    }
    return 0;
}

static struct value member_of(const struct value *object, const char *key)
{
    return (struct value){json_object_object_get(object->json, key), {&object->path, key, 0}};
}

static size_t length_of(const struct value *array)
{
    const bool is_array = json_object_is_type(array->json, json_type_array);
    return is_array ? json_object_array_length(array->json) : 0;
}

static int prune_zero_errno(const struct value *rule, struct report *report)
{
    const struct value number = member_of(rule, "errnoRet");
    if (!json_object_is_type(number.json, json_type_int) || json_object_get_int64(number.json))
        return 0;
    TRY(scb_report(report, CODE_OPERATOR_DROPS, &number.path,
                   "the operator leaves a zero out of the node's file, and without errnoRet the "
                   "errno is EPERM"));
    return drop(rule->json, "errnoRet");
}

static int prune_empty_flags(const struct value *spec, struct report *report)
{
    const struct value flags = member_of(spec, "flags");
    if (!json_object_is_type(flags.json, json_type_array) || length_of(&flags))
        return 0;
    TRY(scb_report(report, CODE_OPERATOR_DROPS, &flags.path,
                   "the operator leaves an empty list out of the node's file, and without flags "
                   "the filter loads with SPEC_ALLOW"));
    return drop(spec->json, "flags");
}

static int prune_rule(const struct value *rule, struct report *report)
{
    TRY(prune_keys(rule->json, &rule->path, &rule_schema, report));
    TRY(prune_zero_errno(rule, report));
    const struct value args = member_of(rule, "args");
    for (size_t i = 0; i < length_of(&args); i++) {
        const struct value arg = element_of(&args, i);
        TRY(prune_keys(arg.json, &arg.path, &arg_schema, report));
    }
    return 0;
}

int scb_kubernetes_prune(const struct value *spec, struct report *report)
{
    TRY(prune_keys(spec->json, &spec->path, &spec_schema, report));
    TRY(prune_empty_flags(spec, report));
    const struct value rules = member_of(spec, "syscalls");
    for (size_t i = 0; i < length_of(&rules); i++) {
        const struct value rule = element_of(&rules, i);
        TRY(prune_rule(&rule, report));
    }
    return 0;
}
