#include "input/catalog.h"

#include <stdlib.h>

struct catalog *new_catalog(const struct arguments *arguments, unsigned flags)
{
    struct catalog *catalog = need(calloc(1, sizeof *catalog));
    catalog->arguments = arguments;
    catalog->flags = flags;
    return catalog;
}

void close_catalog(struct catalog **catalog)
{
    if (!*catalog)
        return;
    free_table(&(*catalog)->resources);
    scb_arena_free(&(*catalog)->input_arena);
    scb_arena_free(&(*catalog)->arena);
    free(*catalog);
}

void free_input(struct input *input)
{
    close_catalog(&input->catalog);
}

struct found *new_found(struct catalog *catalog, struct file *file)
{
    struct found *found = TAKE(&catalog->arena, struct found, 1);
    *found = (struct found){.file = file, .findings.arena = &catalog->arena};
    return found;
}

void append_found(struct found_list *list, struct found *found)
{
    found->next = NULL;
    *(list->last ? &list->last->next : &list->first) = found;
    list->last = found;
}

struct found *add_found(struct catalog *catalog, struct found *found)
{
    found->number = ++found->file->count;
    append_found(&catalog->list, found);
    if (found->name && scb_document_kind(found->node) == DOCUMENT_OPERATOR) {
        void **latest = slot_of(&catalog->resources, found->name);
        found->namesake = *latest;
        *latest = found;
    }
    return found;
}

/* A file that lends bases must be readable, or another of the same name might stand in. */
bool is_shown(const struct found *found)
{
    const enum rank rank = found->file->rank;
    return rank == RANK_OF_OPERAND || (rank == RANK_OF_BASE && found->kind == INPUT_NOTHING);
}

const char *full_name_of(struct arena *arena, const struct found *found)
{
    if (!found->name)
        return TAKE_TEXT(arena, "%zu", found->number);
    return found->scope ? TAKE_TEXT(arena, "%s/%s", found->scope, found->name) : found->name;
}

static void read_document(struct catalog *catalog, const struct found *found, struct input *input)
{
    struct document *document = need(scb_document_read(found->node, &catalog->input_arena));
    input->document = document;
    if (!document->error && document->base_name && *document->base_name)
        merge_bases(catalog, found, document, &input->findings);
    else
        input->bytes = scb_whole_json(found->node);
}

struct input *make_input(struct catalog *catalog, const struct found *found)
{
    struct arena *arena = &catalog->input_arena;
    const struct file *file = found->file;
    struct input *input = &catalog->input;
    scb_arena_free(arena);
    *input = (struct input){found->kind, file->name, file->name, .findings.arena = arena,
                            .failure = found->failure};
    const bool is_one_of_several = found->number && file->count > 1;
    if (found->name || is_one_of_several)
        input->profile = full_name_of(arena, found);
    if (is_one_of_several)
        input->name = TAKE_TEXT(arena, "%s#%s", input->file, input->profile);
    must(scb_report_copy(&input->findings, &found->findings));
    if (found->kind == INPUT_PROFILE)
        read_document(catalog, found, input);
    if (found->kind == INPUT_PROGRAM)
        input->bytes = (struct span){file->data, file->size};
    const struct scbpf_diagnostic *error = scb_first_error(input->findings.first);
    if (error)
        input->failure = error->message;
    return input;
}

struct location locate(const struct input *input, const struct scbpf_diagnostic *diagnostic)
{
    const struct node *node = scb_diagnostic_node(diagnostic);
    if (!node && input->document)
        node = input->document->root;
    /* One from a store has only its line and column. */
    struct location location =
        node ? location_of(node) : (struct location){NULL, diagnostic->line, diagnostic->column};
    location.file = location.file ? location.file : input->name;
    return location;
}

void add_bases(struct catalog *catalog)
{
    const struct words *paths = &catalog->arguments->options[OPT_BASE];
    for (size_t i = 0; i < paths->count; i++)
        add_path(catalog, paths->items[i], RANK_OF_BASE, DEMAND_NOTHING);
}

struct catalog *read_operands(const struct arguments *arguments, unsigned flags)
{
    struct catalog *catalog = new_catalog(arguments, flags);
    for (const char **operand = arguments->operands.items; *operand; operand++) {
        if (flags & WITH_PROGRAMS && names_process(*operand)) {
            struct file *file = TAKE(&catalog->arena, struct file, 1);
            file->name = *operand;
            add_found(catalog, new_found(catalog, file))->kind = INPUT_PROCESS;
        } else {
            add_path(catalog, *operand, RANK_OF_OPERAND,
                     flags & WITH_EVERY_JSON ? DEMAND_IN_JSON : DEMAND_NOTHING);
        }
    }
    add_bases(catalog);
    if (flags & WITH_STRAYS && catalog->list.last)
        catalog->list.last->next = catalog->strays.first;
    catalog->next = catalog->list.first;
    return catalog;
}

size_t count_inputs(const struct catalog *catalog)
{
    size_t count = 0;
    for (const struct found *each = catalog->list.first; each; each = each->next)
        count += is_shown(each);
    return count;
}

struct input *next_input(struct catalog *catalog)
{
    const struct found *found = catalog->next;
    while (found && !is_shown(found))
        found = found->next;
    catalog->next = found ? found->next : NULL;
    return found ? make_input(catalog, found) : NULL;
}
