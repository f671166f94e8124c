#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "diagnostics.h"
#include "setup.h"
#include "terminal.h"

#define ANNOTATION "run.oci.seccomp_bpf_data"

struct bundle {
    struct input input;
    json_object *config;
    json_object *annotations; /* NULL if there are none */
    const char *annotation;   /* likewise */
};

static void close_bundle(struct bundle *bundle)
{
    free_input(&bundle->input);
    json_object_put(bundle->config);
}

/* Leaves `config` NULL if the text is not a JSON object. */
static void parse_bundle(struct bundle *bundle)
{
    const struct input *input = &bundle->input;
    const size_t mark = input->size >= 3 && memcmp(input->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_tokener *tokener = need(json_tokener_new());
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json_object *config =
        json_tokener_parse_ex(tokener, input->data + mark, (int)(input->size - mark));
    const bool whole = json_tokener_get_parse_end(tokener) == input->size - mark &&
                       input->size <= SCBPF_JSON_LIMIT;
    json_tokener_free(tokener);
    if (!whole || !json_object_is_type(config, json_type_object)) {
        json_object_put(config);
        return;
    }
    bundle->config = config;
    bundle->annotations = json_object_object_get(config, "annotations");
    bundle->annotation =
        json_object_get_string(json_object_object_get(bundle->annotations, ANNOTATION));
}

static int save(const struct bundle *bundle)
{
    const char *json = json_object_to_json_string_ext(
        bundle->config,
        JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    need(json ? bundle->config : NULL);
    char *text = text_of("%s\n", json);
    const bool written = write_output(bundle->input.name, text, strlen(text));
    free(text);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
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

static int remove_annotation(const struct setup *setup, struct bundle *bundle)
{
    if (!bundle->annotation)
        return conclude(setup, bundle, "absent", NULL);
    json_object_object_del(bundle->annotations, ANNOTATION);
    if (json_object_object_length(bundle->annotations) == 0)
        json_object_object_del(bundle->config, "annotations");
    return save(bundle) || conclude(setup, bundle, "removed", NULL);
}

static int update(const struct setup *setup, struct bundle *bundle, const char *program,
                  const struct scbpf_filter *filter)
{
    if (bundle->annotation && strcmp(bundle->annotation, program) == 0)
        return conclude(setup, bundle, "current", filter);
    if (given(setup->arguments, OPT_CHECK)) {
        conclude(setup, bundle, bundle->annotation ? "stale" : "absent", filter);
        return EXIT_FAILURE;
    }
    if (!bundle->annotations)
        bundle->annotations = put(bundle->config, "annotations", new_object());
    put_text(bundle->annotations, ANNOTATION, program);
    return save(bundle) || conclude(setup, bundle, "set", filter);
}

/* The annotation must say what the runtime would have made of the profile. */
static int check_meaning(const struct bundle *bundle, struct scbpf_filter *filter)
{
    if (!json_object_object_get(json_object_object_get(bundle->config, "linux"), "seccomp"))
        return complain("%s is not a bundle's config.json: it has no linux.seccomp",
                        bundle->input.name);
    for (const struct scbpf_diagnostic *each = diagnostics_of(filter); each; each = each->next)
        if (strcmp(each->code, "template-key") == 0)
            return complain("%s is not annotated: runtimes ignore the template key %s",
                            bundle->input.name, each->path);
    return EXIT_SUCCESS;
}

static int annotate_file(const struct setup *setup, const char *path)
{
    __attribute__((cleanup(close_bundle))) struct bundle bundle = {0};
    if (!read_input(&bundle.input, path))
        return EXIT_FAILURE;
    parse_bundle(&bundle);
    if (bundle.annotations && !json_object_is_type(bundle.annotations, json_type_object))
        return complain("%s: $.annotations: expected an object", path);
    if (bundle.config && given(setup->arguments, OPT_REMOVE))
        return remove_annotation(setup, &bundle);

    /* For a file that did not parse, this says where it is broken. */
    SCOPED_FILTER filter = compile_input(setup, &bundle.input, SCBPF_WARNING);
    if (!filter || check_meaning(&bundle, filter)) {
        if (bundle.annotation)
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
