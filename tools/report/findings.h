/* One input's diagnostics on every node of a fleet, with equal ones folded. */
#pragma once

#include "cli/table.h"
#include "filter/setup.h"

/* It has every runtime on every architecture. */
struct fleet {
    const struct scbpf_abi *abis[ABI_COUNT];
    size_t abi_count;
    struct runtime runtimes[MOST_RUNTIMES];
    size_t runtime_count;
};

struct findings {
    const struct fleet *fleet;
    const struct input *input;
    size_t abi, runtime; /* in the fleet: where the next finding is made */

    struct arena arena;
    struct table by_text;
    struct finding *first, *last;
};

/* The diagnostic is copied. `of_runtime` says that it is about the runtime's own filter. */
void record_finding(struct findings *findings, const struct scbpf_diagnostic *diagnostic,
                    bool of_runtime);

/* Adds a list that holds on every node. */
void record_common_findings(struct findings *findings, const struct scbpf_diagnostic *first);

/* Lists each finding once. Its message starts with where it holds, unless that is everywhere. */
const struct scbpf_diagnostic *fold_findings(struct findings *findings);

void free_findings(struct findings *findings);
