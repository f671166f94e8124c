#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "author/draft.h"
#include "author/kubernetes.h"
#include "author/vet.h"
#include "cli/output.h"
#include "comparison/labels.h"
#include "comparison/phrase.h"
#include "input/log.h"
#include "names/verdict.h"
#include "process/tracer.h"
#include "recording/allow_list.h"
#include "recording/extend.h"

#define OWN_FAILURE EXITED_WITH(EXIT_OWN_FAILURE)

struct job {
    struct setup *setup;
    struct publisher *publisher;
    uint32_t ported; /* a bit for each ABI of --arch */
    struct input from, against;
    struct recording recording;
    uint32_t machines; /* the ABIs of those that it comes from */
};

static int read_arches(struct job *job)
{
    const struct arguments *arguments = job->setup->arguments;
    const struct words *names = &arguments->options[OPT_ARCH];
    for (size_t i = 0; i < names->count; i++) {
        if (choose_target(job->setup, names->items[i], value_of(arguments, OPT_CAPS), NULL, NULL))
            return EXIT_OWN_FAILURE;
        const struct abi *abi = abi_of(job->setup->abi);
        if (job->ported && !can_share_profile(abi, first_abi(job->ported)))
            return misuse(arguments, "no profile can serve both %s and %s; make one for each",
                          first_abi(job->ported)->public.name, abi->public.name);
        job->ported |= 1U << abi->id;
    }
    return 0;
}

static bool writes_to_stdout(const struct arguments *arguments)
{
    const char *output = value_of(arguments, OPT_OUTPUT);
    return !output || strcmp(output, "-") == 0;
}

/* A recording may take hours, so what can fail should do so before it. */
static bool can_write_output(const struct arguments *arguments)
{
    if (writes_to_stdout(arguments))
        return true;
    const char *path = value_of(arguments, OPT_OUTPUT);
    SCOPED char *copy = text_of("%s", path);
    struct stat file;
    /* A regular file is replaced through its directory. A link or a device may lead anywhere. */
    const bool is_special = lstat(path, &file) == 0 && !S_ISREG(file.st_mode);
    if (is_special && S_ISDIR(file.st_mode))
        errno = EISDIR;
    else if (is_special || access(dirname(copy), W_OK) == 0)
        return true;
    return !complain("cannot write %s: %s", path, strerror(errno));
}

static bool read_option(const struct setup *setup, enum option_id option, struct input *input)
{
    const char *path = value_of(setup->arguments, option);
    if (!path)
        return true;
    SCOPED_FILTER filter = read_profile(input, setup->arguments, path, 0)
                               ? compile_input(setup, input, SCBPF_ERROR)
                               : NULL;
    const char *form = value_of(setup->arguments, OPT_FORM);
    if (!filter || option != OPT_FROM || !form || strcmp(form, "kubernetes") != 0)
        return filter != NULL;
    /* The result will have its default, which that form may be unable to hold. */
    SCOPED_ARENA arena = {0};
    struct input object = written_input(input->document, &arena);
    return make_seccomp_profile(setup, input->document, filter, &object, &arena);
}

static bool note_logged_call(const struct logged_call *logged, void *data)
{
    struct job *job = data;
    job->machines |= 1U << abi_of(logged->target)->id;
    note_call(&job->recording, &logged->call, logged->known_args);
    return true;
}

static bool read_logs(struct job *job, const struct words *paths, int *status)
{
    size_t unreadable = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const bool is_stdin = strcmp(paths->items[i], "-") == 0;
        const char *name = is_stdin ? "standard input" : paths->items[i];
        FILE *file = is_stdin ? stdin : fopen(name, "re");
        if (!file)
            return !complain("cannot read %s: %s", name, strerror(errno));
        protect_input(file, name);
        struct log_scan scan = {.abi = scbpf_abi_find(NULL), note_logged_call, job};
        const bool is_read = scan_log(file, name, &scan);
        if (!is_stdin)
            fclose(file);
        if (!is_read)
            return false;
        unreadable += scan.unreadable;
    }
    *status = EXITED_WITH(unreadable ? EXIT_FAILURE : EXIT_SUCCESS);
    return true;
}

