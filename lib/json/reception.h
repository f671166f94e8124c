/* How the software that a profile is for receives it: what it ignores, and what it refuses. */
#pragma once

#include "profile/profile.h"
#include "json/document.h"

struct reception {
    struct value profile;
    enum document_kind kind;
    const struct target *target;
    struct report *report;
    const struct software *engine; /* NULL for a config.json, which has left the engine behind */
    struct software runtime;
    bool refused;
    bool warned_of_template;
};

struct reception scb_reception(const struct document *document, const struct target *target,
                               struct report *report);

/* The steps, in their order. The profile is read between the last two, and only the last fails for
 * a refusal, so that all are reported. */
int scb_reception_check_text(struct reception *reception, struct span text);
int scb_reception_prune(struct reception *reception);
int scb_reception_check(struct reception *reception, const struct profile *profile);

/* For those steps. */

/* What parses the text itself; NULL if the operator or scbpf writes it anew first. */
const struct software *scb_reception_parser(const struct reception *reception);

/* Reports that `who` refuses what the format says. */
int scb_refuse(struct reception *reception, const struct software *who, const struct path *path,
               const char *format, ...) PRINTF_LIKE(4, 5);

/* These take values of any type, and leave a wrong one to the reader. Keys match in any case. */
struct value scb_peek_member(const struct value *object, const char *key);
size_t scb_peek_length(const struct value *array);
const char *scb_peek_string(const struct value *value); /* "" for anything else */

/* The index of the first entry of archMap that is for the ABI, or the array's length. */
size_t scb_arch_map_find(const struct value *arch_map, const struct abi *abi);
