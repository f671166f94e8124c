/*
 * The targets that a comparison is for: one, or with --all-targets enough to stand for all.
 *
 * A syscall depends only on the capabilities that its own rules test. Capabilities that never meet
 * on a syscall share a switch, so that every setting of a few switches shows each syscall every
 * combination of its own. A point is a range of kernels and a setting of the switches.
 */
#pragma once

#include "cli/json.h"
#include "filter/subject.h"
#include "names/syscalls.h"

/* Sets of capabilities and of ABIs are masks, by their place in the lists below. */
enum { MOST_CAPABILITIES = 64 };

struct targets {
    bool all;
    const struct scbpf_abi *abis[ABI_COUNT];
    size_t abi_count;

    struct words capabilities;             /* that the rules test */
    uint64_t held[2];                      /* by each side, unless they vary */
    uint64_t by_syscall[TABLE_NAME_COUNT]; /* those that bear on each */
    uint64_t bearing_on_all;
    bool vary_capabilities;
    unsigned switch_of[MOST_CAPABILITIES], switches;

    struct words kernels; /* that the rules test, the oldest first */
    size_t kernel_ranges; /* 1 unless they vary: then one before each of those, and one more */

    struct words other_rules, other_abis; /* syscalls and targets, where one target hides some */

    struct arena arena; /* owns the words of all those lists */
};

#define SCOPED_TARGETS __attribute__((cleanup(free_targets))) struct targets

/* Complains when it returns false. */
bool plan_targets(struct targets *targets, const struct setup *setup,
                  const struct subject *const sides[2]);
void free_targets(struct targets *targets);

static inline size_t point_count(const struct targets *targets)
{
    return targets->kernel_ranges << targets->switches;
}

/* The capabilities that vary and bear on a syscall, which may be NULL. */
uint64_t capabilities_of(const struct targets *targets, const char *syscall);
size_t switches_of(const struct targets *targets, uint64_t capabilities);

/* The setup's target at one point. The caller frees the array of `names`, which it points into. */
struct scbpf_target target_at(const struct targets *targets, const struct setup *setup,
                              const struct scbpf_abi *abi, size_t point, struct words *names);

/* The caller frees the array of items. */
struct words capability_names(const struct targets *targets, uint64_t capabilities);

void put_words(json_object *object, const char *key, const struct words *words);
