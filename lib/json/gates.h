/* What a template makes depend on the target, whichever target is chosen. */
#pragma once

#include "profile/profile.h"

/* An "includes" or "excludes". Two that are equal select alike for every target and engine. */
struct gate {
    uint64_t capabilities; /* with UNKNOWN_TO_GATES for a name that is none */
    uint64_t arches;       /* a bit for each ABI by Docker's name, and one by Podman's */
    uint32_t kernel;
};

#define UNKNOWN_TO_GATES (UINT64_C(1) << 63)

struct gates {
    struct gate includes, excludes;
};

struct template_facts {
    struct gates *gates;         /* by entry */
    uint32_t covered[ABI_COUNT]; /* by target: a bit for each ABI that its filter covers */
    uint64_t capabilities;       /* the target's, or a config.json's own */
};

/* The text must be one that scb_read_json() accepts. Allocates from the report's arena. */
int scb_read_gates(struct template_facts *facts, struct span json, const struct target *target,
                   struct report *report);
