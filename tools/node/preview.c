#include "node/preview.h"

#include <stdlib.h>
#include <string.h>

#include "api/filter.h"
#include "bundle/config.h"
#include "comparison/phrase.h"
#include "comparison/report.h"
#include "node/enosys.h"
#include "node/files.h"
#include "node/running.h"
#include "node/runtimes.h"
#include "report/printout.h"

/* In the order in which they add up. */
enum outcome { SAME, DIFFERENT, TROUBLE };

/* A runtime as it is today. */
struct today {
    struct stock stock;
    struct libseccomp library;
    bool is_installed;
};

/* What a runtime does with a profile: it loads a program, or refuses to start. */
struct loaded {
    struct scbpf_program program;
    const char *refusal;
};

/* A pair of programs that has been reported. Many containers share one. */
struct reported {
    struct reported *next;
    const char *heading;
    struct scbpf_program before, after;
    enum outcome outcome;
};

struct preview {
    const struct setup *setup;
    struct arena arena;
    struct libseccomp drop_in;
    struct today runtimes[2];
    size_t runtime_count;
    struct reported *reported;
    json_object *results; /* with --json; otherwise NULL */
    enum outcome outcome;
};

static void add_outcome(struct preview *preview, enum outcome outcome)
{
    if (outcome > preview->outcome)
        preview->outcome = outcome;
}

/* runc's stub depends on its release, which it prints as in "runc version 1.1.5+ds1". */
static struct runtime release_of(struct arena *arena, const char *name, const char *path)
{
    static const char word[] = " version ";
    const char *text = output_of(arena, (const char *[]){path, "--version", NULL}).text;
    const char *number = strstr(text, word) ? strstr(text, word) + strlen(word) : "";
    const char *full =
        TAKE_TEXT(arena, "%s-%.*s", name, (int)strspn(number, "0123456789."), number);
    struct runtime runtime;
    return find_runtime(&runtime, full, strlen(full)) ? runtime : runtime_named(name);
}

static bool take_installed(struct preview *preview, struct today *today, const char *path)
{
    const char *name = today->stock.runtime.software;
    if (strcmp(today->stock.runtime.name, name) == 0)
        today->stock.runtime = release_of(&preview->arena, name, path);
    const struct linkage linkage = linkage_of(&preview->arena, path);
    const char *obstacle = why_unreachable(&preview->arena, path, linkage);
    if (obstacle)
        complain("no launcher can serve %s: %s", path, obstacle);
    if (given(preview->setup->arguments, OPT_LIBSECCOMP))
        return true;
    if (linkage.libseccomp)
        return open_libseccomp(&today->library, linkage.libseccomp);
    complain("%s loads no shared libseccomp, so this machine's stands in for its own; to name "
             "another, add --for %s --libseccomp FILE",
             path, name);
    return true;
}

static bool add_runtime(struct preview *preview, struct runtime runtime)
{
    SCOPED_WORDS paths = installed_runtimes(&preview->arena, runtime.software);
    struct today *today = &preview->runtimes[preview->runtime_count++];
    *today = (struct today){{runtime, &today->library}, preview->setup->libseccomp, paths.count};
    return !paths.count || take_installed(preview, today, paths.items[0]);
}

static bool find_runtimes(struct preview *preview)
{
    const char *drop_in = installed_file(&preview->arena, "scbpf-seccomp/libseccomp.so.2");
    if (!drop_in || !open_libseccomp(&preview->drop_in, drop_in))
        return false;
    if (preview->setup->runtime_count)
        return add_runtime(preview, preview->setup->runtimes[0]);
    return add_runtime(preview, runtime_named("crun")) &&
           add_runtime(preview, runtime_named("runc"));
}

static struct loaded load_with(struct preview *preview, const struct stock *stock,
                               const struct scbpf_filter *filter)
{
    struct report report = {.arena = &preview->arena};
    struct stock_filter made;
    if (load_stock_filter(stock, &filter->profile, &made, &report) < 0)
        return (struct loaded){.refusal = report.first->message};
    return (struct loaded){.program = made.program};
}

