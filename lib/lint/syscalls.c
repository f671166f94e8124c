#include "lint/syscalls.h"

const struct abi *scb_index_multiplexing(const struct syscall_index *index,
                                         const struct multiplexed *call)
{
    for (size_t i = 0; call && i < index->abi_count; i++)
        if (slot_of_index(index->abis[i], call->multiplexer) >= 0)
            return index->abis[i];
    return NULL;
}

/* Two names for one number share a place. A call may exist only inside a multiplexer. */
static struct syscall **place_of(const struct syscall_index *index, int name,
                                 const struct abi **abi)
{
    for (size_t i = 0; i < index->abi_count; i++) {
        *abi = index->abis[i];
        const int slot = slot_of_index(*abi, name);
        if (slot >= 0)
            return &index->by_name[table_of(*abi).rows[slot].name];
    }
    *abi = scb_index_multiplexing(index, scb_multiplexed_find(name));
    return *abi ? &index->by_name[name] : NULL;
}

static void note_entry(struct syscall *syscall, const struct entry *entry)
{
    syscall->mixed_verdicts |= entry->verdict != syscall->first_verdict;
    syscall->any_of |= entry->any_of;
}

int scb_index_find(const struct syscall_index *index, int name, struct syscall **syscall)
{
    const struct abi *abi;
    struct syscall **place = place_of(index, name, &abi);
    struct syscall *found = *syscall = place ? *place : NULL;
    if (!found || found->has_ruling)
        return 0;
    found->has_ruling = true;
    TRY(scb_ruling_of(&index->book, abi, (uint32_t)name, &found->ruling));
    /* A multiplexer has more rules than those that name it. */
    for (size_t i = 0; i < found->ruling.rules.count; i++)
        note_entry(found, &index->profile->entries[found->ruling.rules.rules[i].entry]);
    return 0;
}

static int add_name(struct syscall_index *index, int name, const struct entry *entry,
                    struct arena *arena)
{
    const struct abi *abi;
    struct syscall **place = place_of(index, name, &abi);
    if (!place)
        return 0;
    if (!*place) {
        *place = NEW(arena, struct syscall, 1);
        if (!*place)
            return -ENOMEM;
        **place = (struct syscall){.abi = abi, .first_verdict = entry->verdict};
    }
    note_entry(*place, entry);
    return 0;
}

int scb_index_syscalls(struct syscall_index *index, const struct profile *profile,
                       struct arena *arena)
{
    index->profile = profile;
    index->abi_count = scb_covered_abis(profile, index->abis);
    index->by_name = NEW(arena, struct syscall *, TABLE_NAME_COUNT);
    if (!index->by_name)
        return -ENOMEM;
    for (uint32_t number = 0; number < profile->entry_count; number++) {
        const struct entry *entry = &profile->entries[number];
        for (uint32_t i = 0; i < entry->name_count && !entry->left_out; i++)
            TRY(add_name(index, entry->names[i].index, entry, arena));
    }
    return scb_rulebook_of(&index->book, profile, profile->reading, arena);
}
