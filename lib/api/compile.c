/* Compiling: look for the text, then for the policy, and only then generate. */
#include <time.h>

#include "api/job.h"
#include "store/session.h"

static int take_policy_entry(void *data, const struct entry_fields *fields)
{
    struct scbpf_filter *filter = ((struct job *)data)->filter;
    struct report findings = {.arena = &filter->arena};
    TRY(scb_report_decode(&findings, fields->diagnostics));
    scb_report_move(&filter->of_engine, &findings);
    return scb_filter_set_program(filter, fields->program);
}

static int keep_text(struct scbpf_filter *filter, const char **text)
{
    if (!*text)
        return 0;
    *text = scb_copy_text(&filter->arena, *text, strlen(*text));
    return *text ? 0 : -ENOMEM;
}

/* A text's entry holds all that the result needs, so nothing is parsed. */
static int take_text_entry(void *data, const struct entry_fields *fields)
{
    struct job *job = data;
    struct scbpf_filter *filter = job->filter;
    /* Who has the document wants diagnostics that point into it. */
    if (job->target.kernel < fields->min_kernel ||
        (job->request->document && fields->diagnostics.size))
        return -ENOENT;
    TRY(take_policy_entry(job, fields));
    scb_key_text(&fields->filter_key, filter->key);
    filter->linted = true;
    filter->loading = fields->loading;
    TRY(keep_text(filter, &filter->loading.listener_path));
    return keep_text(filter, &filter->loading.listener_metadata);
}

/* Takes the result of a look-up. */
static int set_source(struct job *job, int source)
{
    TRY(source);
    job->filter->source = (enum scbpf_source)source;
    return 0;
}

static int find_by_text(struct job *job, struct session *session)
{
    if (session->stores->cache.path || session->stores->system.path)
        TRY(scb_job_key_text(job));
    if (!job->text_key.head.size)
        return 0;
    return set_source(
        job, scb_session_find(session, SCBPF_ITEM_TEXT, &job->text_key, take_text_entry, job));
}

static int find_by_policy(struct job *job, struct session *session)
{
    return set_source(job, scb_session_find(session, SCBPF_ITEM_POLICY, &job->policy_key,
                                            take_policy_entry, job));
}

static bool is_found(const struct job *job)
{
    return job->filter->source != SCBPF_SOURCE_COMPILED;
}

/* Trouble here is only a note. */
static void update_cache(struct job *job, struct session *session)
{
    /* A text's entry that was lost to damage would otherwise never come back. */
    const bool lost_text = job->filter->source == SCBPF_SOURCE_CACHE &&
                           !job->filter->profile.in_config &&
                           session->damaged[SCBPF_ITEM_TEXT] >= 0;
    if ((!is_found(job) || lost_text) && scb_session_can_put(session)) {
        struct job_entries entries;
        const int made = scb_job_make_entries(job, (uint64_t)time(NULL), job->scratch, &entries);
        if (made < 0)
            scb_session_not_stored(session, made);
        for (size_t i = 0; made == 0 && i < entries.count; i++)
            scb_session_put(session, &entries.items[i]);
    }
    scb_session_heal(session);
}

static int compile(struct job *job, void *unused)
{
    (void)unused;
    SCOPED_SESSION session = scb_session_begin(&job->context->stores, &job->filter->of_call);
    TRY(find_by_text(job, &session));
    if (!is_found(job)) {
        TRY(scb_job_read(job));
        TRY(scb_job_make_policy(job));
        TRY(find_by_policy(job, &session));
    }
    if (!is_found(job))
        TRY(scb_job_generate(job));
    TRY(scb_job_enforce_strict(job));
    update_cache(job, &session);
    return 0;
}

int scb_compile(struct scbpf_context *context, const struct request *request,
                struct scbpf_filter **filter)
{
    return scb_job_run(context, request, compile, NULL, filter);
}

int scbpf_compile_json(struct scbpf_context *context, const char *json, size_t length,
                       const struct scbpf_target *target, struct scbpf_filter **filter)
{
    return scb_compile(context, &(struct request){.json = {json, length}, .target = target},
                       filter);
}

int scbpf_compile(struct scbpf_context *context, const struct scbpf_profile *profile,
                  const struct scbpf_target *target, struct scbpf_filter **filter)
{
    return scb_compile(context, &(struct request){true, profile, .target = target}, filter);
}

static int find_only(struct job *job, void *unused)
{
    (void)unused;
    SCOPED_SESSION session = scb_session_begin(&job->context->stores, &job->filter->of_call);
    TRY(find_by_text(job, &session));
    return is_found(job) ? scb_job_enforce_strict(job) : -ENOENT;
}

struct scbpf_filter *scb_find_by_text(struct scbpf_context *context, const struct request *request)
{
    struct scbpf_filter *filter;
    scb_job_run(context, request, find_only, NULL, &filter);
    return filter;
}

int scbpf_target_check(struct scbpf_context *context, const struct scbpf_target *target)
{
    struct report report;
    struct target resolved;
    TRY(scb_call_begin(context, &report));
    return scb_call_end(context, &report, scb_target_resolve(&resolved, target, false, &report));
}