static struct loaded own_program(struct preview *preview, const struct scbpf_filter *filter)
{
    const size_t size = size_of_program(filter);
    const void *code = need(scb_copy(&preview->arena, scbpf_filter_program(filter)->filter, size));
    return (struct loaded){.program = {code, size}};
}

/* The launcher also spares a profile crun's own checks of the rules. runc keeps its checks. */
static struct loaded load_with_crun(struct preview *preview, const struct stock *stock,
                                    const struct subject *profile)
{
    const struct setup *setup = preview->setup;
    struct scbpf_target target = setup->target;
    target.software = TAKE_TEXT(&preview->arena, "%s%scrun", setup->engine.chars,
                                setup->engine.length ? "," : "");
    SCOPED_FILTER accepted = try_compile(setup, &profile->input, &target);
    if (accepted)
        return load_with(preview, stock, profile->filter);
    return (struct loaded){
        .refusal = TAKE_TEXT(&preview->arena, "%s", scbpf_context_error(setup->context))};
}

static bool is_same_program(struct scbpf_program a, struct scbpf_program b)
{
    return a.size == b.size && memcmp(a.code, b.code, a.size) == 0;
}

static enum outcome compare(const struct setup *setup, const struct subject *profile,
                            const struct reported *pair, json_object *json)
{
    const struct subject before = {.name = "today's",
                                   .stack = {setup->abi, &pair->before, 1},
                                   .input = profile->input,
                                   .filter = profile->filter};
    struct subject after = before;
    after.name = "The filter after the switch";
    after.stack.programs = &pair->after;
    const struct subject *const sides[] = {&before, &after};
    SCOPED_TARGETS targets = {0};
    SCOPED_COMPARISON comparison = {0};
    if (!plan_targets(&targets, setup, sides) ||
        !compare_sides(&comparison, setup, &targets, sides))
        return TROUBLE;
    if (json)
        put_report(json, &comparison, setup);
    else
        print_report(&comparison, setup, sides);
    explain_lost_enosys(setup, &before.stack, &after.stack, json);
    return comparison.directions ? DIFFERENT : SAME;
}

static enum outcome compare_once(struct preview *preview, const struct subject *profile,
                                 struct reported pair, json_object *json)
{
    for (const struct reported *each = preview->reported; each && !json; each = each->next) {
        if (is_same_program(each->before, pair.before) &&
            is_same_program(each->after, pair.after)) {
            show(stdout, PLAIN, "The same as %s", each->heading);
            putchar('\n');
            return each->outcome;
        }
    }
    pair.outcome = compare(preview->setup, profile, &pair, json);
    pair.next = preview->reported;
    preview->reported = need(scb_copy(&preview->arena, &pair, sizeof pair));
    return pair.outcome;
}

/* For what is no list of calls. */
static void put_remark(json_object *json, const char *key, const char *lead, const char *text)
{
    if (json) {
        put_text(json, key, text);
    } else if (text) {
        show(stdout, PLAIN, "%s: %s", lead, text);
        putchar('\n');
    }
}

static json_object *start_result(struct preview *preview, const char *name, const char *heading,
                                 const struct stock *stock)
{
    if (!preview->results) {
        show(stdout, BOLD, "%s, which has libseccomp %s today", heading,
             libseccomp_release(stock->library).chars);
        putchar('\n');
        return NULL;
    }
    json_object *json = append(preview->results, new_object());
    put_text(json, "name", name);
    put_text(json, "runtime", stock->runtime.name);
    put_libseccomp(json, stock->library);
    return json;
}

static char *why_left_to_crun(const struct document *document)
{
    if (key_of(member_of(document->root, "annotations"), CRUN_PROGRAM_ANNOTATION))
        return text_of("crun loads the program in the annotation, with or without the launcher");
    return launcher_problem(document);
}

