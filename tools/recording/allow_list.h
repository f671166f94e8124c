/* From a recording to a profile that also holds under a runtime, and on other machines. */
#pragma once

#include "author/publish.h"
#include "recording/recording.h"

/* These take sets of ABIs, with a bit for each abi_id. */
static inline const struct abi *first_abi(uint32_t abis)
{
    return &scb_abis[__builtin_ctz(abis)];
}

static inline bool any_has(uint32_t abis, int name)
{
    while (abis && slot_of_index(first_abi(abis), name) < 0)
        abis &= abis - 1;
    return abis != 0;
}

/* Whether one flat profile can serve both. libseccomp takes only one byte order at a time. */
static inline bool can_share_profile(const struct abi *a, const struct abi *b)
{
    return a->public.big_endian == b->public.big_endian &&
           clone_flags_index(a) == clone_flags_index(b);
}

/* `abis` has a bit for each ABI to cover, and `ported` for those among them that were asked for.
 * Says what was seen, what it adds and why. */
struct document make_allow_list(const struct recording *recording, uint32_t abis, uint32_t ported,
                                struct publisher *publisher, struct arena *arena);

/* Makes these the document's architectures. */
void list_abis(struct document *document, uint32_t abis, struct arena *arena);
