/* For the commands that need exactly one profile. */
#include <string.h>
#include <sys/stat.h>

#include "cli/terminal.h"
#include "input/catalog.h"
#include "report/diagnostics.h"
#include "report/printout.h"

static const char *wanted_name(const struct arguments *arguments, const char *operand)
{
    const struct words *names = &arguments->options[OPT_NAME];
    const bool is_second = names->count > 1 && operand != arguments->operands.items[0];
    const char *name = names->count ? names->items[is_second] : "";
    return *name ? name : NULL;
}

static bool answers_to(struct arena *arena, const struct found *found, const char *name)
{
    return strcmp(full_name_of(arena, found), name) == 0 ||
           strcmp(TAKE_TEXT(arena, "%zu", found->number), name) == 0 ||
           (found->name && strcmp(found->name, name) == 0);
}

static const char *list_names(struct arena *arena, const struct found *first)
{
    enum { MOST_LISTED = 20 };
    const char *list = "";
    for (const struct found *each = first; each; each = each->next) {
        if (each->number > MOST_LISTED)
            return TAKE_TEXT(arena, "%s, ...", list);
        list = TAKE_TEXT(arena, "%s%s%.200s", list, *list ? ", " : "", full_name_of(arena, each));
    }
    return list;
}

static void report(const struct input *input, const struct arguments *arguments,
                   const struct scbpf_diagnostic *more)
{
    print_diagnostics(input, more, SCBPF_WARNING);
    if (!given(arguments, OPT_JSON) || !input->findings.first)
        return;
    json_object *object = new_object();
    put_text(object, "error", input->failure);
    put_diagnostics(object, input, more);
    print_json(object);
}

/* A file with one nameless profile answers to any name, so that diff can set it beside another. */
static const struct found *choose(struct catalog *catalog, const char *name)
{
    struct arena *arena = &catalog->arena;
    const struct found *first = catalog->list.first;
    if (!first->next && (!name || !first->name))
        return first;
    /* What a file is plainly for comes before what it also holds. */
    if (!name && !first->is_unusual && first->next->is_unusual)
        return first;
    const struct found *chosen = NULL;
    size_t matches = 0;
    for (const struct found *each = first; name && each; each = each->next) {
        if (chosen && !chosen->is_unusual && each->is_unusual)
            break;
        if (answers_to(arena, each, name)) {
            chosen = each;
            matches++;
        }
    }
    const char *file = first->file->name;
    if (!name)
        complain("%s has %zu profiles, so choose one with --name: %s", file, first->file->count,
                 list_names(arena, first));
    else if (!matches)
        complain("%s has no profile \"%s\", only: %s", file, name, list_names(arena, first));
    else if (matches > 1)
        complain("%s has %zu profiles \"%s\", so choose by full name or by number from 1: %s", file,
                 matches, name, list_names(arena, first));
    return matches == 1 ? chosen : NULL;
}

/* A pipe can be read only once, and by its own side. */
static void add_other_side(struct catalog *catalog, const char *operand)
{
    const char *const *sides = catalog->arguments->operands.items;
    const char *other = sides[sides[0] == operand];
    struct stat status;
    if (strcmp(other, "-") != 0 && stat(other, &status) == 0 && S_ISREG(status.st_mode))
        add_file(catalog, open_file(catalog, other, RANK_OF_OTHER_SIDE), DEMAND_NOTHING);
}

static bool are_bases_readable(struct catalog *catalog)
{
    for (const struct found *each = catalog->list.first; each; each = each->next) {
        if (each->file->rank != RANK_OF_OPERAND && is_shown(each)) {
            report(make_input(catalog, each), catalog->arguments, NULL);
            return false;
        }
    }
    return true;
}

/* A profile whose base is missing still has its own mistakes. */
static void report_unusable(const struct input *input, const struct arguments *arguments)
{
    const struct scbpf_options options = {
        .size = sizeof options, .cache_dir = "", .system_dir = ""};
    const struct request request = request_for(input, NULL);
    struct scbpf_context *context = NULL;
    struct scbpf_filter *filter = NULL;
    const struct scbpf_diagnostic *own = NULL;
    if (input->document && scbpf_context_new(&options, &context) == 0) {
        scb_compile(context, &request, &filter);
        own = filter ? diagnostics_of(filter) : scbpf_context_diagnostics(context);
    }
    report(input, arguments, own);
    scbpf_filter_free(filter);
    scbpf_context_free(context);
}

static bool has_base(const struct found *found)
{
    return member_of(scb_profile_in(found->node), scb_keys[KEY_BASE_PROFILE_NAME].name);
}

bool read_operand(struct input *input, const struct arguments *arguments, const char *operand,
                  unsigned flags)
{
    struct catalog *catalog = new_catalog(arguments, flags);
    *input = (struct input){.name = name_of_file(operand), .catalog = catalog};
    if (arguments->options[OPT_NAME].count > 2)
        return !misuse(arguments, "--name is given once, or once for each side");
    catalog->operand = open_file(catalog, operand, RANK_OF_OPERAND);
    input->file = input->name;
    input->bytes = (struct span){catalog->operand->data, catalog->operand->size};
    return input->bytes.data;
}

bool choose_profile(struct input *input, const char *operand)
{
    struct catalog *catalog = input->catalog;
    const struct arguments *arguments = catalog->arguments;
    add_file(catalog, catalog->operand, DEMAND_PROFILE);
    const struct found *found = choose(catalog, wanted_name(arguments, operand));
    if (!found)
        return false;
    add_bases(catalog);
    if (!are_bases_readable(catalog))
        return false;
    if (has_base(found) && arguments->command == &diff_command)
        add_other_side(catalog, operand);
    *input = *make_input(catalog, found);
    input->catalog = catalog;
    if (!input->failure && given(arguments, OPT_STRICT) &&
        scb_report_strictly(&input->findings) < 0)
        input->failure = input->findings.first->message;
    if (input->failure)
        report_unusable(input, arguments);
    return !input->failure;
}

bool read_profile(struct input *input, const struct arguments *arguments, const char *operand,
                  unsigned flags)
{
    return read_operand(input, arguments, operand, flags) && choose_profile(input, operand);
}
