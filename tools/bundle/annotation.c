#include "bundle/annotation.h"

#include <string.h>

#include "bundle/config.h"

static bool compiles_to(const struct setup *setup, const struct input *input,
                        const struct scbpf_target *target, const char *annotation)
{
    SCOPED_FILTER filter = try_compile(setup, input, target);
    if (!filter)
        return false;
    SCOPED char *program = program_in_base64(filter);
    return strcmp(program, annotation) == 0;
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
        if (compiles_to(setup, input, &target, annotation))
            return true;
    }
    return false;
}

void check_annotation(const struct setup *setup, struct input *input)
{
    const struct node *annotations =
        input->document ? member_of(input->document->root, "annotations") : NULL;
    const struct node *annotation = member_of(annotations, CRUN_PROGRAM_ANNOTATION);
    if (!annotation || is_current(setup, input, annotation->text))
        return;
    const int result =
        scb_report(&input->findings, CODE_STALE_ANNOTATION,
                   MEMBER(MEMBER_AT(NULL, "annotations", annotations), CRUN_PROGRAM_ANNOTATION),
                   "crun loads this program in place of the profile, and it was made from other "
                   "rules, for another target or by another version");
    must(scb_advise(&input->findings, result,
                    "run scbpf annotate on the bundle again, or scbpf annotate --remove"));
}
