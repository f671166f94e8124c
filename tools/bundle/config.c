#include "bundle/config.h"

#include <stdlib.h>
#include <string.h>

#include "bundle/edit.h"
#include "cli/memory.h"

#define ANNOTATION CRUN_PROGRAM_ANNOTATION

/* Nettle has this, but the launcher would need that library for nothing else. */
char *program_in_base64(const struct scbpf_filter *filter)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const struct sock_fprog *program = scbpf_filter_program(filter);
    const uint8_t *bytes = (const uint8_t *)program->filter;
    const size_t size = program->len * sizeof *program->filter;
    char *text = need(calloc((size + 2) / 3 * 4 + 1, 1));
    char *out = text;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            *out++ = (char)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    return text;
}

static bool is_repeated(const struct node *object, const char *key)
{
    size_t count = 0;
    for (size_t i = 0; object && i < object->size; i += 2)
        count += object->items[i]->size == strlen(key) && strcmp(object->items[i]->text, key) == 0;
    return count > 1;
}

char *annotations_problem(const struct node *config)
{
    const struct node *annotations = member_of(config, "annotations");
    if (annotations && annotations->kind != NODE_OBJECT)
        return text_of("$.annotations: expected an object");
    const bool has_two_lists = is_repeated(config, "annotations");
    if (has_two_lists || is_repeated(annotations, ANNOTATION))
        return text_of("the key %s appears twice, and runtimes disagree on which counts",
                       has_two_lists ? "annotations" : ANNOTATION);
    return NULL;
}

char *profile_problem(const struct document *document)
{
    if (document->odd_key)
        return text_of("the key %s is repeated or spelled otherwise, and crun would read it "
                       "differently",
                       document->odd_key);
    if (document->template_key)
        return text_of("runtimes ignore the template key %s", document->template_key);
    return NULL;
}

bool fails_on_unknown_names(const struct node *config)
{
    const struct node *value =
        member_of(member_of(config, "annotations"), CRUN_FAIL_UNKNOWN_ANNOTATION);
    return value && strcmp(value->text, "0") != 0;
}

char *launcher_problem(const struct document *document)
{
    /* crun sends an agent all annotations, and runc's example, which most copy, takes 4 KiB. */
    if (document->listener_path ||
        member_of(member_of(document->root, "annotations"), "run.oci.seccomp.receiver"))
        return text_of("the profile has a listener, whose agent may refuse so long an annotation");
    /* An engine writes the configuration for a bare profile. */
    if (document->kind != DOCUMENT_CONFIG)
        return NULL;
    if (document->root->source->laxity)
        return text_of("the configuration is not standard JSON");
    if (fails_on_unknown_names(document->root))
        return text_of("the configuration sets " CRUN_FAIL_UNKNOWN_ANNOTATION);
    char *problem = annotations_problem(document->root);
    return problem ? problem : profile_problem(document);
}

char *annotated_text(const struct node *config, const char *program)
{
    const struct node *annotations = member_of(config, "annotations");
    SCOPED char *value = text_of(annotations ? "\"%s\"" : "{\"" ANNOTATION "\": \"%s\"}", program);
    return annotations ? text_with_member(annotations, ANNOTATION, value)
                       : text_with_member(config, "annotations", value);
}