/* Gives a status as waitpid() does. Complains if it returns false. */
static bool gather(struct job *job, int *status)
{
    const struct arguments *arguments = job->setup->arguments;
    job->machines = given(arguments, OPT_LOG) ? 0 : 1U << scb_abi_native()->id;
    if (arguments->operands.count)
        return record_command_line(&job->recording, arguments->operands.items,
                                   !writes_to_stdout(arguments) && !given(arguments, OPT_JSON),
                                   status);
    const bool gathered = given(arguments, OPT_LISTEN)
                              ? record_containers(&job->recording, value_of(arguments, OPT_LISTEN))
                              : read_logs(job, &arguments->options[OPT_LOG], status);
    if (gathered && !job->recording.abis)
        complain("no call was seen, so no profile is written");
    if (gathered && job->recording.abis)
        return true;
    *status = OWN_FAILURE;
    return false;
}

/* The profile is for the recorded ABIs too, where it can be. Its target is this machine, or else
 * the first. */
static uint32_t choose_abis(struct job *job)
{
    const uint32_t recorded = job->recording.abis | job->machines;
    const struct abi *model = first_abi(job->ported ? job->ported : recorded);
    uint32_t abis = job->ported;
    for (uint32_t rest = recorded; rest; rest &= rest - 1) {
        if (can_share_profile(first_abi(rest), model))
            abis |= 1U << first_abi(rest)->id;
        else
            remark(job->publisher, NULL, "a profile for %s cannot serve %s too", model->public.name,
                   first_abi(rest)->public.name);
    }
    const uint32_t machines = abis & job->machines;
    job->setup->abi = &first_abi(machines ? machines : abis)->public;
    job->setup->target.abi = job->setup->abi->name;
    return abis;
}

/* The other machines that the profile of --from lists need the successors of the new calls too. */
static uint32_t add_abis_of_source(struct job *job, uint32_t abis, struct arena *arena)
{
    const struct abi *target = abi_of(job->setup->abi);
    const struct strings *listed = &job->from.document->architectures;
    for (size_t i = 0; i < listed->count; i++) {
        const struct abi *abi = listed->items[i] ? scb_abi_find(listed->items[i]) : NULL;
        if (abi && abi->family != target->family && can_share_profile(abi, target))
            job->ported |= 1U << abi->id;
    }
    return abis | job->ported | profile_of(job->from.document, &job->setup->target, arena).abis;
}

struct looser {
    const struct scbpf_abi *target;
    json_object *labels;
};

static void note_if_looser(void *data, const struct scbpf_difference *difference)
{
    const struct looser *looser = data;
    if (leniency(difference->verdicts[1]) <= leniency(difference->verdicts[0]) ||
        leniency(difference->verdicts[1]) < leniency(SECCOMP_RET_USER_NOTIF))
        return;
    SCOPED char *label = label_of(difference);
    if (difference->abi && difference->abi != looser->target)
        extend(&label, " on %s", difference->abi->name);
    put(looser->labels, label, NULL);
}

static bool compare_with_other(const struct job *job, const struct document *document,
                               struct arena *arena)
{
    const struct setup *setup = job->setup;
    const struct input result = written_input(document, arena);
    SCOPED_FILTER other = compile_input(setup, &job->against, SCBPF_ERROR);
    SCOPED_FILTER ours = other ? compile_input(setup, &result, SCBPF_ERROR) : NULL;
    if (!ours)
        return false;
    const struct scbpf_program programs[] = {
        {scbpf_filter_program(other)->filter, size_of_program(other)},
        {scbpf_filter_program(ours)->filter, size_of_program(ours)}};
    SCOPED_JSON labels = new_object();
    if (must(scbpf_stack_diff(setup->context, &(struct scbpf_stack){setup->abi, &programs[0], 1},
                              &(struct scbpf_stack){setup->abi, &programs[1], 1},
                              SCBPF_DIFF_RUNNABLE | SCBPF_DIFF_SETS, note_if_looser,
                              &(struct looser){setup->abi, labels})) < 0)
        return !complain("%s", scbpf_context_error(setup->context));
    SCOPED_WORDS calls = sorted_keys(labels);
    remark(job->publisher, calls.count ? &calls : NULL, "%s than %s on %s",
           calls.count ? "looser" : "nothing is looser", job->against.name, setup->abi->name);
    return true;
}

