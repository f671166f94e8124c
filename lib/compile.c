#include "compile.h"

#include <errno.h>
#include <time.h>

#include "engine/engine.h"
#include "filter.h"
#include "store/session.h"

/* A longer text would crowd its shard; it is found by its policy instead. */
enum { TEXT_KEY_LIMIT = 65536 };

struct job {
    /* What was asked: either json or structs. */
    bool from_json;
    struct span json;
    const struct scbpf_profile *structs;
    const struct scbpf_target *given;
    struct batch *batch; /* or NULL */

    struct scbpf_filter *filter;
    struct arena *scratch;
    struct session *session;
    struct target target;
    struct key text_key; /* its head is empty if there is none */
    struct key policy_key;
};

static int keep_text(struct scbpf_filter *filter, const char **text)
{
    if (!*text)
        return 0;
    *text = scb_copy_text(&filter->arena, *text, strlen(*text));
    return *text ? 0 : -ENOMEM;
}

static int take_policy_entry(void *data, const struct stored *stored)
{
    struct scbpf_filter *filter = ((struct job *)data)->filter;
    struct report findings = {.arena = &filter->arena};
    TRY(scb_report_decode(&findings, stored->diagnostics));
    scb_report_move(&filter->findings, &findings);
    return scb_filter_set_program(filter, stored->program);
}

/* A text's entry holds all that the result needs, so nothing is parsed. */
static int take_text_entry(void *data, const struct stored *stored)
{
    struct job *job = data;
    struct scbpf_filter *filter = job->filter;
    if (job->target.kernel < stored->min_kernel)
        return -ENOENT;
    TRY(take_policy_entry(job, stored));
    scb_key_text(&stored->filter_key, filter->key);
    filter->linted = true;
    filter->loading = stored->loading;
    TRY(keep_text(filter, &filter->loading.listener_path));
    return keep_text(filter, &filter->loading.listener_metadata);
}

/* Sets the filter's source on a hit. */
static int find(struct job *job, enum scbpf_item_kind kind)
{
    if (job->batch)
        return 0;
    const bool text = kind == SCBPF_ITEM_TEXT;
    const int source =
        scb_session_find(job->session, kind, text ? &job->text_key : &job->policy_key,
                         text ? take_text_entry : take_policy_entry, job);
    TRY(source);
    job->filter->source = (enum scbpf_source)source;
    return 0;
}

static int find_by_text(struct job *job)
{
    const struct scbpf_context *context = job->session->context;
    if (job->json.size > TEXT_KEY_LIMIT || !(context->cache.path || context->system.path))
        return 0;
    TRY(scb_key_make(&job->text_key, SCBPF_ITEM_TEXT, &job->target, job->json, job->scratch));
    return find(job, SCBPF_ITEM_TEXT);
}

static int find_or_generate(struct job *job)
{
    struct scbpf_filter *filter = job->filter;
    struct policy policy;
    TRY(scb_policy_build(&policy, &filter->profile, job->target.enosys, job->scratch,
                         &filter->diagnostics));
    filter->loading = filter->profile.loading;
    if (scb_policy_notifies(&policy))
        filter->loading.flags |= SCBPF_FLAG_NEW_LISTENER;

    struct writer writer = {.arena = job->scratch};
    struct span encoded;
    TRY(RESERVE(job->scratch, &writer.bytes, 2048));
    scb_policy_encode(&policy, &writer);
    TRY(scb_written(&writer, &encoded));
    TRY(scb_key_make(&job->policy_key, SCBPF_ITEM_POLICY, &job->target, encoded, job->scratch));
    scb_key_text(&job->policy_key.hash, filter->key);
    TRY(find(job, SCBPF_ITEM_POLICY));
    if (filter->source != SCBPF_SOURCE_COMPILED)
        return 0;

    struct program program;
    TRY(scb_generate(&policy, &job->target, job->scratch, &filter->findings, &filter->troubles,
                     &program));
    return scb_filter_set_program(
        filter, (struct span){program.code, program.length * sizeof(struct sock_filter)});
}

static int make_record(struct job *job, const struct key *key,
                       const struct scbpf_diagnostic *diagnostics, struct record *record)
{
    const struct scbpf_filter *filter = job->filter;
    struct stored stored = {
        .time = job->batch ? 0 : (uint64_t)time(NULL),
        .head = key->head,
        .body = key->body,
        .filter_key = job->policy_key.hash,
        .program = {filter->program.filter, filter->program.len * sizeof(struct sock_filter)}};
    if (key == &job->text_key) {
        stored.min_kernel = filter->profile.min_kernel;
        stored.loading = filter->loading;
    }
    struct writer writer = {.arena = job->scratch};
    scb_report_encode(&writer, diagnostics);
    TRY(scb_written(&writer, &stored.diagnostics));
    record->hash = key->hash;
    return scb_record_encode(&stored, job->batch ? &job->batch->arena : job->scratch,
                             &record->value);
}

