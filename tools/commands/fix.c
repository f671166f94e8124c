#include <stdlib.h>
#include <unistd.h>

#include "api/filter.h"
#include "author/mend.h"
#include "author/vet.h"
#include "cli/terminal.h"
#include "comparison/report.h"

struct abi_list {
    const struct abi *abis[ABI_COUNT];
    size_t count;
};

static int read_abis(struct abi_list *list, const struct setup *setup)
{
    const struct words *names = &setup->arguments->options[OPT_ARCH];
    *list = (struct abi_list){{abi_of(setup->abi)}, 1};
    uint64_t seen = abi_bit(setup->abi);
    for (size_t i = 1; i < names->count; i++) {
        const struct scbpf_abi *abi = find_abi(names->items[i]);
        if (!abi)
            return misuse_of_abi(setup->arguments, names->items[i]);
        if (!(seen & abi_bit(abi)))
            list->abis[list->count++] = abi_of(abi);
        seen |= abi_bit(abi);
    }
    return 0;
}

static bool is_loaded(const struct setup *setup, const struct input *input)
{
    SCOPED_FILTER filter = try_compile(setup, input, &setup->target);
    const struct stock stock = {setup->runtimes[0], &setup->libseccomp};
    struct stock_filter loaded;
    return filter && load_stock_filter(&stock, &filter->profile, &loaded,
                                       &(struct report){.arena = &filter->arena}) == 0;
}

/* A template's rules for other capabilities and kernels may have changed too. */
static bool differs_elsewhere(const struct setup *setup, const struct subject *const sides[2])
{
    SCOPED_TARGETS targets = {0};
    return plan_targets(&targets, setup, sides) && targets.other_rules.count;
}

/* What `diff --for crun` prints, or with the runtime of --for. If that refuses a side, it is what
 * `diff` prints. `list` is NULL for text. */
static bool report_changes(struct setup setup, const struct abi *abi, struct subject *before,
                           struct subject *after, json_object *list)
{
    setup.abi = &abi->public;
    setup.target.abi = abi->public.name;
    if (!setup.runtime_count)
        setup.runtimes[0] = runtime_named("crun");
    if (!is_loaded(&setup, &before->input) || !is_loaded(&setup, &after->input)) {
        setup.runtimes[0] = (struct runtime){0};
        setup.target.software = NULL;
    }
    const struct subject *const sides[] = {before, after};
    if (!retarget_subject(&setup, SCBPF_ERROR, before) ||
        !retarget_subject(&setup, SCBPF_ERROR, after))
        return false;
    struct arguments wider = *setup.arguments;
    wider.options[OPT_ARCH] = wider.options[OPT_ALL_TARGETS] = (struct words){&setup.target.abi, 1};
    if (differs_elsewhere(&setup, sides))
        setup.arguments = &wider;
    SCOPED_TARGETS targets = {0};
    SCOPED_COMPARISON comparison = {0};
    if (!plan_targets(&targets, &setup, sides) ||
        !compare_sides(&comparison, &setup, &targets, sides))
        return false;
    json_object *json = list ? append(list, new_object()) : NULL;
    const struct text origin = filter_origin(&setup, &after->input, json);
    if (json) {
        put_report(json, &comparison, &setup);
        return true;
    }
    show(stdout, PLAIN, "In %s:", origin.length ? origin.chars : "scbpf's own filter");
    putchar('\n');
    print_report(&comparison, &setup, sides);
    return true;
}

static bool report_all(const struct setup *setup, const struct abi_list *list,
                       struct subject *before, struct subject *after, json_object *json)
{
    bool done = true;
    for (size_t i = 0; done && i < list->count; i++)
        done = report_changes(*setup, list->abis[i], before, after, json);
    return done;
}

static bool write_and_report(struct publisher *publisher, const struct abi_list *list,
                             struct subject *source, const struct document *result)
{
    const struct setup *setup = publisher->setup;
    const char *output = value_of(setup->arguments, OPT_OUTPUT);
    const bool to_file = output && strcmp(output, "-") != 0;
    SCOPED_ARENA arena = {0};
    SCOPED_SUBJECT after = {.input = written_input(result, &arena)};
    after.name = to_file ? output : after.input.name;
    if (given(setup->arguments, OPT_JSON))
        return report_all(setup, list, source, &after,
                          put(publisher->report, "changes", new_array())) &&
               publish(publisher, result);
    if (!publish(publisher, result))
        return false;
    /* Standard output then holds the profile, and nothing else. */
    if (!to_file && (fflush(stdout) != 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0))
        return !complain("cannot write to standard output: %s", strerror(errno));
    return report_all(setup, list, source, &after, NULL);
}

static int fix(const struct arguments *arguments)
{
    SCOPED_SETUP setup;
    SCOPED_PUBLISHER publisher = {0};
    struct abi_list list;
    int status = open_setup(&setup, arguments);
    status = status ? status : open_publisher(&publisher, &setup);
    status = status ? status : read_abis(&list, &setup);
    if (status)
        return status;
    SCOPED_SUBJECT source = {0};
    if (!read_source(&setup, arguments->operands.items[0], &source))
        return EXIT_FAILURE;
    SCOPED_ARENA arena = {0};
    struct document result = *source.input.document;
    mend(&result, list.abis, list.count, &publisher, &arena);
    return write_and_report(&publisher, &list, &source, &result) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command fix_command = {
    .name = "fix",
    .operands = "PROFILE|-",
    .summary = "Apply the remedies of check and audit that need no judgement",
    .details =
        "Writes the mended profile, prints the exact difference, and says what is left to the\n"
        "author. It never allows a call that a rule denies. --arch may be repeated.\n",
    .example = "scbpf fix profile.json --arch amd64 --arch arm64 -o fixed.json",
    .options = WITH_ONE_PROFILE | WITH_PUBLISHING | WITH(ARCH) | WITH(CAPS) | WITH(KERNEL) |
               WITH(FOR) | WITH(LIBSECCOMP),
    .repeatable = WITH(ARCH),
    .least_operands = 1,
    .most_operands = 1,
    .run = fix,
};
