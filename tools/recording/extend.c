#include "recording/extend.h"

#include "author/combine.h"
#include "recording/allow_list.h"

/* NULL after a complaint. */
static const struct meaning *union_for(const struct abi *abi, const struct document inputs[2],
                                       const struct publisher *publisher, struct arena *arena)
{
    struct setup setup = *publisher->setup;
    setup.abi = &abi->public;
    setup.target.abi = abi->public.name;
    struct publisher for_abi = *publisher;
    for_abi.setup = &setup;
    const struct meaning *const meanings[] = {meaning_of(&inputs[0], &setup.target, arena),
                                              meaning_of(&inputs[1], &setup.target, arena)};
    struct document result;
    return combine(&result, (struct goal){meanings, 2, UNION}, &for_abi, arena)
               ? meaning_of(&result, &setup.target, arena)
               : NULL;
}

/* A union is for one machine, so each further one gives the rules for the names that it adds. */
bool extend_profile(struct document *recorded, const struct document *earlier, uint32_t abis,
                    struct publisher *publisher, struct arena *arena)
{
    struct document inputs[] = {*earlier, *recorded};
    list_abis(&inputs[0], abis, arena);
    struct rule_list by_name[TABLE_NAME_COUNT] = {0};
    const struct profile *frame = NULL;
    for (uint32_t done = 0; abis & ~done;) {
        const struct abi *abi = done ? first_abi(abis & ~done) : abi_of(publisher->setup->abi);
        const struct meaning *both = union_for(abi, inputs, publisher, arena);
        if (!both)
            return false;
        for (int name = 0; name < TABLE_NAME_COUNT; name++)
            if (!any_has(done, name))
                by_name[name] = rules_for(both, (uint32_t)name, arena);
        frame = frame ? frame : &both->profile;
        done |= both->profile.abis;
    }
    *recorded = sorted_document(frame, by_name, arena);
    list_abis(recorded, abis, arena);
    return true;
}
