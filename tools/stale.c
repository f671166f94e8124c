#include "stale.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "edit.h"
#include "terminal.h"

/* NULL if there is none. The caller puts it. */
static json_object *annotation_of(const struct input *input)
{
    static const char key[] = "annotations";
    if (!input->data || !memmem(input->data, input->size, key, strlen(key)))
        return NULL;
    const char *brace;
    json_object *config = parse_object(input, &brace);
    const bool has_annotations =
        json_object_is_type(json_object_object_get(config, key), json_type_object);
    json_object_put(config);
    if (!has_annotations)
        return NULL;
    const struct member annotations = find_member(input, brace, key);
    json_object *annotation = json_object_is_type(annotations.json, json_type_object)
                                  ? find_member(input, annotations.value, ANNOTATION).json
                                  : NULL;
    json_object_put(annotations.json);
    return annotation;
}

static bool compiles_to(struct scbpf_context *context, const struct input *input,
                        const struct scbpf_target *target, const char *annotation)
{
    SCOPED_FILTER filter = NULL;
    if (scbpf_compile_json(context, input->data, input->size, target, &filter) == -ENOMEM)
        out_of_memory();
    if (!filter)
        return false;
    char *program = to_base64(scbpf_filter_program(filter)->filter, size_of_program(filter));
    const bool same = strcmp(program, annotation) == 0;
    free(program);
    return same;
}

/* A bundle does not record annotate's options, so try those that the user has not repeated. */
static bool is_current(const struct setup *setup, const struct input *input, const char *annotation)
{
    enum { ENOSYS_BIT = 1, NARROW_BIT = 2 };
    for (unsigned added = 0; added <= (ENOSYS_BIT | NARROW_BIT); added++) {
        struct scbpf_target target = setup->target;
        target.strict = false;
        target.software = NULL;
        target.enosys = target.enosys || added & ENOSYS_BIT;
        target.narrow = target.narrow || added & NARROW_BIT;
        if (compiles_to(setup->context, input, &target, annotation))
            return true;
    }
    return false;
}

const struct scbpf_diagnostic *find_stale_annotation(const struct setup *setup,
                                                     const struct input *input)
{
    static const struct scbpf_diagnostic stale = {
        .severity = SCBPF_WARNING,
        .code = "stale-annotation",
        .path = "$.annotations[\"" ANNOTATION "\"]",
        .message = "crun loads this program in place of the profile, and it was made from other "
                   "rules, for another target or by another version",
        .remedy = "run scbpf annotate on the bundle again, or scbpf annotate --remove"};
    json_object *annotation = annotation_of(input);
    const bool is_stale =
        annotation && !is_current(setup, input, json_object_get_string(annotation));
    json_object_put(annotation);
    return is_stale ? &stale : NULL;
}
