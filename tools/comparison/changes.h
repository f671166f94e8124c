/* Compares two sides for each target, and gathers the differences that read alike. */
#pragma once

#include "cli/table.h"
#include "comparison/targets.h"

/* Bits, so that they add up over a comparison. */
enum direction { STRICTER = 1, LOOSER = 2, OTHER_DATA = 4 };

/* "equivalent", "stricter", "looser", "both" or "different". */
const char *relation_of(unsigned directions);

/* Where a change shows. */
struct place {
    struct place *next;
    size_t target;               /* in targets->abis */
    const struct scbpf_abi *abi; /* of the call, or NULL */
    json_object *item;           /* with --json: in the list of differences */
    bool points[];
};

struct change {
    struct change *next;
    enum direction direction;
    char *heading; /* the two verdicts */
    char *label;   /* the calls */
    const char *syscall;
    uint64_t capabilities;
    struct place *places; /* the last target's first */
};

struct comparison {
    const struct targets *targets;
    unsigned directions;
    struct change *changes;
    uint64_t covered[ABI_COUNT][2]; /* by target and side: ABIs, as abi_bit() has them */
    json_object *differences;       /* with --json; otherwise NULL */

    struct arena arena;
    struct table index; /* of the changes */
    struct change **end;
    size_t target, point; /* being compared */
    uint64_t differing_abis;
};

#define SCOPED_COMPARISON __attribute__((cleanup(free_comparison))) struct comparison

/* Complains when it returns false. */
bool compare_sides(struct comparison *comparison, const struct setup *setup,
                   const struct targets *targets, const struct subject *const sides[2]);
void free_comparison(struct comparison *comparison);

static inline uint64_t abi_bit(const struct scbpf_abi *abi)
{
    return abi ? UINT64_C(1) << abi_of(abi)->id : 0;
}

/* The ABIs, apart from a target's own, that only that side covers. */
uint64_t abis_only_in(const struct comparison *comparison, size_t target, size_t side);

static inline bool has_process(const struct subject *const sides[2])
{
    return sides[0]->input.kind == INPUT_PROCESS || sides[1]->input.kind == INPUT_PROCESS;
}
