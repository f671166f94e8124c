#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bpf/program.h"
#include "bundle/config.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "filter/setup.h"
#include "report/diagnostics.h"

static void format_c(FILE *stream, const struct scbpf_filter *filter)
{
    const struct scbpf_abi *abi = scbpf_filter_abi(filter);
    const struct program program = {scbpf_filter_program(filter)->filter,
                                    scbpf_filter_program(filter)->len, abi_of(abi)};
    fprintf(stream,
            "/* A seccomp filter for %s, made by scbpf. Key: %s */\n"
            "#include <linux/filter.h>\n\nstatic const struct sock_filter scbpf_program[] = {\n",
            abi->name, scbpf_filter_key(filter));
    for (size_t pc = 0; pc < program.length; pc++) {
        const struct sock_filter step = instruction_at(&program, pc);
        fprintf(stream, "    {0x%02x, %3u, %3u, 0x%08x},\n", step.code, step.jt, step.jf, step.k);
    }
    fputs("};\n", stream);
}

static bool write_program(const char *path, const char *format, const struct scbpf_filter *filter)
{
    const void *code = scbpf_filter_program(filter)->filter;
    if (strcmp(format, "raw") == 0)
        return write_output(path, code, size_of_program(filter));
    SCOPED char *text = NULL;
    size_t size = 0;
    FILE *stream = need(open_memstream(&text, &size));
    if (strcmp(format, "c") == 0) {
        format_c(stream, filter);
    } else {
        SCOPED char *encoded = program_in_base64(filter);
        fprintf(stream, "%s\n", encoded);
    }
    need(fclose(stream) == 0 ? text : NULL);
    return write_output(path, text, size);
}

static void put_flags(json_object *object, uint32_t flags)
{
    json_object *array = put(object, "flags", new_array());
    for (uint32_t bit = 1; bit; bit <<= 1)
        if (flags & bit)
            append(array, json_object_new_string(bit == SCBPF_FLAG_NEW_LISTENER
                                                     ? "SECCOMP_FILTER_FLAG_NEW_LISTENER"
                                                     : scb_flag_name(bit)));
}

static void print_result_json(const struct setup *setup, const struct input *input,
                              struct scbpf_filter *filter)
{
    json_object *object = new_object();
    put_text(object, "key", scbpf_filter_key(filter));
    put_text(object, "source", source_name(scbpf_filter_source(filter)));
    put_number(object, "instructions", scbpf_filter_program(filter)->len);
    put_text(object, "arch", setup->abi->name);
    put_text(object, "engine", engine_name(setup->target.engine));
    put_flags(object, scbpf_filter_flags(filter));
    put_text(object, "listener_path", scbpf_filter_listener_path(filter));
    put_text(object, "listener_metadata", scbpf_filter_listener_metadata(filter));
    put_diagnostics(object, input, diagnostics_of(filter));
    print_json(object);
}

static void print_summary(const char *name, const struct scbpf_filter *filter)
{
    static const char *const sources[] = {[SCBPF_SOURCE_COMPILED] = "compiled",
                                          [SCBPF_SOURCE_CACHE] = "from the cache",
                                          [SCBPF_SOURCE_SYSTEM] = "from the system store"};
    show(stdout, PLAIN, "%s: %s, %u instructions for %s, key %s", name,
         sources[scbpf_filter_source(filter)], scbpf_filter_program(filter)->len,
         scbpf_filter_abi(filter)->name, scbpf_filter_key(filter));
    putchar('\n');
}

static int check_output(const struct arguments *arguments, const char *output, const char *format)
{
    if (strcmp(format, "raw") != 0 && strcmp(format, "base64") != 0 && strcmp(format, "c") != 0)
        return misuse(arguments, "the format is raw, base64 or c, not \"%s\"", format);
    if (!output && given(arguments, OPT_FORMAT))
        complain("--format has no effect without -o FILE or -o -");
    if (!output || strcmp(output, "-") != 0)
        return 0;
    if (given(arguments, OPT_JSON))
        return misuse(arguments, "--json and -o - cannot share standard output");
    if (strcmp(format, "raw") == 0 && isatty(STDOUT_FILENO))
        return misuse(arguments, "a raw program is not for a terminal: choose another --format");
    return 0;
}

static int compile(const struct arguments *arguments)
{
    const char *output = value_of(arguments, OPT_OUTPUT);
    const char *format = given(arguments, OPT_FORMAT) ? value_of(arguments, OPT_FORMAT) : "raw";
    SCOPED_SETUP setup;
    int status = open_setup(&setup, arguments);
    if (status || (status = check_output(arguments, output, format)))
        return status;
    SCOPED_INPUT input;
    if (!read_profile(&input, arguments, arguments->operands.items[0], 0))
        return EXIT_FAILURE;
    SCOPED_FILTER filter = compile_input(&setup, &input, SCBPF_NOTE);
    if (!filter || (output && !write_program(output, format, filter)))
        return EXIT_FAILURE;
    if (given(arguments, OPT_JSON))
        print_result_json(&setup, &input, filter);
    else if (!output)
        print_summary(input.name, filter);
    return EXIT_SUCCESS;
}

const struct command compile_command = {
    .name = "compile",
    .operands = "PROFILE|-",
    .summary = "Compile a profile, or take its filter from a store",
    .details =
        "PROFILE is JSON or YAML: an OCI profile, a Docker or Podman template, a bundle's\n"
        "config.json, Kubernetes objects, or the output of docker inspect or crictl inspect.\n"
        "Without -o, this fills the cache and prints a summary.\n",
    .example = "scbpf compile profile.json --arch arm64 -o filter.bpf",
    .options = WITH_ONE_PROFILE | WITH(OUTPUT) | WITH(FORMAT) | WITH_TARGET | WITH_STORES |
               WITH(JSON) | WITH(VERBOSE),
    .least_operands = 1,
    .most_operands = 1,
    .run = compile,
};
