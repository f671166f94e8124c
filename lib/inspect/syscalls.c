#include "inspect/syscalls.h"

#include <errno.h>

const struct abi *scb_index_multiplexing(const struct syscall_index *index,
                                         const struct multiplexed *call)
{
    for (size_t i = 0; call && i < index->abi_count; i++)
        if (slot_of_name(index->abis[i], multiplexer_name(call->multiplexer)) >= 0)
            return index->abis[i];
    return NULL;
}

/* Two names for one number share a place. Calls that exist only inside a multiplexer come last. */
static struct syscall **place_of(const struct syscall_index *index, const struct name *name,
                                 const struct abi **abi)
{
    for (size_t i = 0; name->index >= 0 && i < index->abi_count; i++) {
        *abi = index->abis[i];
        const int slot = scb_table_slots((*abi)->column)[name->index];
        if (slot >= 0)
            return &index->by_name[table_of(*abi).rows[slot].name];
    }
    const struct multiplexed *call = scb_multiplexed_find(name->text);
    *abi = scb_index_multiplexing(index, call);
    return *abi ? &index->by_name[TABLE_NAME_COUNT + (call - scb_multiplexed)] : NULL;
}

struct syscall *scb_index_find(const struct syscall_index *index, const struct name *name)
{
    const struct abi *abi;
    struct syscall **place = place_of(index, name, &abi);
    return place ? *place : NULL;
}

struct syscall *scb_index_multiplexer(const struct syscall_index *index,
                                      const struct multiplexed *call)
{
    const struct abi *abi = scb_index_multiplexing(index, call);
    if (!abi)
        return NULL;
    const char *name = multiplexer_name(call->multiplexer);
    return scb_index_find(index,
                          &(struct name){name, scb_table_find(abi->column, name, strlen(name))});
}

static int add_mention(const struct profile *profile, struct syscall *syscall, uint32_t number,
                       const struct multiplexed *call, struct arena *arena)
{
    struct mention *mention = NEW(arena, struct mention, 1);
    if (!mention)
        return -ENOMEM;
    *mention = (struct mention){NULL, call, number};
    *(syscall->last ? &syscall->last->next : &syscall->first) = mention;
    syscall->last = mention;

    const struct entry *entry = &profile->entries[number];
    syscall->mixed_verdicts |= entry->verdict != profile->entries[syscall->first->entry].verdict;
    syscall->any_of |= entry->any_of;
    if (!syscall->unconditional && !call && !entry->condition_count &&
        entry->verdict != profile->default_verdict)
        syscall->unconditional = entry;
    return 0;
}

static int add_own(struct syscall_index *index, const struct name *name, uint32_t number,
                   struct arena *arena)
{
    const struct abi *abi;
    struct syscall **place = place_of(index, name, &abi);
    if (!place)
        return 0;
    if (!*place)
        *place = NEW(arena, struct syscall, 1);
    if (!*place)
        return -ENOMEM;
    (*place)->abi = abi;
    return add_mention(index->profile, *place, number, NULL, arena);
}

static int add_inherited(struct syscall_index *index, const struct name *name, uint32_t number,
                         struct arena *arena)
{
    const struct multiplexed *call = scb_multiplexed_find(name->text);
    struct syscall *multiplexer = scb_index_multiplexer(index, call);
    const struct entry *entry = &index->profile->entries[number];
    if (!multiplexer || multiplexer->unconditional ||
        entry->verdict == index->profile->default_verdict)
        return 0;
    const struct entry *first = scb_index_find(index, name)->unconditional;
    return first && first != entry ? 0
                                   : add_mention(index->profile, multiplexer, number, call, arena);
}

int scb_index_syscalls(struct syscall_index *index, const struct profile *profile,
                       struct arena *arena)
{
    index->profile = profile;
    index->abi_count = scb_covered_abis(profile, index->abis);
    index->by_name = NEW(arena, struct syscall *, TABLE_NAME_COUNT + MULTIPLEXED_COUNT);
    if (!index->by_name)
        return -ENOMEM;
    for (int inherited = 0; inherited <= 1; inherited++) {
        for (uint32_t number = 0; number < profile->entry_count; number++) {
            const struct entry *entry = &profile->entries[number];
            for (uint32_t i = 0; i < entry->name_count && !entry->left_out; i++)
                if (entry->names[i].text)
                    TRY((inherited ? add_inherited : add_own)(index, &entry->names[i], number,
                                                              arena));
        }
    }
    return 0;
}
