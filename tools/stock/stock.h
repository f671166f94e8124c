/* The filter that a stock runtime would load for a profile. libseccomp makes it, in a child with
 * caps on time and memory, because it can hang or crash. */
#pragma once

#include <sys/types.h>

#include "stock/calls.h"

struct stock_filter {
    struct scbpf_program program; /* in the report's arena */
    size_t stub_length;           /* how many of its instructions are runc's own */
};

/* Fails with the error `software-refuses` in the report if the runtime would not start. Exits if
 * memory or processes run out. */
int load_stock_filter(const struct stock *stock, const struct profile *profile,
                      struct stock_filter *filter, struct report *report);

/* The same in two halves, so that several children can work at once. Finish what was started. */
struct stock_job {
    struct stock stock;
    const struct profile *profile;
    pid_t child;
    int pipe;
    struct progress *progress; /* shared with the child */
};

struct stock_job start_stock_job(const struct stock *stock, const struct profile *profile);
int finish_stock_job(struct stock_job *job, struct stock_filter *filter, struct report *report);

/* The remedy for whatever libseccomp gets wrong. */
#define USE_DROP_IN "give the runtime scbpf's drop-in libseccomp"
