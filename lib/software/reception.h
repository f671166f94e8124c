/* How the software that a profile is for receives it: what it ignores, and what it refuses. */
#pragma once

#include "document/document.h"
#include "profile/profile.h"
#include "software/target.h"

struct reception {
    struct document document; /* a copy, which pruning changes */
    const struct target *target;
    struct report *report;
    const struct software *engine; /* NULL for a config.json, which has left the engine behind */
    struct software runtime;
    bool refused;
    bool warned_of_template;
    bool loads_without_flags; /* they stay in the document, where a wrong one is still an error */
};

struct reception scb_reception(const struct document *document, const struct target *target,
                               struct report *report);

/* The steps, in their order. The document is resolved between the last two, and only the last fails
 * for a refusal, so that all are reported. */
int scb_reception_check_text(struct reception *reception);
int scb_reception_check_operator(struct reception *reception);
int scb_reception_prune(struct reception *reception);
int scb_reception_check(struct reception *reception, const struct profile *profile);

/* What parses the text itself; NULL if the operator, scbpf or another program writes it anew. */
const struct software *scb_reception_parser(const struct reception *reception);

/* Reports that `who` refuses what the format says. The remedy may be NULL where another spelling of
 * the same profile mends it. */
int scb_refuse_with(struct reception *reception, const struct software *who,
                    const struct path *path, const char *remedy, const char *format, ...)
    PRINTF_LIKE(5, 6);
#define scb_refuse(reception, who, path, ...)                                                      \
    scb_refuse_with(reception, who, path, NULL, __VA_ARGS__)

/* The entry of archMap that counts for a target, or NULL. */
const struct arch_mapping *scb_arch_mapping_for(const struct document *document,
                                                const struct abi *abi);

/* Where a flag stands in the document's list; the list's length if it is not there. */
size_t scb_flag_position(const struct document *document, uint32_t flag);
