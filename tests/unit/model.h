/* Random profiles, and a plain reading of docs/meaning.md to judge their filters by. */
#pragma once

#include "support/harness.h"
#include "support/readings.h"

enum { MODEL_RULES = 10, MODEL_CONDITIONS = 3 };

struct model_rule {
    const char *name;
    uint32_t verdict;
    int count;
    struct model_condition conditions[MODEL_CONDITIONS];
};

struct model {
    const char *abis[3]; /* the target first; the rest may be NULL */
    uint32_t default_verdict;
    int count;
    struct model_rule rules[MODEL_RULES];
};

/* The syscalls that random rules name, up to a NULL. */
enum { MODEL_NAMES = 7 };
extern const char *const model_names[MODEL_NAMES + 1];

struct model random_model(uint64_t *seed);
struct model_rule random_rule(uint64_t *seed);

/* Values at and beside the edges of the model's conditions. */
void random_args(const struct model *model, uint64_t *seed, uint64_t args[6]);

char *model_json(const struct model *model);

/* The verdict in one reading, and in both. */
uint32_t model_reading(const struct model *model, struct view view, const char *syscall,
                       const uint64_t args[6]);
uint32_t model_verdict(const struct model *model, const struct scbpf_abi *abi, const char *syscall,
                       const uint64_t args[6]);
