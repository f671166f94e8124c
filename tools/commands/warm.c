#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "filter/setup.h"
#include "report/diagnostics.h"
#include "report/printout.h"

/* Each of these multiplies the number of targets. */
static const enum option_id axes[] = {OPT_ARCH, OPT_CAPS, OPT_KERNEL, OPT_ENGINE};
enum { AXIS_COUNT = sizeof axes / sizeof *axes };

struct warmer {
    struct setup *setup;
    struct scbpf_warm *batch;
    size_t profile_count, target_count;
    json_object *filters;  /* what was compiled */
    json_object *failures; /* what was not */
    json_object *said;     /* a set, so that targets do not repeat a diagnostic */
    bool shows_progress;
};

static void fail(struct warmer *warmer, const struct input *input, const char *error)
{
    json_object *failure = append(warmer->failures, new_object());
    put_input(failure, input);
    put_text(failure, "error", error);
}

/* Reads `index` as one digit for each axis. */
static int choose_nth_target(struct setup *setup, size_t index)
{
    const char *values[AXIS_COUNT] = {0};
    for (size_t i = 0; i < AXIS_COUNT; i++) {
        const struct words *words = &setup->arguments->options[axes[i]];
        if (words->count) {
            values[i] = words->items[index % words->count];
            index /= words->count;
        }
    }
    return choose_target(setup, values[0], values[1], values[2], values[3]);
}

static void clear_progress(const struct warmer *warmer)
{
    if (warmer->shows_progress)
        fputs("\r\033[K", stderr);
    fflush(stderr);
}

/* Most diagnostics come again for each target. */
static void say_once(struct warmer *warmer, const struct input *input,
                     const struct scbpf_diagnostic *each)
{
    struct printout printout = {.input = input};
    for (; each; each = each->next) {
        if (each->severity == SCBPF_NOTE && !given(warmer->setup->arguments, OPT_VERBOSE))
            continue;
        SCOPED char *identity = text_of("%s %u %s %s", input->name, locate(input, each).line,
                                        each->path, each->message);
        if (!json_object_object_get_ex(warmer->said, identity, NULL)) {
            put(warmer->said, identity, NULL);
            add_to_printout(&printout, each);
        }
    }
    if (printout.first)
        clear_progress(warmer);
    flush_printout(&printout);
}

/* An `optional` target that is past a limit is left out: a runtime could not compile it either. */
static bool warm_variant(struct warmer *warmer, const struct input *input,
                         const struct scbpf_target *target, bool optional)
{
    const struct setup *setup = warmer->setup;
    SCOPED_FILTER filter = NULL;
    const struct request request = request_for(input, target);
    const int result = scb_warm_add(warmer->batch, &request, &filter);
    if (result == -E2BIG && optional)
        return true;
    if (result < 0) {
        say_once(warmer, input, scbpf_context_diagnostics(setup->context));
        fail(warmer, input, scbpf_context_error(setup->context));
        return false;
    }
    say_once(warmer, input, diagnostics_of(filter));
    json_object *object = append(warmer->filters, new_object());
    put_input(object, input);
    put_text(object, "arch", setup->abi->name);
    put_text(object, "engine", engine_name(target->engine));
    put_flag(object, "enosys", target->enosys);
    put_text(object, "key", scbpf_filter_key(filter));
    put_number(object, "instructions", scbpf_filter_program(filter)->len);
    put_diagnostics(object, input, diagnostics_of(filter));
    return true;
}

/* Runtimes ask for engine direct, and runc for ENOSYS too. Both are part of the key, so a target
 * gets those variants as well, unless an option has chosen. */
static bool warm_target(struct warmer *warmer, const struct input *input)
{
    const struct scbpf_target *chosen = &warmer->setup->target;
    struct scbpf_target variants[4] = {*chosen, *chosen, *chosen, *chosen};
    variants[1].enosys = variants[3].enosys = true;
    variants[2].engine = variants[3].engine = SCBPF_ENGINE_DIRECT;
    const bool adds_enosys = !chosen->enosys && chosen->engine != SCBPF_ENGINE_LIBSECCOMP;
    const bool adds_direct = !given(warmer->setup->arguments, OPT_ENGINE);
    const bool wanted[] = {true, adds_enosys, adds_direct, adds_enosys && adds_direct};
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++)
        if (wanted[i] && !warm_variant(warmer, input, &variants[i], i > 0))
            return false;
    return true;
}

