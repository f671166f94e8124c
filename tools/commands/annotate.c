#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "diagnostics.h"
#include "edit.h"
#include "setup.h"
#include "stale.h"
#include "terminal.h"

#define FAIL_UNKNOWN "run.oci.seccomp_fail_unknown_syscall"

struct bundle {
    struct input input;
    json_object *config; /* NULL if the text is not a JSON object */
    struct member annotations, annotation;
};

static void close_bundle(struct bundle *bundle)
{
    free_input(&bundle->input);
    json_object_put(bundle->config);
    json_object_put(bundle->annotations.json);
    json_object_put(bundle->annotation.json);
}

static int parse_bundle(struct bundle *bundle)
{
    const struct input *input = &bundle->input;
    const char *brace;
    bundle->config = parse_object(input, &brace);
    if (!bundle->config)
        return EXIT_SUCCESS;
    bundle->annotations = find_member(input, brace, "annotations");
    if (bundle->annotations.json) {
        if (!json_object_is_type(bundle->annotations.json, json_type_object))
            return complain("%s: $.annotations: expected an object", input->name);
        bundle->annotation = find_member(input, bundle->annotations.value, ANNOTATION);
    }
    if (bundle->annotations.count > 1 || bundle->annotation.count > 1)
        return complain("%s: the key %s appears twice, and runtimes disagree on which counts",
                        input->name, bundle->annotations.count > 1 ? "annotations" : ANNOTATION);
    return EXIT_SUCCESS;
}

/* `filter` may be NULL. */
static int conclude(const struct setup *setup, const struct bundle *bundle, const char *state,
                    const struct scbpf_filter *filter)
{
    if (!given(setup->arguments, OPT_JSON)) {
        show(stdout, PLAIN, "%s: annotation %s", bundle->input.name, state);
        putchar('\n');
        return EXIT_SUCCESS;
    }
    json_object *result = new_object();
    put_text(result, "file", bundle->input.name);
    put_text(result, "annotation", state);
    put_text(result, "key", filter ? scbpf_filter_key(filter) : NULL);
    put_text(result, "source", filter ? source_name(scbpf_filter_source(filter)) : NULL);
    print_json(result);
    return EXIT_SUCCESS;
}

static bool has_profile(const struct bundle *bundle)
{
    return json_object_object_get(json_object_object_get(bundle->config, "linux"), "seccomp");
}

static int remove_annotation(const struct setup *setup, const struct bundle *bundle)
{
    if (!bundle->annotations.count || !bundle->annotation.count)
        return conclude(setup, bundle, "absent", NULL);
    const bool alone = json_object_object_length(bundle->annotations.json) == 1;
    if (remove_member(&bundle->input, alone ? &bundle->annotations : &bundle->annotation))
        return EXIT_FAILURE;
    if (!has_profile(bundle))
        complain("%s has no linux.seccomp, so it now runs without a filter", bundle->input.name);
    return conclude(setup, bundle, "removed", NULL);
}

static int update(const struct setup *setup, const struct bundle *bundle, const char *program,
                  const struct scbpf_filter *filter)
{
    const char *old = json_object_get_string(bundle->annotation.json);
    if (old && strcmp(old, program) == 0)
        return conclude(setup, bundle, "current", filter);
    if (given(setup->arguments, OPT_CHECK)) {
        conclude(setup, bundle, bundle->annotation.count ? "stale" : "absent", filter);
        return EXIT_FAILURE;
    }
    const bool first = !bundle->annotations.json;
    char *value = text_of(first ? "{\"" ANNOTATION "\": \"%s\"}" : "\"%s\"", program);
    const int status = first
                           ? set_member(&bundle->input, &bundle->annotations, "annotations", value)
                           : set_member(&bundle->input, &bundle->annotation, ANNOTATION, value);
    free(value);
    return status || conclude(setup, bundle, "set", filter);
}

/* crun reads one letter case only, and before 1.28 takes the first of two keys. scbpf, like runc,
 * takes the last, in any case. */
