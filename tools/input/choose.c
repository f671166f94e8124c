/* For the commands that need exactly one profile. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "diagnostics.h"
#include "input/entry.h"
#include "input/profiles.h"
#include "printout.h"
#include "terminal.h"

static const char *wanted_name(const struct arguments *arguments, const char *operand)
{
    const struct words *names = &arguments->options[OPT_NAME];
    const bool is_second = names->count > 1 && operand != arguments->operands.items[0];
    const char *name = names->count ? names->items[is_second] : "";
    return *name ? name : NULL;
}

static bool answers_to(struct pool *pool, const struct entry *entry, const char *name)
{
    return strcmp(full_name_of(pool, entry), name) == 0 ||
           strcmp(take_text(pool, "%zu", entry->number), name) == 0 ||
           (entry->name && strcmp(entry->name, name) == 0);
}

static const char *list_names(struct pool *pool, const struct entry *first)
{
    enum { MOST_LISTED = 20 };
    const char *list = "";
    for (const struct entry *each = first; each; each = each->next) {
        if (each->number > MOST_LISTED)
            return take_text(pool, "%s, ...", list);
        list = take_text(pool, "%s%s%.200s", list, *list ? ", " : "", full_name_of(pool, each));
    }
    return list;
}

static void report(const struct input *input, const struct arguments *arguments,
                   const struct scbpf_diagnostic *more)
{
    print_diagnostics(input, more, SCBPF_WARNING);
    if (!given(arguments, OPT_JSON) || !input->findings)
        return;
    json_object *object = new_object();
    put_text(object, "error", input->failure);
    put_diagnostics(object, input, more);
    print_json(object);
}

/* A file with one nameless profile answers to any name, so that diff can set it beside another. */
static const struct entry *choose(const struct entries *entries, const char *name)
{
    struct pool *pool = entries->pool;
    const struct entry *first = entries->first;
    if (!first->next && (!name || !first->name))
        return first;
    const struct entry *chosen = NULL;
    size_t matches = 0;
    for (const struct entry *each = first; name && each; each = each->next) {
        if (answers_to(pool, each, name)) {
            chosen = each;
            matches++;
        }
    }
    const char *file = first->file->name;
    if (!name)
        complain("%s has %zu profiles, so choose one with --name: %s", file, first->file->entries,
                 list_names(pool, first));
    else if (!matches)
        complain("%s has no profile \"%s\", only: %s", file, name, list_names(pool, first));
    else if (matches > 1)
        complain("%s has %zu profiles \"%s\", so choose by full name or by number from 1: %s", file,
                 matches, name, list_names(pool, first));
    return matches == 1 ? chosen : NULL;
}

/* A pipe can be read only once, and by its own side. */
static void add_other_side(struct entries *entries, const struct arguments *arguments,
                           const char *operand)
{
    const char *const *sides = arguments->operands.items;
    const char *other = sides[sides[0] == operand];
    struct stat status;
    if (strcmp(other, "-") != 0 && stat(other, &status) == 0 && S_ISREG(status.st_mode))
        add_file(entries, other, RANK_OF_OTHER_SIDE, DEMAND_NOTHING);
}

static bool are_bases_readable(struct entries *entries, const struct arguments *arguments)
{
    for (const struct entry *each = entries->first; each; each = each->next) {
        if (each->file->rank == RANK_OF_OPERAND || !is_shown(each))
            continue;
        struct input broken;
        make_input(&broken, entries->pool, entries, each, arguments);
        report(&broken, arguments, NULL);
        return false;
    }
    return true;
}

/* A profile whose base is missing still has its own mistakes. */
static void report_unusable(const struct input *input, const struct arguments *arguments)
{
    const struct scbpf_options options = {
        .size = sizeof options, .cache_dir = "", .system_dir = ""};
    struct scbpf_context *context = NULL;
    struct scbpf_filter *filter = NULL;
    const struct scbpf_diagnostic *own = NULL;
    if (input->data && scbpf_context_new(&options, &context) == 0) {
        scbpf_compile_json(context, input->data, input->size, NULL, &filter);
        own = filter ? diagnostics_of(filter) : scbpf_context_diagnostics(context);
    }
    report(input, arguments, own);
    scbpf_filter_free(filter);
    scbpf_context_free(context);
}

static bool take_profile(struct input *input, struct entries *entries,
                         const struct arguments *arguments, const char *operand)
{
    add_file(entries, operand, RANK_OF_OPERAND, DEMAND_PROFILE);
    const struct entry *entry = choose(entries, wanted_name(arguments, operand));
    if (!entry)
        return false;
    add_bases(entries, arguments);
    if (!are_bases_readable(entries, arguments))
        return false;
    if (entry->is_resource && arguments->command == &diff_command)
        add_other_side(entries, arguments, operand);
    make_input(input, entries->pool, entries, entry, arguments);
    if (input->findings && !input->failure && given(arguments, OPT_STRICT))
        fail_on_findings(input);
    if (input->failure)
        report_unusable(input, arguments);
    return !input->failure;
}

bool read_profile(struct input *input, const struct arguments *arguments, const char *operand)
{
    *input = (struct input){.name = name_of_file(operand)};
    if (arguments->options[OPT_NAME].count > 2) {
        misuse(arguments, "--name is given once, or once for each side");
        return false;
    }
    struct entries entries = {.pool = need(calloc(1, sizeof *entries.pool))};
    const bool taken = take_profile(input, &entries, arguments, operand);
    input->pool = entries.pool;
    free_table(&entries.resources);
    return taken;
}
