/* The output of docker inspect and crictl inspect, which says when a container has no profile. */
#include <string.h>

#include "input/catalog.h"
#include "input/content.h"
#include "text/json.h"

/* Podman's output names the bundle's config.json, which has the profile as it is in force. */
static const char *where_to_look(const struct node *container, struct arena *arena)
{
    const char *config = string_of(member_of(container, "OCIConfigPath"));
    const struct node *pid = member_of(member_of(container, "State"), "Pid");
    if (config)
        return TAKE_TEXT(arena, "give the container's bundle, %s", config);
    const bool runs = is_kind(pid, NODE_NUMBER) && strcmp(pid->text, "0") != 0;
    return TAKE_TEXT(arena,
                     "give the profile's own file; or, while the container runs, give "
                     "pid:%s to explain, diff, disasm or audit",
                     runs ? pid->text : "N");
}

static void mention_capabilities(const struct node *host, struct found *found)
{
    const struct node *privileged = member_of(host, "Privileged");
    const struct node *cause = NULL;
    if (length_of(member_of(host, "CapAdd")))
        cause = key_of(host, "CapAdd");
    if (length_of(member_of(host, "CapDrop")))
        cause = key_of(host, "CapDrop");
    if (privileged && strcmp(privileged->text, "true") == 0)
        cause = key_of(host, "Privileged");
    if (cause && scb_source_mentions(found->node->source, "\"caps\""))
        add_finding(&found->findings, CODE_CONTAINER_CAPABILITIES, cause,
                    "give all of the container's with --caps",
                    "this changes the container's capabilities, but rules that depend on them are "
                    "read for the default ones");
}

static void read_docker_container(const struct node *container, struct found *found)
{
    struct report *findings = &found->findings;
    const char *name = string_of(member_of(container, "Name"));
    found->name = name ? name + (*name == '/') : NULL;
    const struct node *options = member_of(member_of(container, "HostConfig"), "SecurityOpt");
    struct content option = {.text = {"builtin", 0}};
    for (size_t i = 0; i < length_of(options); i++) {
        const struct content each = content_of(options->items[i], &(size_t){0});
        option = each.is_option ? each : option;
    }

    const char *value = option.text.data;
    if (*scb_skip_space(value) == '{')
        must(scb_json_parse(new_source(option.text, option.origin), NULL, findings, &found->node));
    else if (strcmp(value, "unconfined") == 0)
        add_finding(findings, CODE_NO_PROFILE, option.origin.string,
                    "create it without seccomp=unconfined",
                    "this container runs without a seccomp filter");
    else if (strcmp(value, "builtin") == 0)
        add_finding(findings, CODE_NO_PROFILE, key_of(container, "HostConfig"),
                    where_to_look(container, findings->arena),
                    "this container has no profile of its own, and its engine's default is not in "
                    "this output");
    else
        add_finding(findings, CODE_NO_PROFILE, option.origin.string,
                    TAKE_TEXT(findings->arena,
                              "give that file, which may have changed since; or %s",
                              where_to_look(container, findings->arena)),
                    "this output only names the container's profile, %s", value);
}

static void read_cri_container(const struct node *container, struct node *config,
                               struct found *found)
{
    const struct node *metadata = member_of(member_of(container, "status"), "metadata");
    found->name = string_of(member_of(metadata, "name"));
    if (scb_document_kind(config) == DOCUMENT_CONFIG)
        found->node = config;
    else
        add_finding(&found->findings, CODE_NO_PROFILE, config,
                    "set securityContext.seccompProfile, and do not make it privileged",
                    "this container runs without a seccomp filter");
}

bool read_container(const struct catalog *catalog, const struct node *object, struct found *found)
{
    const struct node *host = member_of(object, "HostConfig");
    struct node *config = member_of(member_of(object, "info"), "runtimeSpec");
    if (host)
        read_docker_container(object, found);
    else if (config)
        read_cri_container(object, config, found);
    if (host && found->node && !given(catalog->arguments, OPT_CAPS))
        mention_capabilities(host, found);
    found->kind = found->node ? INPUT_PROFILE : INPUT_NOTHING;
    return host || config;
}