static void warm_profile(struct warmer *warmer, const struct input *input, size_t index)
{
    const bool refused = input->failure || (input->findings.first && warmer->setup->target.strict);
    say_once(warmer, input, input->findings.first);
    if (refused) {
        fail(warmer, input, input->failure ? input->failure : input->findings.first->message);
        return;
    }
    bool good = true;
    for (size_t target = 0; good && target < warmer->target_count; target++) {
        if (warmer->shows_progress) {
            show(stderr, PLAIN, "[%zu/%zu] %.60s", index * warmer->target_count + target + 1,
                 warmer->profile_count * warmer->target_count, input->name);
            fflush(stderr);
        }
        choose_nth_target(warmer->setup, target);
        good = warm_target(warmer, input);
        clear_progress(warmer);
    }
}

/* The store changes only if every profile was good. */
static int finish(struct warmer *warmer)
{
    struct scbpf_context *context = warmer->setup->context;
    const char *directory = scbpf_store_dir(context, SCBPF_SOURCE_SYSTEM);
    const size_t profiles = warmer->profile_count;
    const size_t bad = json_object_array_length(warmer->failures);
    size_t added = 0;
    int status = EXIT_SUCCESS;
    if (bad) {
        status = complain("%zu %s failed, so %s is unchanged", bad, plural(bad, "input", "inputs"),
                          directory);
    } else if (scbpf_warm_commit(warmer->batch, &added) < 0) {
        print_diagnostics(NAMED("scbpf"), scbpf_context_diagnostics(context), SCBPF_ERROR);
        fail(warmer, &(struct input){.file = directory}, scbpf_context_error(context));
        status = EXIT_FAILURE;
    }
    if (given(warmer->setup->arguments, OPT_JSON)) {
        json_object *result = new_object();
        put_text(result, "system_dir", directory);
        put_number(result, "profiles", profiles);
        put_number(result, "targets", warmer->target_count);
        put_number(result, "added", added);
        put(result, "filters", json_object_get(warmer->filters));
        put(result, "failures", json_object_get(warmer->failures));
        print_json(result);
    } else if (!status) {
        show(stdout, PLAIN, "%s: warmed %zu %s for %zu %s, adding %zu %s", directory, profiles,
             plural(profiles, "profile", "profiles"), warmer->target_count,
             plural(warmer->target_count, "target", "targets"), added,
             plural(added, "entry", "entries"));
        putchar('\n');
    }
    return status;
}

static int warm(const struct arguments *arguments)
{
    SCOPED_SETUP setup;
    int status = open_setup(&setup, arguments);
    if (!status && (!given(arguments, OPT_SYSTEM_DIR) || !*value_of(arguments, OPT_SYSTEM_DIR)))
        return misuse(arguments, "warm needs --system-dir DIR");
    size_t targets = 1;
    for (size_t i = 0; i < AXIS_COUNT; i++)
        targets *= given(arguments, axes[i]) ? arguments->options[axes[i]].count : 1;
    for (size_t i = 0; i < targets && !status; i++)
        status = choose_nth_target(&setup, i);
    if (status)
        return status;

    struct scbpf_warm *batch;
    if (scbpf_warm_new(setup.context, &batch) < 0)
        return complain("%s", scbpf_context_error(setup.context));
    SCOPED_CATALOG catalog = read_operands(arguments, WITH_EVERY_JSON);
    struct warmer warmer = {.setup = &setup,
                            .batch = batch,
                            .profile_count = count_inputs(catalog),
                            .target_count = targets,
                            .filters = new_array(),
                            .failures = new_array(),
                            .said = new_object(),
                            .shows_progress = isatty(STDERR_FILENO)};
    for (size_t i = 0; i < warmer.profile_count; i++)
        warm_profile(&warmer, next_input(catalog), i);
    status = finish(&warmer);
    scbpf_warm_free(warmer.batch);
    json_object_put(warmer.filters);
    json_object_put(warmer.failures);
    json_object_put(warmer.said);
    return status;
}

const struct command warm_command = {
    .name = "warm",
    .operands = "PROFILE|DIR... --system-dir DIR",
    .summary = "Build the read-only system store of a node image",
    .details =
        "A directory stands for the .json, .yaml and .yml files below it. Repeat --arch, --caps,\n"
        "--kernel or --engine to warm every combination. Without --engine it warms checked and\n"
        "direct; without --enosys, both with and without. If any profile is bad, nothing is\n"
        "written.\n",
    .example = "scbpf warm profiles --arch amd64 --arch arm64 --system-dir rootfs/usr/lib/scbpf",
    .options = WITH(BASE) | WITH_TARGET | WITH(SYSTEM_DIR) | WITH(JSON) | WITH(VERBOSE),
    .repeatable = WITH(ARCH) | WITH(CAPS) | WITH(KERNEL) | WITH(ENGINE),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = warm,
};
