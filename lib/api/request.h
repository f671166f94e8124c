/* The public calls that take JSON, for the command, which has read its documents already. */
#pragma once

#include "document/document.h"
#include "explain/explain.h"

/* A profile in one of three forms. A document may come with the text that holds it alone, by which
 * stores know it too. It must outlive the filter. */
struct request {
    bool from_structs;
    const struct scbpf_profile *structs;
    struct span json;
    const struct document *document;
    const struct scbpf_target *target;
};

int scb_compile(struct scbpf_context *context, const struct request *request,
                struct scbpf_filter **filter);

/* Looks the text up in the stores, and parses nothing. NULL unless that gives a filter. */
struct scbpf_filter *scb_find_by_text(struct scbpf_context *context, const struct request *request);

int scb_flatten(struct scbpf_context *context, const struct request *request,
                struct scbpf_filter **filter, const char **flat);
int scb_warm_add(struct scbpf_warm *warm, const struct request *request,
                 struct scbpf_filter **filter);
int scb_explain_request(struct scbpf_context *context, const struct request *request,
                        const struct question *question);

/* scbpf_stack_audit(), with findings that point into the profile which the stack was made from. */
int scb_audit_with_profile(struct scbpf_context *context, const struct scbpf_stack *stack,
                           const struct profile *profile, const struct scbpf_target *target,
                           void (*each)(void *data, const struct scbpf_diagnostic *finding),
                           void *data);

/* The target is the first side's. */
int scb_request_factors(struct scbpf_context *context, const struct request sides[2],
                        void (*each)(void *data, const struct scbpf_factor *factor), void *data);
