#include "json/document.h"

#include <string.h>

#include "names/capabilities.h"
#include "json/kubernetes.h"

static const struct path linux_path = {NULL, "linux", 0};
static const struct path config_path = {&linux_path, "seccomp", 0};
static const struct path spec_path = {NULL, "spec", 0};

/* An absent object has no members. */
static int member_of(const struct value *object, const char *key, struct value *member,
                     struct report *report)
{
    const char *const keys[] = {key, NULL};
    return scb_json_members(object->json, &object->path, keys, member, false, report);
}

static int add_capability(void *set, const char *name, const struct path *path)
{
    (void)path;
    *(uint64_t *)set |= scb_capability(name);
    return 0;
}

static int read_bounding_set(const struct value *process, struct target *target,
                             struct report *report)
{
    struct value capabilities;
    TRY(member_of(process, "capabilities", &capabilities, report));
    /* Before version 1.0 of the specification there was one list. */
    struct value bounding = capabilities;
    if (!json_object_is_type(capabilities.json, json_type_array))
        TRY(member_of(&capabilities, "bounding", &bounding, report));
    if (!bounding.json)
        return 0;
    target->capabilities = 0;
    return scb_json_strings(&bounding, add_capability, &target->capabilities, report);
}

/* Only an audit asks, so nothing about this key is an error. */
static bool sets_no_new_privs(const struct value *process)
{
    json_object *flag = json_object_object_get(process->json, "noNewPrivileges");
    return json_object_is_type(flag, json_type_boolean) && json_object_get_boolean(flag);
}

static int open_kubernetes(struct document *document, const struct value *spec,
                           struct report *report)
{
    struct value base;
    const char *name;
    TRY(member_of(spec, "baseProfileName", &base, report));
    TRY(scb_json_string(&base, &name, report));
    if (name && *name)
        return FAIL(report, CODE_BASE_PROFILE, &base.path,
                    "this SeccompProfile depends on the base profile %s, which is not in the file",
                    scb_quote(name).chars);
    *document = (struct document){DOCUMENT_KUBERNETES, spec->json, &spec_path, false};
    return scb_kubernetes_prune(spec, report);
}

int scb_document_open(struct document *document, json_object *root, struct target *target,
                      struct report *report)
{
    enum { DEFAULT_ACTION, LINUX, OCI_VERSION, PROCESS, KIND, SPEC, KEY_COUNT };
    static const char *const keys[] = {"defaultAction", "linux", "ociVersion", "process",
                                       "kind",          "spec",  NULL};
    struct value top[KEY_COUNT];
    TRY(scb_json_members(root, NULL, keys, top, false, report));

    struct value seccomp = {0};
    if (json_object_is_type(top[LINUX].json, json_type_object))
        TRY(member_of(&top[LINUX], "seccomp", &seccomp, report));
    if (seccomp.json) {
        *document = (struct document){DOCUMENT_CONFIG, seccomp.json, &config_path,
                                      sets_no_new_privs(&top[PROCESS])};
        return target->capabilities_given ? 0 : read_bounding_set(&top[PROCESS], target, report);
    }

    *document = (struct document){DOCUMENT_PROFILE, root, NULL, false};
    if (top[DEFAULT_ACTION].json)
        return 0;
    if (top[LINUX].json || top[OCI_VERSION].json)
        return FAIL(report, CODE_NO_PROFILE, &config_path,
                    "this config.json has no seccomp profile");
    const char *kind;
    TRY(scb_json_string(&top[KIND], &kind, report));
    if (kind && strcmp(kind, "SeccompProfile") != 0)
        return FAIL(report, CODE_NO_PROFILE, &top[KIND].path,
                    "expected one Kubernetes object of kind \"SeccompProfile\", not %s",
                    scb_quote(kind).chars);
    return kind ? open_kubernetes(document, &top[SPEC], report) : 0;
}
