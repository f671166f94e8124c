/* Warming: compile afresh, collect the entries, and write them all at once. */
#include <stdlib.h>

#include "api/job.h"
#include "store/batch.h"

struct scbpf_warm {
    struct scbpf_context *context;
    struct arena arena;
    store_entry_list entries;
};

static int add(struct job *job, void *data)
{
    struct scbpf_warm *warm = data;
    TRY(scb_batch_check_layout(job->target.abi, &job->filter->of_input));
    TRY(scb_job_key_text(job));
    TRY(scb_job_read(job));
    TRY(scb_job_make_policy(job));
    TRY(scb_job_generate(job));
    TRY(scb_job_enforce_strict(job));

    /* Without a time, the same profiles give the same files. */
    struct job_entries entries;
    TRY(scb_job_make_entries(job, 0, &warm->arena, &entries));
    TRY(RESERVE(&warm->arena, &warm->entries, entries.count));
    for (size_t i = 0; i < entries.count; i++)
        warm->entries.items[warm->entries.count++] = entries.items[i];
    return 0;
}

static int make_batch(struct scbpf_context *context, struct scbpf_warm **warm,
                      struct report *report)
{
    if (!warm)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "warm must not be NULL");
    if (!context->stores.system.path)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "the system store is turned off");
    *warm = calloc(1, sizeof **warm);
    if (!*warm)
        return -ENOMEM;
    (*warm)->context = context;
    return 0;
}

int scbpf_warm_new(struct scbpf_context *context, struct scbpf_warm **warm)
{
    struct report report;
    if (warm)
        *warm = NULL;
    TRY(scb_call_begin(context, &report));
    return scb_call_end(context, &report, make_batch(context, warm, &report));
}

int scb_warm_add(struct scbpf_warm *warm, const struct request *request,
                 struct scbpf_filter **filter)
{
    return warm ? scb_job_run(warm->context, request, add, warm, filter) : -EINVAL;
}

int scbpf_warm_add(struct scbpf_warm *warm, const char *json, size_t length,
                   const struct scbpf_target *target, struct scbpf_filter **filter)
{
    return scb_warm_add(warm, &(struct request){.json = {json, length}, .target = target}, filter);
}

int scbpf_warm_commit(struct scbpf_warm *warm, size_t *added)
{
    struct report report;
    TRY(scb_call_begin(warm ? warm->context : NULL, &report));
    const struct store *store = &warm->context->stores.system;
    return scb_call_end(warm->context, &report,
                        scb_batch_write(store, &warm->entries, added, &report));
}

void scbpf_warm_free(struct scbpf_warm *warm)
{
    if (warm)
        scb_arena_free(&warm->arena);
    free(warm);
}
