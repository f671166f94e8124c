#include "engine/whole.h"

#include <errno.h>

#include "bpf/validate.h"

static int blame(struct export *export, const char *what, const struct abi *abi, uint32_t slot)
{
    scb_append(&export->trouble, "%s %s on %s", what, name_of_slot(abi, slot), abi->public.name);
    return -EOPNOTSUPP;
}

/* Blames the first syscall withheld for `reason`; a multiplexer rather than one of its calls. */
static int blame_withheld(const struct offers *abis, size_t count, enum withheld reason,
                          const char *what, struct export *export)
{
    for (size_t i = 0; i < count; i++) {
        const struct abi_policy *part = abis[i].part;
        for (uint32_t slot = 0; slot < part->table.count; slot++) {
            const int multiplexer = scb_multiplexer_slot(part, slot);
            const bool held_back = multiplexer >= 0 && abis[i].withheld[multiplexer] != GIVEN;
            if (abis[i].withheld[slot] == reason && !held_back)
                return blame(export, what, part->abi, slot);
        }
    }
    return 0;
}

static void name_largest(const struct offers *abis, size_t count, struct export *export)
{
    const char *name = NULL;
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < abis[i].syscalls.count; j++) {
            const struct offer *offer = &abis[i].syscalls.items[j];
            if (offer->conditions > most) {
                most = offer->conditions;
                name = name_of_slot(abis[i].part->abi, offer->slot);
            }
        }
    }
    if (name)
        scb_append(&export->trouble, " (no syscall has more conditions than %s)", name);
}

static int check_cost(const struct offers *abis, size_t count, uint64_t most_time,
                      struct export *export)
{
    struct cost cost;
    TRY(scb_libseccomp_cost(abis, count, most_time, &cost));
    if (cost.time <= most_time && cost.instructions <= BPF_MAXINSNS)
        return 0;
    const bool too_long = cost.instructions > BPF_MAXINSNS;
    if (too_long)
        scb_append(&export->trouble, "its program would have more than %d instructions",
                   BPF_MAXINSNS);
    else
        scb_append(&export->trouble, "it would take too long over these rules");
    name_largest(abis, count, export);
    return too_long ? -E2BIG : -EOPNOTSUPP;
}

int scb_export_whole(const struct policy *policy, uint64_t most_time, struct arena *arena,
                     struct export *export)
{
    *export = (struct export){0};
    if (scb_libseccomp_version() == DROP_IN_VERSION) {
        scb_append(&export->trouble, ONLY_THE_DROP_IN);
        return -EOPNOTSUPP;
    }
    const size_t count = policy->abi_count;
    struct offers abis[FAMILY_LIMIT] = {0};
    for (size_t i = 0; i < count; i++)
        TRY(scb_offer_rules(&abis[i], policy, i, MOST_CONDITIONS, arena));
    TRY(blame_withheld(abis, count, WITHHELD_SHAPE, "it may hang on the rules for", export));
    TRY(blame_withheld(abis, count, WITHHELD_SIZE, "it may crash on so many conditions, counting",
                       export));
    TRY(check_cost(abis, count, most_time, export));
    TRY(scb_libseccomp_export(abis, count, policy->default_verdict, arena, export));
    TRY(blame_withheld(abis, count, WITHHELD_REFUSED, "it refuses the rules for", export));

    struct text problem = {0};
    if (scb_analysable(&export->program, &problem))
        return 0;
    scb_append(&export->trouble, "its program is unusable: %s", problem.chars);
    name_largest(abis, count, export);
    return export->program.length > BPF_MAXINSNS ? -E2BIG : -EOPNOTSUPP;
}
