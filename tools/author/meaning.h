/* What a document means for one target, syscall by syscall, and the exact comparison of that. */
#pragma once

#include "author/draft.h"
#include "comparison/changes.h"
#include "names/verdict.h"
#include "policy/rulebook.h"

struct meaning {
    struct profile profile;
    struct rulebook books[READING_BOTH]; /* by reading */
};

/* Exits if the document is not valid for the target. */
const struct meaning *meaning_of(const struct document *document, const struct scbpf_target *target,
                                 struct arena *arena);

const struct meaning *meaning_of_profile(const struct profile *profile, struct arena *arena);

static inline bool covers(const struct meaning *meaning, const struct abi *abi)
{
    return meaning->profile.abis >> abi->id & 1;
}

/* The first covered ABI on which rules for this name have an effect, or NULL. */
const struct abi *abi_with(const struct profile *profile, uint32_t name);

/* The rules that count for a name, of which the first match wins. A multiplexer has only its own.
 */
struct rule_list rules_for(const struct meaning *meaning, uint32_t name, struct arena *arena);

/* A denial that is not the default, so that its rule is not dropped. */
uint32_t denial_unlike(const struct profile *profile);

enum combination { UNION, INTERSECTION };

/* Inputs, and what is wanted of them: the most lenient action of any, or the strictest. */
struct goal {
    const struct meaning *const *inputs;
    size_t count;
    enum combination combination;
};

enum { TOO_COMPLEX = 8 | LOOSER | STRICTER };

/* Bits of enum direction: how the result departs from the goal for some call of the syscall, on the
 * registers or as the kernel reads them. Or TOO_COMPLEX. */
unsigned departures(const struct meaning *result, struct goal goal, const struct abi *abi,
                    uint32_t name);
