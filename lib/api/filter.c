#include "api/filter.h"

#include <errno.h>

#include "lint/lint.h"
#include "text/node.h"

struct scbpf_filter *scb_filter_new(void)
{
    struct arena arena = {0};
    struct scbpf_filter *filter = NEW(&arena, struct scbpf_filter, 1);
    if (!filter)
        return NULL;
    filter->arena = arena;
    filter->of_input.arena = filter->of_engine.arena = filter->of_call.arena = &filter->arena;
    return filter;
}

void scbpf_filter_free(struct scbpf_filter *filter)
{
    if (!filter)
        return;
    struct arena arena = filter->arena;
    scb_arena_free(&arena);
}

int scb_filter_set_program(struct scbpf_filter *filter, struct span code)
{
    filter->program = (struct sock_fprog){(unsigned short)(code.size / sizeof(struct sock_filter)),
                                          scb_copy(&filter->arena, code.data, code.size)};
    return filter->program.filter ? 0 : -ENOMEM;
}

int scb_filter_lint(struct scbpf_filter *filter)
{
    if (!filter->linted) {
        struct report warnings = {.arena = &filter->arena};
        TRY(scb_lint(&filter->profile, &warnings));
        scb_report_move(&filter->of_input, &warnings);
        scb_locate(&filter->of_input);
        filter->linted = true;
    }
    return 0;
}

int scbpf_filter_diagnostics(struct scbpf_filter *filter, const struct scbpf_diagnostic **first)
{
    if (!filter || !first)
        return -EINVAL;
    *first = NULL;
    TRY(scb_filter_lint(filter));
    scb_report_move(&filter->of_input, &filter->of_engine);
    scb_report_move(&filter->of_input, &filter->of_call);
    *first = filter->of_input.first;
    return 0;
}

const struct sock_fprog *scbpf_filter_program(const struct scbpf_filter *filter)
{
    return &filter->program;
}

const struct scbpf_abi *scbpf_filter_abi(const struct scbpf_filter *filter)
{
    return &filter->abi->public;
}

const char *scbpf_filter_key(const struct scbpf_filter *filter)
{
    return filter->key;
}

enum scbpf_source scbpf_filter_source(const struct scbpf_filter *filter)
{
    return filter->source;
}

uint32_t scbpf_filter_flags(const struct scbpf_filter *filter)
{
    return filter->loading.flags;
}

const char *scbpf_filter_listener_path(const struct scbpf_filter *filter)
{
    return filter->loading.listener_path;
}

const char *scbpf_filter_listener_metadata(const struct scbpf_filter *filter)
{
    return filter->loading.listener_metadata;
}
