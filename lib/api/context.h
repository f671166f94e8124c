/* The caller's settings, and what is left of its last call. */
#pragma once

#include "base/report.h"
#include "store/directory.h"

struct scbpf_context {
    struct stores stores;

    bool busy; /* in a call, and so perhaps in a callback */
    struct arena call;
    const struct scbpf_diagnostic *diagnostics;
    const char *error;

    char paths[];
};

/* Every public function that takes a context runs between these. The report's arena is the
 * context's, and outlives the call only if that fails. scb_call_end() returns `result`. */
int scb_call_begin(struct scbpf_context *context, struct report *report);
int scb_call_end(struct scbpf_context *context, struct report *report, int result);
