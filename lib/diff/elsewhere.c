/* Resolves both profiles for each architecture in turn, since engines and errno names differ by it.
 */
#include "diff/elsewhere.h"

#include <errno.h>
#include <string.h>

/* One of the entries that name a syscall, from the last to the first. */
struct mention {
    const struct mention *earlier;
    const struct entry *entry;
};

/* By name, for one architecture. */
struct comparison {
    bool differs[TABLE_NAME_COUNT];
    bool gated[TABLE_NAME_COUNT];
    bool unnamed[TABLE_NAME_COUNT];
    bool abis_differ, defaults_differ;
};

static bool same_gate(const struct gate *a, const struct gate *b)
{
    return a->capabilities == b->capabilities && a->kernel == b->kernel;
}

static bool same_gates(const struct entry *a, const struct entry *b)
{
    return same_gate(&gates_of(a)->includes, &gates_of(b)->includes) &&
           same_gate(&gates_of(a)->excludes, &gates_of(b)->excludes);
}

static bool same_entry(const struct entry *a, const struct entry *b)
{
    if (a->verdict != b->verdict || a->condition_count != b->condition_count || !same_gates(a, b))
        return false;
    for (uint32_t i = 0; i < a->condition_count; i++) {
        const struct condition *x = &a->conditions[i];
        const struct condition *y = &b->conditions[i];
        if (x->index != y->index || x->op != y->op || x->value != y->value ||
            x->expected != y->expected)
            return false;
    }
    return true;
}

static bool same_mentions(const struct mention *a, const struct mention *b)
{
    for (; a && b; a = a->earlier, b = b->earlier)
        if (!same_entry(a->entry, b->entry))
            return false;
    return !a && !b;
}

/* By slot, where a syscall's two names meet. */
static int list_mentions(const struct profile *profile, const struct abi *abi, struct arena *arena,
                         const struct mention **mentions, bool *gated)
{
    const struct entry *end = profile->entries + profile->entry_count;
    for (const struct entry *entry = profile->entries; entry < end; entry++) {
        for (uint32_t i = 0; i < entry->name_count; i++) {
            const int slot = slot_of_index(abi, entry->names[i].index);
            if (slot < 0)
                continue;
            gated[table_of(abi).rows[slot].name] |= entry->gates != NULL;
            if (gates_of(entry)->never || (mentions[slot] && mentions[slot]->entry == entry))
                continue;
            const struct mention mention = {mentions[slot], entry};
            mentions[slot] = scb_copy(arena, &mention, sizeof mention);
            if (!mentions[slot])
                return -ENOMEM;
        }
    }
    return 0;
}

static int compare_on_abi(struct comparison *comparison, const struct profile sides[2],
                          const struct abi *abi, struct arena *arena)
{
    const struct syscall_table table = table_of(abi);
    const struct mention **mentions[2];
    for (size_t i = 0; i < 2; i++) {
        mentions[i] = NEW(arena, const struct mention *, table.count);
        if (!mentions[i])
            return -ENOMEM;
        TRY(list_mentions(&sides[i], abi, arena, mentions[i], comparison->gated));
    }
    for (uint32_t slot = 0; slot < table.count; slot++) {
        const uint16_t name = table.rows[slot].name;
        comparison->differs[name] |= !same_mentions(mentions[0][slot], mentions[1][slot]);
        comparison->unnamed[name] |= !mentions[0][slot] && !mentions[1][slot];
    }
    return 0;
}

static int compare_for(struct comparison *comparison, const struct document *const documents[2],
                       const struct target *target)
{
    SCOPED_ARENA arena = {0};
    struct report unheard = {.arena = &arena};
    struct profile sides[2];
    *comparison = (struct comparison){0};
    for (size_t i = 0; i < 2; i++) {
        /* Where a profile is refused, no container runs under it. */
        const int result = scb_resolve(&sides[i], documents[i], target, &unheard);
        if (result < 0)
            return result == -ENOMEM ? result : 0;
    }
    comparison->abis_differ = sides[0].abis != sides[1].abis;
    comparison->defaults_differ = sides[0].default_verdict != sides[1].default_verdict;
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if ((sides[0].abis & sides[1].abis) >> abi->id & 1)
            TRY(compare_on_abi(comparison, sides, abi, &arena));
    return 0;
}

int scb_differences_elsewhere(struct elsewhere *found, const struct document *const documents[2],
                              const struct target *target)
{
    struct comparison here;
    struct comparison there;
    struct target other = *target;
    *found = (struct elsewhere){0};
    if (documents[0] == documents[1])
        return 0;
    TRY(compare_for(&here, documents, target));
    for (other.abi = scb_abis; other.abi < scb_abis + ABI_COUNT; other.abi++) {
        TRY(compare_for(&there, documents, &other));
        found->abis[other.abi->id] = there.abis_differ && other.abi != target->abi;
        const bool other_default = there.defaults_differ && !here.defaults_differ;
        for (size_t name = 0; name < TABLE_NAME_COUNT; name++) {
            const bool shows_here = here.differs[name] && !there.gated[name];
            found->rules[name] |= there.differs[name] && !shows_here;
            found->rules[name] |= there.unnamed[name] && other_default;
        }
    }
    return 0;
}
