/* What a command is asked about: a profile, a raw program, or pid:N for a running process. */
#pragma once

#include "filter/setup.h"
#include "process/process.h"

/* Do not copy one: `stack` may point into it. */
struct subject {
    const char *name;         /* for messages */
    struct scbpf_stack stack; /* of every kind */
    struct input input;
    struct scbpf_filter *filter; /* a profile's; otherwise NULL */

    struct scbpf_program only;
    struct process process;
};

/* Start it as {0}. */
#define SCOPED_SUBJECT __attribute__((cleanup(free_subject))) struct subject

/* Only reads: a program is not validated, and a profile has no stack yet. Complains on failure. */
bool fetch_subject(const struct setup *setup, const char *operand, struct subject *subject);

/* Both complain when they return false. A profile's diagnostics are printed from `least` up. */
bool read_subject(const struct setup *setup, const char *operand, enum scbpf_severity least,
                  struct subject *subject);
/* Follows a change of the setup's target, without reading anything again. */
bool retarget_subject(const struct setup *setup, enum scbpf_severity least,
                      struct subject *subject);

void free_subject(struct subject *subject);