static enum outcome preview_under(struct preview *preview, const char *name,
                                  const struct subject *profile, const struct stock *stock)
{
    const bool is_crun = stock->runtime.loads_annotation;
    const char *heading = TAKE_TEXT(&preview->arena, "%s under %s", name, stock->runtime.name);
    json_object *json = start_result(preview, name, heading, stock);
    SCOPED char *left = is_crun ? why_left_to_crun(profile->input.document) : NULL;
    put_remark(json, "unchanged_because", "No change", left);
    if (left)
        return SAME;

    const struct stock switched = {stock->runtime, &preview->drop_in};
    const struct loaded before = is_crun ? load_with_crun(preview, stock, profile)
                                         : load_with(preview, stock, profile->filter);
    const struct loaded after = is_crun ? own_program(preview, profile->filter)
                                        : load_with(preview, &switched, profile->filter);
    put_remark(json, "refused_today", "Today", before.refusal);
    put_remark(json, "refused_after", "After the switch", after.refusal);
    if (before.refusal && !after.refusal && !json)
        puts("After the switch: scbpf makes a filter of it");
    if (before.refusal || after.refusal)
        return before.refusal && after.refusal ? SAME : DIFFERENT;
    const struct reported pair = {
        .heading = heading, .before = before.program, .after = after.program};
    return compare_once(preview, profile, pair, json);
}

/* Without a runtime's name, it is for those that are installed, or for both if neither is. */
static void preview_profile(struct preview *preview, const char *name, const struct input *input,
                            const char *runtime)
{
    const struct setup *setup = preview->setup;
    SCOPED_FILTER filter = input->failure ? NULL : try_compile(setup, input, &setup->target);
    if (!filter) {
        fflush(stdout);
        print_diagnostics(input, input->failure ? NULL : scbpf_context_diagnostics(setup->context),
                          SCBPF_WARNING);
        add_outcome(preview, TROUBLE);
        return;
    }
    const struct subject profile = {.input = *input, .filter = filter};
    const bool has_any = preview->runtimes[0].is_installed || preview->runtimes[1].is_installed;
    for (size_t i = 0; i < preview->runtime_count; i++) {
        const struct today *today = &preview->runtimes[i];
        if (runtime ? strcmp(runtime, today->stock.runtime.software) == 0
                    : today->is_installed || !has_any)
            add_outcome(preview, preview_under(preview, name, &profile, &today->stock));
    }
}

static void preview_files(struct preview *preview)
{
    struct arguments files = *preview->setup->arguments;
    files.operands = (struct words){files.operands.items + 1, files.operands.count - 1};
    SCOPED_CATALOG catalog = read_operands(&files, 0);
    if (!count_inputs(catalog)) {
        complain("there is no profile to preview");
        add_outcome(preview, TROUBLE);
    }
    for (const struct input *input; (input = next_input(catalog));)
        preview_profile(preview, input->name, input, NULL);
}

static void preview_containers(struct preview *preview)
{
    const struct setup *setup = preview->setup;
    struct container *first;
    if (!list_containers(&preview->arena, &first))
        add_outcome(preview, TROUBLE);
    struct arguments quiet = *setup->arguments; /* so that --json prints one value */
    quiet.options[OPT_JSON].count = 0;
    size_t count = 0;
    for (const struct container *each = first; each; each = each->next) {
        if (!each->config ||
            (setup->runtime_count && strcmp(each->runtime, setup->runtimes->software) != 0))
            continue;
        count++;
        SCOPED_INPUT input = {0};
        if (read_profile(&input, &quiet, each->config, 0))
            preview_profile(preview, TAKE_TEXT(&preview->arena, "container %s", each->id), &input,
                            each->runtime);
        else
            add_outcome(preview, TROUBLE);
    }
    if (!count) {
        complain("found no container with a profile; give profiles, or bundles' config.json");
        add_outcome(preview, TROUBLE);
    }
}

int preview_switch(const struct arguments *arguments)
{
    out_of_memory_status = TROUBLE;
    SCOPED_SETUP setup;
    const int status = open_setup(&setup, arguments);
    if (status)
        return status;
    setup.target.engine = SCBPF_ENGINE_DIRECT; /* as in the launcher */
    struct preview preview = {.setup = &setup, .outcome = TROUBLE};
    if (find_runtimes(&preview)) {
        preview.outcome = SAME;
        preview.results = given(arguments, OPT_JSON) ? new_array() : NULL;
        if (arguments->operands.count > 1)
            preview_files(&preview);
        else
            preview_containers(&preview);
    }
    if (preview.results)
        print_json(preview.results);
    scb_arena_free(&preview.arena);
    return (int)preview.outcome;
}