static bool check_spelling(void *odd_key, json_object *key, bool repeated)
{
    enum { HOLDING_OBJECTS = 4 };
    static const char *const read_by_crun[] = {
        "linux",           "seccomp",       "syscalls", "args",         "defaultAction",
        "defaultErrnoRet", "architectures", "flags",    "listenerPath", "listenerMetadata",
        "names",           "action",        "errnoRet", "index",        "op",
        "value",           "valueTwo",      NULL};
    const char *spelled = json_object_get_string(key);
    const char *const *known = read_by_crun;
    while (*known && strcasecmp(*known, spelled) != 0)
        known++;
    if (*known && (repeated || strcmp(*known, spelled) != 0 ||
                   strlen(spelled) != (size_t)json_object_get_string_len(key)))
        *(const char **)odd_key = *known;
    return known < read_by_crun + HOLDING_OBJECTS;
}

/* The annotation must say what the runtime would have made of the profile. */
static int check_meaning(const struct bundle *bundle, struct scbpf_filter *filter)
{
    const char *name = bundle->input.name;
    if (!has_profile(bundle))
        return complain("%s is not a bundle's config.json: it has no linux.seccomp", name);
    const char *odd_key = NULL;
    walk_keys(&bundle->input, bundle->annotations.brace, check_spelling, &odd_key);
    if (odd_key)
        return complain(
            "%s is not annotated: the key %s is repeated or spelled otherwise, and crun "
            "would read it differently",
            name, odd_key);
    /* crun makes this check only while it compiles. */
    const char *fail_unknown =
        json_object_get_string(json_object_object_get(bundle->annotations.json, FAIL_UNKNOWN));
    const bool checks_names = fail_unknown && strcmp(fail_unknown, "0") != 0;
    for (const struct scbpf_diagnostic *each = diagnostics_of(filter); each; each = each->next) {
        if (strcmp(each->code, "template-key") == 0)
            return complain("%s is not annotated: runtimes ignore the template key %s", name,
                            each->path);
        if (checks_names && (strcmp(each->code, "unknown-syscall") == 0 ||
                             strcmp(each->code, "check-incomplete") == 0))
            return complain("%s is not annotated: it sets " FAIL_UNKNOWN ", and %s has the "
                            "warning %s",
                            name, each->path, each->code);
    }
    return EXIT_SUCCESS;
}

static int annotate_file(const struct setup *setup, const char *path)
{
    __attribute__((cleanup(close_bundle))) struct bundle bundle = {0};
    if (!read_input(&bundle.input, path) || parse_bundle(&bundle))
        return EXIT_FAILURE;
    if (bundle.config && given(setup->arguments, OPT_REMOVE))
        return remove_annotation(setup, &bundle);

    /* For a file that did not parse, this says where it is broken. */
    SCOPED_FILTER filter = compile_input(setup, &bundle.input, SCBPF_WARNING);
    if (!filter || check_meaning(&bundle, filter)) {
        if (bundle.annotation.count)
            complain("crun still uses the old annotation; --remove takes it out");
        return EXIT_FAILURE;
    }
    char *program = to_base64(scbpf_filter_program(filter)->filter, size_of_program(filter));
    const int status = update(setup, &bundle, program, filter);
    free(program);
    return status;
}

static int annotate(const struct arguments *arguments)
{
    const char *operand = arguments->operands.items[0];
    if (given(arguments, OPT_CHECK) && given(arguments, OPT_REMOVE))
        return misuse(arguments, "--check and --remove exclude each other");
    if (strcmp(operand, "-") == 0)
        return misuse(arguments, "annotate rewrites a file, so it cannot read standard input");
    SCOPED_SETUP setup;
    int status = open_setup(&setup, arguments);
    if (status)
        return status;
    struct stat file;
    const bool is_file = stat(operand, &file) == 0 && !S_ISDIR(file.st_mode);
    char *path = text_of("%s%s", operand, is_file ? "" : "/config.json");
    status = annotate_file(&setup, path);
    free(path);
    return status;
}

const struct command annotate_command = {
    .name = "annotate",
    .operands = "BUNDLE",
    .summary = "Put a bundle's compiled filter where an unmodified crun finds it",
    .details = "Sets the annotation " ANNOTATION " in BUNDLE/config.json. crun prefers it to\n"
               "the profile, so annotate again after changing the profile.\n",
    .example = "scbpf annotate bundle && crun run --bundle bundle web",
    .options = WITH(CHECK) | WITH(REMOVE) | WITH_TARGET | WITH_STORES | WITH(JSON) | WITH(VERBOSE),
    .least_operands = 1,
    .most_operands = 1,
    .run = annotate,
};
