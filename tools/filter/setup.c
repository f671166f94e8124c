#include "filter/setup.h"

#include <stdlib.h>
#include <string.h>

#include "api/filter.h"
#include "cli/terminal.h"
#include "report/diagnostics.h"
#include "report/printout.h"
#include "software/software.h"

const char *engine_name(enum scbpf_engine engine)
{
    static const char *const names[] = {[SCBPF_ENGINE_CHECKED] = "checked",
                                        [SCBPF_ENGINE_DIRECT] = "direct",
                                        [SCBPF_ENGINE_LIBSECCOMP] = "libseccomp"};
    return (size_t)engine < sizeof names / sizeof *names ? names[engine] : NULL;
}

const char *source_name(enum scbpf_source source)
{
    static const char *const names[] = {[SCBPF_SOURCE_COMPILED] = "compiled",
                                        [SCBPF_SOURCE_CACHE] = "cache",
                                        [SCBPF_SOURCE_SYSTEM] = "system"};
    return names[source];
}

const struct scbpf_abi *find_abi(const char *text)
{
    const struct scbpf_abi *abi = scbpf_abi_find(text);
    if (abi || !text)
        return abi;
    if (strcmp(text, "i386") == 0 || strcmp(text, "i686") == 0)
        return scbpf_abi_find("x86");
    /* An audit record gives the architecture in hexadecimal, without a prefix. */
    char *end;
    const unsigned long long value = strtoull(text, &end, 16);
    return *end || value > UINT32_MAX ? NULL : scbpf_abi_of_call((uint32_t)value, 0);
}

int misuse_of_abi(const struct arguments *arguments, const char *text)
{
    return misuse(arguments, "there is no ABI \"%s\"; 'scbpf resolve --all read' lists them", text);
}

static void split_caps(struct setup *setup, const char *caps)
{
    static const char *const none[] = {NULL};
    free(setup->caps_text);
    setup->caps_text = caps ? need(strdup(caps)) : NULL;
    setup->caps.count = 0;
    char *rest = setup->caps_text;
    for (const char *name; rest && (name = strsep(&rest, ", "));)
        if (*name)
            add_word(&setup->caps, name);
    setup->target.capabilities = setup->caps.count ? setup->caps.items : caps ? none : NULL;
}

void choose_runtime(struct setup *setup, const struct runtime *runtime)
{
    setup->software = setup->engine;
    if (runtime)
        scb_append(&setup->software, "%s%s", setup->engine.length ? "," : "", runtime->software);
}

/* Takes the runtimes out of --for. The library judges the rest, or all if it makes no sense. */
static void read_receivers(struct setup *setup)
{
    const char *names = value_of(setup->arguments, OPT_FOR);
    const option_set for_fleets = WITH(ACCEPT) | WITH(FORM); /* reviews, and new profiles */
    const size_t most = setup->arguments->command->options & for_fleets ? MOST_RUNTIMES : 1;
    for (const char *name = names; name;) {
        const size_t length = strcspn(name, ",");
        struct runtime runtime;
        const bool is_runtime = find_runtime(&runtime, name, length);
        if (is_runtime ? setup->runtime_count == most : !length || setup->engine.length) {
            scb_append(&setup->software, "%s", names);
            return;
        }
        if (is_runtime)
            setup->runtimes[setup->runtime_count++] = runtime;
        else
            scb_append(&setup->engine, "%.*s", (int)length, name);
        name = name[length] ? name + length + 1 : NULL;
    }
    choose_runtime(setup, setup->runtime_count ? setup->runtimes : NULL);
}

bool asks_for_own_filter(const struct arguments *arguments)
{
    return given(arguments, OPT_ENGINE) || given(arguments, OPT_ENOSYS) ||
           given(arguments, OPT_NARROW);
}

static int read_libseccomp(struct setup *setup)
{
    const struct arguments *arguments = setup->arguments;
    const char *file = value_of(arguments, OPT_LIBSECCOMP);
    if (file && asks_for_own_filter(arguments))
        return misuse(arguments, "--libseccomp is for a runtime's filter, and --engine, --enosys "
                                 "and --narrow are for scbpf's own");
    if (file && !setup->runtime_count && arguments->command != &audit_command)
        return misuse(arguments, "--libseccomp needs a runtime: add --for crun or --for runc");
    return open_libseccomp(&setup->libseccomp, file) ? 0 : EXIT_MISUSE;
}

/* A node has a libseccomp that knows its architecture, even if this machine's does not. */
static bool can_stand_for_node(const struct setup *setup, const struct scbpf_abi *abi)
{
    static uint32_t said; /* a bit for each ABI */
    if (given(setup->arguments, OPT_LIBSECCOMP) || setup->libseccomp.arch_resolve_name(abi->name))
        return true;
    const uint32_t bit = 1U << abi_of(abi)->id;
    if (!(said & bit))
        complain("libseccomp %s does not know %s, so scbpf's own filter stands in for the "
                 "runtime's there; give a newer library as --libseccomp",
                 libseccomp_release(&setup->libseccomp).chars, abi->name);
    said |= bit;
    return false;
}

bool is_made_by(const struct setup *setup, const struct input *input, const struct runtime *runtime,
                const struct scbpf_abi *abi)
{
    if (input->kind != INPUT_PROFILE || !runtime->software || asks_for_own_filter(setup->arguments))
        return false;
    const struct node *annotations = member_of(input->document->root, "annotations");
    if (runtime->loads_annotation && member_of(annotations, CRUN_PROGRAM_ANNOTATION))
        return false;
    return can_stand_for_node(setup, abi);
}

