/* Flattening: compile, write the profile out, and read that back as its receivers would. */
#include "api/job.h"
#include "resolve/resolve.h"

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_loading(const struct loading *a, const struct loading *b)
{
    return a->flags == b->flags && same_text(a->listener_path, b->listener_path) &&
           same_text(a->listener_metadata, b->listener_metadata);
}

/* With enosys, which runc always adds, so that even a dropped rule's names must survive. */
static int encode_meaning(const struct profile *profile, struct report *report, struct span *bytes)
{
    struct policy policy;
    struct writer writer = {.arena = report->arena};
    TRY(scb_policy_build(&policy, profile, profile->reading, true, report->arena, report));
    scb_policy_encode(&policy, &writer);
    return scb_written(&writer, bytes);
}

/* 1 if the receivers would read the job's profile from `flat`, 0 if another, or an error. */
static int means_the_same(const struct job *job, struct span flat, struct report *report)
{
    const struct profile *original = &job->filter->profile;
    struct target target = job->target;
    target.flattening = false;
    struct profile copy;
    struct span meanings[2];
    const struct document *document;
    TRY(scb_request_document(&(struct request){.json = flat}, report, &document));
    TRY(scb_resolve(&copy, document, &target, report));
    TRY(encode_meaning(original, report, &meanings[0]));
    TRY(encode_meaning(&copy, report, &meanings[1]));
    return scb_same_bytes(meanings[0], meanings[1]) &&
           same_loading(&original->loading, &copy.loading);
}

static int verify(struct job *job, struct span flat)
{
    struct report *report = &job->filter->of_input;
    struct report findings = {.arena = job->scratch}; /* their paths are not the input's */
    const int same = means_the_same(job, flat, &findings);
    if (same == -ENOMEM)
        return same;
    const struct scbpf_diagnostic *error = scb_first_error(findings.first);
    if (error)
        return FAIL(report, same == -E2BIG ? CODE_LIMIT_EXCEEDED : CODE_SOFTWARE_REFUSES, NULL,
                    "once flattened: %s", error->message);
    if (same <= 0)
        return FAIL(report, CODE_PROOF_FAILED, NULL,
                    "the flattened profile does not mean what the input does");
    return 0;
}

static int flatten(struct job *job, void *data)
{
    const char **flat = data;
    if (!flat)
        return FAIL(&job->filter->of_input, CODE_BAD_ARGUMENT, NULL, "flat must not be NULL");
    job->target.flattening = true;
    TRY(scb_job_read(job));
    TRY(scb_job_make_policy(job));
    TRY(scb_job_generate(job));
    TRY(scb_job_enforce_strict(job));
    struct span text;
    struct document document;
    TRY(scb_flat_document(&document, &job->filter->profile, job->scratch));
    TRY(scb_document_write(&document, &job->filter->arena, &text));
    TRY(verify(job, text));
    *flat = text.data;
    return 0;
}

int scb_flatten(struct scbpf_context *context, const struct request *request,
                struct scbpf_filter **filter, const char **flat)
{
    if (flat)
        *flat = NULL;
    return scb_job_run(context, request, flatten, (void *)flat, filter);
}

int scbpf_flatten(struct scbpf_context *context, const char *json, size_t length,
                  const struct scbpf_target *target, struct scbpf_filter **filter,
                  const char **flat)
{
    const struct request request = {.json = {json, length}, .target = target};
    return scb_flatten(context, &request, filter, flat);
}
