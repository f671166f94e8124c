/* What check and audit share: they go through the profiles of their operands, and list and count
 * diagnostics. */
#pragma once

#include "filter/setup.h"
#include "report/findings.h"
#include "report/waivers.h"

#define WITH_REVIEW                                                                                \
    (WITH(STYLE) | WITH(IGNORE) | WITH(ACCEPT) | WITH(BASE) | WITH_TARGET | WITH(LIBSECCOMP) |     \
     WITH(JSON) | WITH(VERBOSE))
#define REPEATABLE_IN_REVIEW (WITH(IGNORE) | WITH(ACCEPT) | WITH(ARCH))

enum report_style { STYLE_TEXT, STYLE_JSON, STYLE_SARIF };

struct review {
    struct setup *setup;
    struct waivers *waivers;
    enum report_style style;
    json_object *files; /* NULL for text */
    size_t counts[SCBPF_ERROR + 1];
    struct fleet fleet;
    bool ran_libseccomp;

    /* Of the input at hand. */
    const struct input *input;
    struct findings findings;
};

/* Reports an input's diagnostics for the setup's target, on each of the fleet's runtimes. Returns
 * whether it is valid; if not, it has said why. */
typedef bool examine_function(struct review *review, const struct input *input);

/* Returns 0 with the number of diagnostics of each severity, or the exit status of a misuse.
 * `flags` are those of read_operands(). */
int run_review(const struct arguments *arguments, unsigned flags, examine_function *examine,
               size_t counts[SCBPF_ERROR + 1]);

/* What follows holds for the fleet's runtime with this index. Returns it. */
const struct runtime *review_runtime(struct review *review, size_t index);

/* Reports what came of a runtime's libseccomp, so that the message names the runtime. */
void review_stock_findings(struct review *review, const struct scbpf_diagnostic *first);

/* One diagnostic, in the form of the library's callbacks; and a list of them. */
void review_diagnostic(void *data, const struct scbpf_diagnostic *diagnostic);
void review_diagnostics(struct review *review, const struct scbpf_diagnostic *first);
