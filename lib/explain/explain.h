/* Says which rule decides a call, and why the others do not. */
#pragma once

#include "profile/profile.h"
#include "software/target.h"

/* As scbpf_explain() takes them. */
struct question {
    const struct scbpf_call *call;
    bool with_args;
    void (*each)(void *data, const struct scbpf_case *item);
    void *data;
};

int scb_explain(const struct profile *profile, const struct target *target,
                const struct question *question, struct report *report);