/* A recording is too dear to refuse, so whatever check would find is only said. */
static void check_under_runtimes(const struct job *job, const struct document *document,
                                 struct arena *arena)
{
    struct scbpf_target target = job->setup->target;
    for (uint32_t abis = job->ported | 1U << abi_of(job->setup->abi)->id; abis; abis &= abis - 1) {
        target.abi = first_abi(abis)->public.name;
        const objections found = vet(job->setup, &target, document, CHECK, arena);
        for (size_t i = 0; i < found.count; i++)
            remark(job->publisher, NULL, "on %s: %s [%s]", target.abi, found.items[i].message,
                   found.items[i].code);
    }
}

/* A run may be hard to repeat, so its profile outlives a full disk. Returns false. */
static bool salvage(const struct document *document, struct arena *arena)
{
    const struct span text = written_input(document, arena).bytes;
    complain("so that the recording is not lost, its profile follows");
    fwrite(text.data, 1, text.size, stderr);
    return false;
}

static bool write_profile(struct job *job)
{
    SCOPED_ARENA arena = {0};
    uint32_t abis = choose_abis(job);
    if (job->from.name)
        abis = add_abis_of_source(job, abis, &arena);
    struct document document =
        make_allow_list(&job->recording, abis, job->ported, job->publisher, &arena);
    if (job->from.name)
        remark(job->publisher, NULL, "added, whatever the limits: all that %s allows",
               job->from.name);
    if (job->from.name &&
        !extend_profile(&document, job->from.document, abis, job->publisher, &arena))
        return salvage(&document, &arena);
    check_under_runtimes(job, &document, &arena);
    const bool compared = !job->against.name || compare_with_other(job, &document, &arena);
    return publish(job->publisher, &document) ? compared : salvage(&document, &arena);
}

static int record(const struct arguments *arguments)
{
    if ((arguments->operands.count > 0) + given(arguments, OPT_LISTEN) +
            given(arguments, OPT_LOG) !=
        1)
        return misuse(arguments, "record takes one of COMMAND, --listen and --log");
    SCOPED_SETUP setup;
    SCOPED_PUBLISHER publisher = {0};
    struct job job = {.setup = &setup, .publisher = &publisher};
    int status = 0;
    const bool is_ready = !open_setup(&setup, arguments) && !open_publisher(&publisher, &setup) &&
                          !read_arches(&job) && can_write_output(arguments) &&
                          read_option(&setup, OPT_FROM, &job.from) &&
                          read_option(&setup, OPT_AGAINST, &job.against);
    if (!is_ready || (gather(&job, &status) && !write_profile(&job)))
        status = OWN_FAILURE;
    free_input(&job.from);
    free_input(&job.against);
    return pass_on_status(status);
}

const struct command record_command = {
    .name = "record",
    .operands = "-- COMMAND [ARG...] | --listen SOCKET | --log FILE",
    .summary = "Write an allow-list from the calls of a command, of containers or in a log",
    .details =
        "Adds what runtimes need and what a run rarely shows, and says so. Each --arch is a\n"
        "machine that the profile must serve too. Exits as the command does, or with 125 if scbpf\n"
        "fails.\n",
    .example = "scbpf record -o app.json -- ./app --self-test",
    .options = WITH_PUBLISHING | WITH(LISTEN) | WITH(LOG) | WITH(FROM) | WITH(AGAINST) |
               WITH(BASE) | WITH(ARCH) | WITH(CAPS),
    .repeatable = WITH(ARCH) | WITH(LOG),
    .most_operands = SIZE_MAX,
    .trouble_status = EXIT_OWN_FAILURE,
    .run = record,
};
