/* Finds the profile in a tree: a bare one, a config.json's or a SeccompProfile's. */
#include <string.h>

#include "document/value.h"
#include "names/capabilities.h"
#include "text/json.h"

static const struct node *loose_member(const struct node *object, const char *key)
{
    return value_in(scb_find_member_nocase(object, key));
}

static const struct node *default_action_in(const struct node *object)
{
    return loose_member(object, scb_keys[KEY_DEFAULT_ACTION].name);
}

static bool is_in_operator_group(const struct node *root)
{
    static const char group[] = "security-profiles-operator.x-k8s.io/";
    const char *version = string_of(member_of(root, "apiVersion"));
    return version && strncmp(version, group, strlen(group)) == 0;
}

/* Or meant as one, with a slip in its kind. */
static bool is_seccomp_profile(const struct node *root)
{
    const char *kind = string_of(loose_member(root, "kind"));
    return (kind && scb_compare_nocase(kind, "SeccompProfile") == 0) ||
           (is_in_operator_group(root) && default_action_in(loose_member(root, "spec")));
}

/* Other projects have a kind of this name, which the operator never sees. */
static bool is_of_another_group(const struct node *root)
{
    const char *version = string_of(member_of(root, "apiVersion"));
    return version && strchr(version, '/') && !is_in_operator_group(root);
}

enum document_kind scb_document_kind(const struct node *root)
{
    if (loose_member(loose_member(root, "linux"), "seccomp"))
        return DOCUMENT_CONFIG;
    const bool is_bare = default_action_in(root);
    return !is_bare && is_seccomp_profile(root) && !is_of_another_group(root) ? DOCUMENT_OPERATOR
                                                                              : DOCUMENT_BARE;
}

const struct node *scb_profile_in(const struct node *root)
{
    const enum document_kind kind = scb_document_kind(root);
    if (kind == DOCUMENT_CONFIG)
        return loose_member(loose_member(root, "linux"), "seccomp");
    return kind == DOCUMENT_OPERATOR ? loose_member(root, "spec") : root;
}

/* Goes from a value to one of its members. The new path lasts as long as the document. */
static int descend(struct document *document, struct value *value, const char *key,
                   struct lookup *found)
{
    struct report *report = &document->findings;
    TRY(scb_expect(*value, NODE_OBJECT, report));
    TRY(scb_look_up(*value, key, found, report));
    value->path =
        scb_copy(report->arena, MEMBER_AT(value->path, key, found->value), sizeof *value->path);
    value->node = found->value;
    return value->path ? 0 : -ENOMEM;
}

static int read_process(struct document *document, struct value value)
{
    struct lookup found;
    TRY(descend(document, &value, "process", &found));
    /* Only an audit asks, so nothing about this key is an error. */
    const struct node *flag = member_of(value.node, "noNewPrivileges");
    document->no_new_privs = is_kind(flag, NODE_BOOLEAN) && *flag->text == 't';

    TRY(descend(document, &value, "capabilities", &found));
    /* Before version 1.0 of the specification there was one list. */
    if (!is_kind(value.node, NODE_ARRAY))
        TRY(descend(document, &value, "bounding", &found));
    struct strings names;
    TRY(scb_read_strings(value, &names, &document->findings));
    document->has_bounding_set = value.node != NULL;
    for (size_t i = 0; i < names.count; i++)
        document->bounding_set |= names.items[i] ? scb_capability(names.items[i]) : 0;
    return 0;
}

static int open_config(struct document *document, struct value *value)
{
    static const char keys[][8] = {"linux", "seccomp"};
    TRY(read_process(document, *value));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct lookup found;
        TRY(descend(document, value, keys[i], &found));
        if (found.other_case || found.repeated)
            document->odd_key = keys[i];
    }
    return 0;
}

static int refuse_slip(struct document *document, const struct node *word, const char *right)
{
    if (!word || strcmp(word->text, right) == 0)
        return 0;
    struct report *report = &document->findings;
    return scb_advise(report,
                      FAIL(report, CODE_NO_PROFILE, AT_NODE(word),
                           "this object has %s where the API server takes only \"%s\"",
                           scb_quote(word->text).chars, right),
                      "correct the spelling, and its letter case");
}

static int open_resource(struct document *document, struct value *value)
{
    struct lookup found;
    TRY(scb_look_up(*value, "kind", &found, &document->findings));
    TRY(refuse_slip(document, found.key, "kind"));
    TRY(refuse_slip(document, found.value, "SeccompProfile"));
    TRY(descend(document, value, "spec", &found));
    return refuse_slip(document, found.key, "spec");
}

/* For an object without a default action. If it is nothing else, that key is missing. */
static int refuse_other(struct document *document, struct value value)
{
    struct report *report = &document->findings;
    if (loose_member(value.node, "linux") || loose_member(value.node, "ociVersion"))
        return FAIL(report, CODE_NO_PROFILE, MEMBER(MEMBER(value.path, "linux"), "seccomp"),
                    "this config.json has no seccomp profile");
    const char *kind = string_of(loose_member(value.node, "kind"));
    if (!kind)
        return 0;
    return FAIL(report, CODE_NO_PROFILE, MEMBER(value.path, "kind"),
                "expected one Kubernetes object of kind \"SeccompProfile\", not %s",
                scb_quote(kind).chars);
}

static int check_size(struct span json, struct report *report)
{
    if (json.size <= SCBPF_JSON_LIMIT)
        return 0;
    return FAIL(report, CODE_LIMIT_EXCEEDED, NULL, "the input is longer than the limit of %d bytes",
                SCBPF_JSON_LIMIT);
}

static int open_document(struct document *document, const struct node *root)
{
    struct value value = {root,
                          scb_copy(document->findings.arena, AT_NODE(root), sizeof *value.path)};
    if (!value.path)
        return -ENOMEM;
    document->root = root;
    document->kind = scb_document_kind(root);
    TRY(check_size(scb_whole_json(root), &document->findings));
    if (document->kind == DOCUMENT_CONFIG)
        TRY(open_config(document, &value));
    else if (!default_action_in(root))
        TRY(is_seccomp_profile(root) ? open_resource(document, &value)
                                     : refuse_other(document, value));
    document->path = value.path;
    return scb_read_profile(document, value.node);
}

static int parse_document(struct document *document, struct span json)
{
    struct report *report = &document->findings;
    TRY(check_size(json, report));
    json.data = scb_copy_text(report->arena, json.data, json.size);
    struct source *source = json.data ? scb_source_new(json, report->arena) : NULL;
    if (!source)
        return -ENOMEM;
    struct node *root;
    TRY(scb_json_parse(source, NULL, report, &root));
    return open_document(document, root);
}

static struct document *new_document(struct arena *arena)
{
    return scb_copy(arena, &(struct document){.findings.arena = arena}, sizeof(struct document));
}

struct document *scb_document_read(const struct node *root, struct arena *arena)
{
    struct document *document = new_document(arena);
    if (document)
        document->error = open_document(document, root);
    return document && document->error != -ENOMEM ? document : NULL;
}

struct document *scb_document_parse(struct span json, struct arena *arena)
{
    struct document *document = new_document(arena);
    if (document)
        document->error = parse_document(document, json);
    return document && document->error != -ENOMEM ? document : NULL;
}