int choose_target(struct setup *setup, const char *arch, const char *caps, const char *kernel,
                  const char *engine)
{
    const struct arguments *arguments = setup->arguments;
    setup->target =
        (struct scbpf_target){.size = sizeof setup->target,
                              .abi = arch,
                              .kernel = kernel,
                              .software = given(arguments, OPT_FOR) ? setup->software.chars : NULL,
                              .enosys = given(arguments, OPT_ENOSYS),
                              .narrow = given(arguments, OPT_NARROW),
                              .strict = given(arguments, OPT_STRICT)};
    split_caps(setup, caps);
    setup->abi = find_abi(arch);
    if (!setup->abi)
        return misuse_of_abi(arguments, arch);
    setup->target.abi = arch ? setup->abi->name : NULL;
    while (engine && strcmp(engine, engine_name(setup->target.engine)) != 0)
        if (!engine_name(++setup->target.engine))
            return misuse(arguments, "the engine is checked, direct or libseccomp, not \"%s\"",
                          engine);
    if (must(scbpf_target_check(setup->context, &setup->target)) < 0)
        return misuse(arguments, "%s", scbpf_context_error(setup->context));
    return 0;
}

/* Trouble is left out: it also comes as a diagnostic. */
static void log_trace(void *data, enum scbpf_log_level level, const char *message)
{
    (void)data;
    if (level == SCBPF_LOG_TRACE)
        complain("%s", message);
}

int open_setup(struct setup *setup, const struct arguments *arguments)
{
    *setup = (struct setup){.arguments = arguments};
    const bool off = given(arguments, OPT_NO_CACHE) || !(arguments->command->options & WITH_STORES);
    const struct scbpf_options options = {
        .size = sizeof options,
        .cache_dir = off ? "" : value_of(arguments, OPT_CACHE_DIR),
        .system_dir = off ? "" : value_of(arguments, OPT_SYSTEM_DIR),
        .log = given(arguments, OPT_VERBOSE) ? log_trace : NULL};
    must(scbpf_context_new(&options, &setup->context));
    read_receivers(setup);
    const int status =
        choose_target(setup, value_of(arguments, OPT_ARCH), value_of(arguments, OPT_CAPS),
                      value_of(arguments, OPT_KERNEL), value_of(arguments, OPT_ENGINE));
    return status ? status : read_libseccomp(setup);
}

void close_setup(struct setup *setup)
{
    scbpf_context_free(setup->context);
    free(setup->caps_text);
    free(setup->caps.items);
}

void free_filter(struct scbpf_filter **filter)
{
    scbpf_filter_free(*filter);
}

static void report_error(const struct setup *setup, const struct input *input,
                         const struct scbpf_diagnostic *first, const char *error)
{
    print_diagnostics(input, first, SCBPF_WARNING);
    if (!given(setup->arguments, OPT_JSON))
        return;
    json_object *object = new_object();
    put_text(object, "error", error);
    put_diagnostics(object, input, first);
    print_json(object);
}

void report_failure(const struct setup *setup, const struct input *input)
{
    report_error(setup, input, scbpf_context_diagnostics(setup->context),
                 scbpf_context_error(setup->context));
}

struct scbpf_filter *try_compile(const struct setup *setup, const struct input *input,
                                 const struct scbpf_target *target)
{
    const struct request request = request_for(input, target);
    struct scbpf_filter *filter;
    scb_compile(setup->context, &request, &filter);
    return filter;
}

static struct scbpf_filter *compile_for(const struct setup *setup, const struct input *input,
                                        const struct scbpf_target *target,
                                        enum scbpf_severity least)
{
    if (given(setup->arguments, OPT_VERBOSE))
        least = SCBPF_NOTE;
    struct scbpf_filter *filter = try_compile(setup, input, target);
    if (!filter) {
        report_failure(setup, input);
        return NULL;
    }
    if (least < SCBPF_ERROR)
        print_diagnostics(input, diagnostics_of(filter), least);
    return filter;
}

struct scbpf_filter *compile_input(const struct setup *setup, const struct input *input,
                                   enum scbpf_severity least)
{
    return compile_for(setup, input, &setup->target, least);
}

struct scbpf_filter *compile_as_loaded(const struct setup *setup, const struct input *input,
                                       const struct scbpf_target *target, enum scbpf_severity least)
{
    struct scbpf_filter *filter = compile_for(setup, input, target, least);
    if (!filter || !is_made_by(setup, input, setup->runtimes, scbpf_filter_abi(filter)))
        return filter;
    const struct stock stock = {setup->runtimes[0], &setup->libseccomp};
    struct report report = {.arena = &filter->arena};
    struct stock_filter loaded;
    if (load_stock_filter(&stock, &filter->profile, &loaded, &report) == 0) {
        must(scb_filter_set_program(filter,
                                    (struct span){loaded.program.code, loaded.program.size}));
        return filter;
    }
    report_error(setup, input, report.first, report.first->message);
    scbpf_filter_free(filter);
    return NULL;
}

struct text filter_origin(const struct setup *setup, const struct input *input, json_object *json)
{
    struct text text = {0};
    const bool by_runtime = is_made_by(setup, input, setup->runtimes, setup->abi);
    if (!by_runtime &&
        (input->kind != INPUT_PROFILE || setup->target.engine != SCBPF_ENGINE_LIBSECCOMP))
        return text;
    scb_append(&text, "the filter that %s makes with libseccomp %s (%s)",
               by_runtime ? setup->runtimes->name : "scbpf",
               libseccomp_release(&setup->libseccomp).chars,
               scb_printable(libseccomp_file(&setup->libseccomp)).chars);
    if (json) {
        put_text(json, "runtime", by_runtime ? setup->runtimes->name : NULL);
        put_libseccomp(json, &setup->libseccomp);
    }
    return text;
}

size_t size_of_program(const struct scbpf_filter *filter)
{
    return scbpf_filter_program(filter)->len * sizeof(struct sock_filter);
}
