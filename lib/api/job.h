/* The steps from a profile to a filter, which compiling and warming put together. */
#pragma once

#include "api/context.h"
#include "api/filter.h"
#include "api/request.h"
#include "policy/policy.h"
#include "store/entry.h"

struct job {
    const struct request *request;
    const struct scbpf_context *context;
    struct scbpf_filter *filter;
    struct arena *scratch;
    struct target target;
    struct libseccomp_traits libseccomp;
    struct key text_key; /* its head is empty if there is none */
    struct policy policy;
    struct key policy_key;
};

/* The frame of a public call: makes an empty filter, resolves the target and calls `driver`. If
 * that fails, the filter's diagnostics go to the context. */
int scb_job_run(struct scbpf_context *context, const struct request *request,
                int (*driver)(struct job *job, void *data), void *data,
                struct scbpf_filter **filter);

/* The request's own document, or its text parsed into the report's arena. */
int scb_request_document(const struct request *request, struct report *report,
                         const struct document **document);

/* The steps, in their order. */
int scb_job_key_text(struct job *job);
int scb_job_read(struct job *job);
int scb_job_make_policy(struct job *job);
int scb_job_generate(struct job *job);
int scb_job_enforce_strict(struct job *job);

/* The entries to store, encoded in `arena`, in the order in which to write them. */
struct job_entries {
    struct store_entry items[2];
    size_t count;
};

int scb_job_make_entries(struct job *job, uint64_t time, struct arena *arena,
                         struct job_entries *entries);
