#include "input/profiles.h"

#include <stdlib.h>

#include "input/entry.h"
#include "terminal.h"

struct profiles {
    const struct arguments *arguments;
    struct pool pool;
    struct entries entries, strays;
    const struct entry *next;
    struct pool pool_of_input;
    struct input input;
};

struct profiles *open_profiles(const struct arguments *arguments, unsigned flags)
{
    struct profiles *profiles = need(calloc(1, sizeof *profiles));
    struct entries *entries = &profiles->entries;
    profiles->arguments = arguments;
    entries->pool = profiles->strays.pool = &profiles->pool;
    entries->strays = flags & PROFILES_AND_STRAYS ? &profiles->strays : NULL;
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *operand = arguments->operands.items[i];
        if (flags & PROFILES_AND_PROCESSES && names_process(operand))
            add_entry(entries, take_copy(entries->pool, &(struct file){.name = operand},
                                         sizeof(struct file)));
        else
            add_path(entries, operand, RANK_OF_OPERAND,
                     flags & PROFILES_EVERY_JSON ? DEMAND_IN_JSON : DEMAND_NOTHING);
    }
    entries->strays = NULL;
    add_bases(entries, arguments);
    if (entries->last)
        entries->last->next = profiles->strays.first;
    profiles->next = entries->first;
    return profiles;
}

size_t count_profiles(const struct profiles *profiles)
{
    size_t count = 0;
    for (const struct entry *each = profiles->entries.first; each; each = each->next)
        count += is_shown(each);
    return count;
}

const struct input *next_profile(struct profiles *profiles)
{
    free_pool(&profiles->pool_of_input);
    const struct entry *entry = profiles->next;
    while (entry && !is_shown(entry))
        entry = entry->next;
    profiles->next = entry ? entry->next : NULL;
    if (!entry)
        return NULL;
    make_input(&profiles->input, &profiles->pool_of_input, &profiles->entries, entry,
               profiles->arguments);
    return &profiles->input;
}

void close_profiles(struct profiles **profiles)
{
    if (!*profiles)
        return;
    free_table(&(*profiles)->entries.resources);
    free_pool(&(*profiles)->pool_of_input);
    free_pool(&(*profiles)->pool);
    free(*profiles);
}