/* The text goes first: if the writer dies, callers without it still miss and store the policy. */
static int store(struct job *job, const struct scbpf_diagnostic *findings)
{
    struct scbpf_filter *filter = job->filter;
    struct record records[2];
    size_t count = 0;
    /* A config.json is never seen twice, and one entry serves all kernels that are new enough. */
    if (job->text_key.head.size && !filter->profile.in_config &&
        job->target.kernel >= filter->profile.min_kernel) {
        TRY(scb_filter_lint(filter));
        TRY(make_record(job, &job->text_key, filter->diagnostics.first, &records[count++]));
    }
    TRY(make_record(job, &job->policy_key, findings, &records[count++]));
    if (job->batch)
        TRY(RESERVE(&job->batch->arena, &job->batch->records, count));
    for (size_t i = 0; i < count; i++) {
        if (job->batch)
            job->batch->records.items[job->batch->records.count++] = records[i];
        else
            scb_session_put(job->session, &records[i]);
    }
    return 0;
}

/* LMDB's files depend on the word size and byte order of whoever writes them. */
static int check_layout(const struct abi *target, struct report *report)
{
    const struct scbpf_abi *host = &scb_abi_native()->public;
    if (target->public.bits == host->bits && !abi_is_swapped(target))
        return 0;
    return FAIL(report, CODE_STORE_LAYOUT, NULL,
                "a store for %s cannot be written on %s: LMDB's files differ with word size and "
                "byte order",
                target->public.name, host->name);
}

static int run(struct job *job)
{
    struct scbpf_filter *filter = job->filter;
    struct report *report = &filter->diagnostics;
    TRY(scb_target_resolve(&job->target, job->given, job->from_json, report));
    filter->abi = job->target.abi;
    if (job->batch)
        TRY(check_layout(filter->abi, report));
    if (job->from_json && !job->json.data)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "the JSON text is NULL");
    if (job->from_json)
        TRY(find_by_text(job));
    if (filter->source == SCBPF_SOURCE_COMPILED) {
        TRY(job->from_json
                ? scb_read_json(&filter->profile, job->json, &job->target, report)
                : scb_read_structs(&filter->profile, job->structs, &job->target, report));
        TRY(find_or_generate(job));
    }

    /* The findings stay the end of the list when they are joined to the other diagnostics. */
    const struct scbpf_diagnostic *findings = filter->findings.first;
    if (job->target.strict) {
        TRY(scb_filter_lint(filter));
        TRY(scb_report_strictly(report));
    }
    if (job->batch)
        return store(job, findings);
    /* A text's entry that was lost to damage would otherwise never come back. */
    const bool repairs = filter->source == SCBPF_SOURCE_CACHE && !filter->profile.in_config &&
                         job->session->damaged[SCBPF_ITEM_TEXT] >= 0;
    if ((filter->source == SCBPF_SOURCE_COMPILED || repairs) && scb_session_can_put(job->session)) {
        const int stored = store(job, findings);
        if (stored < 0)
            scb_session_trouble(job->session, stored);
    }
    scb_session_heal(job->session);
    return 0;
}

static int run_in_session(struct job *job, const struct scbpf_context *context)
{
    SCOPED_ARENA scratch = {0};
    SCOPED_SESSION session = scb_session_begin(context, &job->filter->troubles);
    job->scratch = &scratch;
    job->session = &session;
    const int result = run(job);
    job->scratch = NULL;
    job->session = NULL;
    return result;
}

static int compile(struct job *job, struct scbpf_context *context, struct scbpf_filter **filter)
{
    struct report report;
    if (filter)
        *filter = NULL;
    TRY(scb_call_begin(context, &report));
    if (!filter)
        return scb_call_end(context, &report,
                            FAIL(&report, CODE_BAD_ARGUMENT, NULL, "filter must not be NULL"));
    job->filter = scb_filter_new();
    if (!job->filter)
        return scb_call_end(context, &report, -ENOMEM);
    const int result = run_in_session(job, context);
    if (result == 0) {
        *filter = job->filter;
    } else {
        /* The context inherits the filter's memory, which holds the diagnostics. */
        scb_report_move(&report, &job->filter->diagnostics);
        scb_report_move(&report, &job->filter->findings);
        context->call = job->filter->arena;
    }
    return scb_call_end(context, &report, result);
}

int scbpf_compile_json(struct scbpf_context *context, const char *json, size_t length,
                       const struct scbpf_target *target, struct scbpf_filter **filter)
{
    return scb_compile_into(NULL, context, (struct span){json, length}, target, filter);
}

int scb_compile_into(struct batch *batch, struct scbpf_context *context, struct span json,
                     const struct scbpf_target *target, struct scbpf_filter **filter)
{
    return compile(&(struct job){.from_json = true, .json = json, .given = target, .batch = batch},
                   context, filter);
}

int scbpf_compile(struct scbpf_context *context, const struct scbpf_profile *profile,
                  const struct scbpf_target *target, struct scbpf_filter **filter)
{
    return compile(&(struct job){.structs = profile, .given = target}, context, filter);
}

int scbpf_target_check(struct scbpf_context *context, const struct scbpf_target *target)
{
    struct report report;
    struct target resolved;
    TRY(scb_call_begin(context, &report));
    return scb_call_end(context, &report, scb_target_resolve(&resolved, target, false, &report));
}
