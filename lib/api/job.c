#include "api/job.h"

#include "api/traits.h"
#include "engine/engine.h"
#include "resolve/resolve.h"

/* A longer text would crowd its shard; it is found by its policy instead. */
enum { TEXT_KEY_LIMIT = 65536 };

int scb_job_key_text(struct job *job)
{
    const struct request *request = job->request;
    if (!request->json.data || request->json.size > TEXT_KEY_LIMIT)
        return 0;
    return scb_key_make(&job->text_key, SCBPF_ITEM_TEXT, &job->target, &job->libseccomp,
                        request->json, job->scratch);
}

int scb_request_document(const struct request *request, struct report *report,
                         const struct document **document)
{
    *document = request->document;
    if (*document)
        return 0;
    if (!request->json.data)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "the JSON text is NULL");
    *document = scb_document_parse(request->json, report->arena);
    return *document ? 0 : -ENOMEM;
}

int scb_job_read(struct job *job)
{
    struct scbpf_filter *filter = job->filter;
    if (job->request->from_structs)
        return scb_read_structs(&filter->profile, job->request->structs, job->target.abi,
                                job->target.reading, &filter->of_input);
    const struct document *document;
    TRY(scb_request_document(job->request, &filter->of_input, &document));
    return scb_resolve(&filter->profile, document, &job->target, &filter->of_input);
}

static int key_policy(struct job *job)
{
    struct writer writer = {.arena = job->scratch};
    struct span encoded;
    TRY(RESERVE(job->scratch, &writer.bytes, 1024));
    scb_policy_encode(&job->policy, &writer);
    TRY(scb_written(&writer, &encoded));
    return scb_key_make(&job->policy_key, SCBPF_ITEM_POLICY, &job->target, &job->libseccomp,
                        encoded, job->scratch);
}

int scb_job_make_policy(struct job *job)
{
    struct scbpf_filter *filter = job->filter;
    TRY(scb_policy_build(&job->policy, &filter->profile, job->target.reading, job->target.enosys,
                         job->scratch, &filter->of_input));
    filter->loading = filter->profile.loading;
    if (scb_policy_notifies(&job->policy))
        filter->loading.flags |= SCBPF_FLAG_NEW_LISTENER;
    TRY(key_policy(job));
    scb_key_text(&job->policy_key.hash, filter->key);
    return 0;
}

int scb_job_generate(struct job *job)
{
    struct scbpf_filter *filter = job->filter;
    struct program program;
    TRY(scb_generate(&job->policy, &job->target, job->scratch, &filter->of_engine, &program));
    return scb_filter_set_program(
        filter, (struct span){program.code, program.length * sizeof(struct sock_filter)});
}

int scb_job_enforce_strict(struct job *job)
{
    if (!job->target.strict)
        return 0;
    TRY(scb_filter_lint(job->filter));
    const int input = scb_report_strictly(&job->filter->of_input);
    const int engine = scb_report_strictly(&job->filter->of_engine);
    return input < 0 ? input : engine;
}

/* A text's entry also holds what depends on the profile's spelling. */
static int make_entry(struct job *job, const struct key *key, uint64_t time, struct arena *arena,
                      struct store_entry *entry)
{
    struct scbpf_filter *filter = job->filter;
    struct entry_fields fields = {
        .time = time,
        .head = key->head,
        .body = key->body,
        .filter_key = job->policy_key.hash,
        .program = {filter->program.filter, filter->program.len * sizeof(struct sock_filter)}};
    struct writer diagnostics = {.arena = job->scratch};
    if (key == &job->text_key) {
        fields.min_kernel = filter->profile.min_kernel;
        fields.loading = filter->loading;
        TRY(scb_filter_lint(filter));
        scb_report_encode(&diagnostics, filter->of_input.first);
    }
    scb_report_encode(&diagnostics, filter->of_engine.first);
    TRY(scb_written(&diagnostics, &fields.diagnostics));
    entry->hash = key->hash;
    return scb_entry_encode(&fields, arena, &entry->value);
}

int scb_job_make_entries(struct job *job, uint64_t time, struct arena *arena,
                         struct job_entries *entries)
{
    /* A config.json is never seen twice, and one entry serves all kernels that are new enough. */
    const struct profile *profile = &job->filter->profile;
    const bool keeps_text =
        job->text_key.head.size && !profile->in_config && job->target.kernel >= profile->min_kernel;
    /* The text goes first: if the writer dies, callers without it still miss and store the policy.
     */
    entries->count = 0;
    if (keeps_text)
        TRY(make_entry(job, &job->text_key, time, arena, &entries->items[entries->count++]));
    return make_entry(job, &job->policy_key, time, arena, &entries->items[entries->count++]);
}

static int prepare(struct job *job)
{
    const struct request *request = job->request;
    struct report *report = &job->filter->of_input;
    TRY(scb_target_resolve(&job->target, request->target, !request->from_structs, report));
    job->filter->abi = job->target.abi;
    job->libseccomp = libseccomp_traits_for(job->target.engine);
    return 0;
}

int scb_job_run(struct scbpf_context *context, const struct request *request,
                int (*driver)(struct job *job, void *data), void *data,
                struct scbpf_filter **filter)
{
    struct report report;
    if (filter)
        *filter = NULL;
    TRY(scb_call_begin(context, &report));
    if (!filter)
        return scb_call_end(context, &report,
                            FAIL(&report, CODE_BAD_ARGUMENT, NULL, "filter must not be NULL"));
    SCOPED_ARENA scratch = {0};
    struct job job = {request, context, scb_filter_new(), .scratch = &scratch};
    if (!job.filter)
        return scb_call_end(context, &report, -ENOMEM);

    int result = prepare(&job);
    if (result == 0)
        result = driver(&job, data);
    if (result == 0) {
        *filter = job.filter;
    } else {
        /* The context inherits the filter's memory, which holds the diagnostics. */
        scb_report_move(&report, &job.filter->of_input);
        scb_report_move(&report, &job.filter->of_engine);
        context->call = job.filter->arena;
    }
    return scb_call_end(context, &report, result);
}
