#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "cli/terminal.h"
#include "filter/setup.h"
#include "report/diagnostics.h"
#include "report/printout.h"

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
    if (status)
        return status;
    if (output && given(arguments, OPT_JSON) && strcmp(output, "-") == 0)
        return misuse(arguments, "--json and -o - cannot share standard output");
    SCOPED_INPUT input;
    if (!read_profile(&input, arguments, arguments->operands.items[0], 0))
        return EXIT_FAILURE;
    SCOPED_FILTER filter = NULL;
    const char *flat;
    const struct request request = request_for(&input, &setup.target);
    if (scb_flatten(setup.context, &request, &filter, &flat) < 0) {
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
