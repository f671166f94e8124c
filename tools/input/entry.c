#include "input/entry.h"

#include <stdlib.h>
#include <string.h>

#include "input/syntax.h"

struct entry *add_entry(struct entries *entries, struct file *file)
{
    struct entry *entry = take(entries->pool, sizeof *entry);
    *entry = (struct entry){.file = file, .number = ++file->entries};
    *(entries->last ? &entries->last->next : &entries->first) = entry;
    entries->last = entry;
    return entry;
}

void set_finding(struct entry *entry, const struct finding_kind *kind, const struct node *node,
                 const char *message)
{
    entry->finding = kind;
    entry->position = position_of(node);
    entry->word = string_of(node);
    entry->message = message;
}

static void mention_overridden(void *input, const struct node *key)
{
    static const struct finding_kind repeated = {
        SCBPF_WARNING, "repeated-key",
        "keep one of the two; put << first in its mapping, and --- between objects"};
    struct pool *pool = ((struct input *)input)->origin->pool;
    add_finding(input, &repeated, position_of(key), key->text,
                take_text(pool,
                          "the key \"%.60s\" has no effect here: Kubernetes takes the one that "
                          "comes later in the mapping, even from a merge",
                          key->text));
}

const char *full_name_of(struct pool *pool, const struct entry *entry)
{
    if (!entry->name)
        return take_text(pool, "%zu", entry->number);
    return entry->scope ? take_text(pool, "%s/%s", entry->scope, entry->name) : entry->name;
}

void make_input(struct input *input, struct pool *pool, struct entries *entries,
                const struct entry *entry, const struct arguments *arguments)
{
    start_input(input, pool, entry->file->name);
    input->failure = entry->failure;
    if (entry->name || entry->file->entries > 1)
        input->profile = full_name_of(pool, entry);
    if (entry->file->entries > 1)
        input->name = take_text(pool, "%s#%s", input->file, input->profile);
    const bool is_answered = entry->finding && given(arguments, OPT_CAPS) &&
                             strcmp(entry->finding->code, "container-capabilities") == 0;
    if (entry->finding && !is_answered)
        add_finding(input, entry->finding, entry->position, entry->word, entry->message);

    const struct node *root = resolve_bases(entries, entry, input);
    input->origin->root = root;
    if (entry->data && root == entry->node) {
        input->data = entry->data;
        input->size = entry->size;
        input->origin->source = entry->source;
    } else if (root) {
        char *json = write_json(root, &input->size, mention_overridden, input);
        input->data = take_copy(pool, json, input->size);
        free(json);
    }
}

void add_bases(struct entries *entries, const struct arguments *arguments)
{
    const struct words *paths = &arguments->options[OPT_BASE];
    for (size_t i = 0; i < paths->count; i++)
        add_path(entries, paths->items[i], RANK_OF_BASE, DEMAND_NOTHING);
}

/* A file that lends bases must be readable, or another of the same name might stand in. */
bool is_shown(const struct entry *entry)
{
    const bool is_broken = entry->failure || (entry->finding && !entry->data && !entry->node);
    return entry->file->rank == RANK_OF_OPERAND || (entry->file->rank == RANK_OF_BASE && is_broken);
}
