/* What check and audit share: they go through their operands, and list and count diagnostics. */
#pragma once

#include "json.h"
#include "setup.h"

struct review {
    struct setup *setup;
    json_object *ignored; /* a set of codes */
    json_object *files;   /* NULL without --json */
    size_t counts[SCBPF_ERROR + 1];

    /* Of the operand at hand. */
    const char *name;
    json_object *file, *diagnostics; /* NULL without --json */
};

/* Reads an operand, calls review_input(), and then reports its diagnostics. It returns whether the
 * operand is valid; if not, it has said why. */
typedef bool examine_function(struct review *review, const char *operand);

/* Returns 0 with the number of diagnostics of each severity, or the exit status of a misuse. */
int run_review(const struct arguments *arguments, examine_function *examine,
               size_t counts[SCBPF_ERROR + 1]);

/* Starts the part of one input. The name must last while its diagnostics are reported. */
void review_input(struct review *review, const char *name);

/* One diagnostic, in the form of the library's callbacks; and a list of them. */
void review_diagnostic(void *data, const struct scbpf_diagnostic *diagnostic);
void review_diagnostics(struct review *review, const struct scbpf_diagnostic *first);
