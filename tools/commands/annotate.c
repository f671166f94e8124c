#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bundle/config.h"
#include "bundle/edit.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "filter/setup.h"
#include "report/diagnostics.h"

#define ANNOTATION CRUN_PROGRAM_ANNOTATION

struct bundle {
    struct input input;
    const struct node *config; /* NULL if the text is not a JSON object */
    const struct node *annotations;
};

static int read_bundle(struct bundle *bundle, const char *path, struct arena *arena)
{
    struct input *input = &bundle->input;
    *input = (struct input){INPUT_PROFILE, path, .file = path};
    input->bytes.data = load_file(arena, path, SCBPF_JSON_LIMIT, &input->bytes.size);
    if (!input->bytes.data)
        return EXIT_FAILURE;
    input->document = need(scb_document_parse(input->bytes, arena));
    bundle->config = is_kind(input->document->root, NODE_OBJECT) ? input->document->root : NULL;
    bundle->annotations = member_of(bundle->config, "annotations");
    SCOPED char *problem = annotations_problem(bundle->config);
    return problem ? complain("%s: %s", path, problem) : EXIT_SUCCESS;
}

static int write_bundle(const struct bundle *bundle, const char *text)
{
    const char *path = bundle->input.file;
    if (strlen(text) > SCBPF_JSON_LIMIT)
        return complain("%s is left as it was: it would grow past the limit of %d bytes, and "
                        "could not be read again",
                        path, SCBPF_JSON_LIMIT);
    return rewrite_file(path, text, strlen(text)) ? EXIT_SUCCESS : EXIT_FAILURE;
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
    return member_of(member_of(bundle->config, "linux"), "seccomp");
}

static int remove_annotation(const struct setup *setup, const struct bundle *bundle)
{
    if (!key_of(bundle->annotations, ANNOTATION))
        return conclude(setup, bundle, "absent", NULL);
    const bool alone = bundle->annotations->size == 2;
    SCOPED char *text = alone ? text_without_member(bundle->config, "annotations")
                              : text_without_member(bundle->annotations, ANNOTATION);
    if (write_bundle(bundle, text))
        return EXIT_FAILURE;
    if (!has_profile(bundle))
        complain("%s has no linux.seccomp, so it now runs without a filter", bundle->input.name);
    return conclude(setup, bundle, "removed", NULL);
}

static int update(const struct setup *setup, const struct bundle *bundle, const char *program,
                  const struct scbpf_filter *filter)
{
    const char *old = string_of(member_of(bundle->annotations, ANNOTATION));
    if (old && strcmp(old, program) == 0)
        return conclude(setup, bundle, "current", filter);
    if (given(setup->arguments, OPT_CHECK)) {
        conclude(setup, bundle, key_of(bundle->annotations, ANNOTATION) ? "stale" : "absent",
                 filter);
        return EXIT_FAILURE;
    }
    SCOPED char *text = annotated_text(bundle->config, program);
    return write_bundle(bundle, text) || conclude(setup, bundle, "set", filter);
}

/* The annotation must say what the runtime would have made of the profile. */
static int check_meaning(const struct bundle *bundle, struct scbpf_filter *filter)
{
    const char *name = bundle->input.name;
    if (!has_profile(bundle))
        return complain("%s is not a bundle's config.json: it has no linux.seccomp", name);
    SCOPED char *problem = profile_problem(bundle->input.document);
    if (problem)
        return complain("%s is not annotated: %s", name, problem);
    const bool checks_names = fails_on_unknown_names(bundle->config);
    for (const struct scbpf_diagnostic *each = diagnostics_of(filter); each; each = each->next) {
        if (checks_names && (strcmp(each->code, "unknown-syscall") == 0 ||
                             strcmp(each->code, "check-incomplete") == 0))
            return complain("%s is not annotated: it sets " CRUN_FAIL_UNKNOWN_ANNOTATION
                            ", and %s has the "
                            "warning %s",
                            name, each->path, each->code);
    }
    return EXIT_SUCCESS;
}

static int annotate_file(const struct setup *setup, const char *path)
{
    SCOPED_ARENA arena = {0};
    struct bundle bundle;
    if (read_bundle(&bundle, path, &arena))
        return EXIT_FAILURE;
    if (bundle.config && given(setup->arguments, OPT_REMOVE))
        return remove_annotation(setup, &bundle);

    /* For a file that did not parse, this says where it is broken. */
    SCOPED_FILTER filter = compile_input(setup, &bundle.input, SCBPF_WARNING);
    if (!filter || check_meaning(&bundle, filter)) {
        if (key_of(bundle.annotations, ANNOTATION))
            complain("crun still uses the old annotation; --remove takes it out");
        return EXIT_FAILURE;
    }
    SCOPED char *program = program_in_base64(filter);
    return update(setup, &bundle, program, filter);
}

static int annotate(const struct arguments *arguments)
{
    const char *operand = arguments->operands.items[0];
    if (given(arguments, OPT_CHECK) && given(arguments, OPT_REMOVE))
        return misuse(arguments, "--check and --remove exclude each other");
    if (strcmp(operand, "-") == 0)
        return misuse(arguments, "annotate rewrites a file, so it cannot read standard input");
    SCOPED_SETUP setup;
    const int status = open_setup(&setup, arguments);
    if (status)
        return status;
    struct stat file;
    const bool is_file = stat(operand, &file) == 0 && !S_ISDIR(file.st_mode);
    SCOPED char *path = text_of("%s%s", operand, is_file ? "" : "/config.json");
    return annotate_file(&setup, path);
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
