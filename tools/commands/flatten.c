#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "diagnostics.h"
#include "output.h"
#include "printout.h"
#include "setup.h"
#include "terminal.h"

static bool is_same_file(const char *input, const char *output)
{
    struct stat a;
    struct stat b;
    return strcmp(input, "-") != 0 && strcmp(output, "-") != 0 && stat(input, &a) == 0 &&
           stat(output, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static int check_output(const struct arguments *arguments, const char *output)
{
    if (!output)
        return 0;
    if (given(arguments, OPT_JSON) && strcmp(output, "-") == 0)
        return misuse(arguments, "--json and -o - cannot share standard output");
    const struct words *bases = &arguments->options[OPT_BASE];
    bool is_input = is_same_file(arguments->operands.items[0], output);
    for (size_t i = 0; i < bases->count; i++)
        is_input |= is_same_file(bases->items[i], output);
    if (is_input)
        return misuse(arguments, "the output would replace an input, and lose the rest of it");
    return 0;
}

static void print_result_json(const struct setup *setup, const struct input *input,
                              struct scbpf_filter *filter, const char *flat)
{
    json_object *object = new_object();
    put(object, "profile", need(json_tokener_parse(flat)));
    put_text(object, "arch", setup->abi->name);
    put_diagnostics(object, input, diagnostics_of(filter));
    print_json(object);
}

static int flatten(const struct arguments *arguments)
{
    const char *output = value_of(arguments, OPT_OUTPUT);
    SCOPED_SETUP setup;
    int status = open_setup(&setup, arguments);
    if (status || (status = check_output(arguments, output)))
        return status;
    SCOPED_INPUT input;
    if (!read_profile(&input, arguments, arguments->operands.items[0]))
        return EXIT_FAILURE;
    SCOPED_FILTER filter = NULL;
    const char *flat;
    if (scbpf_flatten(setup.context, input.data, input.size, &setup.target, &filter, &flat) < 0) {
        report_failure(&setup, &input);
        return EXIT_FAILURE;
    }
    print_diagnostics(&input, diagnostics_of(filter),
                      given(arguments, OPT_VERBOSE) ? SCBPF_NOTE : SCBPF_WARNING);
    if (!output && !given(arguments, OPT_JSON))
        output = "-";
    if (output && !write_output(output, flat, strlen(flat)))
        return EXIT_FAILURE;
    if (given(arguments, OPT_JSON))
        print_result_json(&setup, &input, filter, flat);
    return EXIT_SUCCESS;
}

const struct command flatten_command = {
    .name = "flatten",
    .operands = "PROFILE|-",
    .summary = "Write the plain OCI profile for a target",
    .details = "Resolves the template and the bases, as containerd and a bundle need. Nothing is\n"
               "written unless the result is shown to mean the same.\n",
    .example = "scbpf flatten profile.json --for containerd --arch arm64 -o flat.json",
    .options = WITH_ONE_PROFILE | WITH(OUTPUT) | WITH(ARCH) | WITH(CAPS) | WITH(KERNEL) |
               WITH(FOR) | WITH(STRICT) | WITH(JSON) | WITH(VERBOSE),
    .least_operands = 1,
    .most_operands = 1,
    .run = flatten,
};
