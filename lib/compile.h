/* The pipeline's driver. */
#pragma once

#include "context.h"
#include "store/record.h"

/* Records for a system store. */
struct batch {
    struct arena arena;
    record_list records;
};

/* Like scbpf_compile_json(), but it reads no store and puts its records into the batch. */
int scb_compile_into(struct batch *batch, struct scbpf_context *context, struct span json,
                     const struct scbpf_target *target, struct scbpf_filter **filter);
