/* What `check` and `audit` would say of a draft under crun and runc. */
#pragma once

#include "author/draft.h"
#include "author/publish.h"
#include "filter/subject.h"

enum { NO_NAME = -1 };

/* A finding, for one of its syscalls. */
struct objection {
    const char *code;
    const char *message;
    enum scbpf_severity severity;
    int name; /* or NO_NAME */
};

typedef VECTOR(struct objection) objections;

enum scrutiny { CHECK, CHECK_AND_AUDIT };

/* The errors and warnings, and the notes that libseccomp is stricter than the profile, under the
 * runtimes of --for or else both. Left out is what comes of a name that libseccomp lacks, or of the
 * profile's being a template. */
objections vet(const struct setup *setup, const struct scbpf_target *target,
               const struct document *document, enum scrutiny scrutiny, struct arena *arena);

bool has_objection(objections list, const char *code, int name);

/* The first error or warning of `after` that is not in `before`, or NULL. */
const struct objection *first_gained(objections before, objections after);

static inline bool has_code(const struct objection *objection, const char *code)
{
    return strcmp(objection->code, code) == 0;
}

/* libseccomp can lose all rules of an ABI that has no call with a rule without conditions. This
 * gives it one, for a call that no program makes. False if the profile names that already. */
bool guard_rules(struct document *document, const struct scbpf_target *target, struct arena *arena);

/* Does that if it leaves fewer objections, and then replaces those. */
bool guard_if_lost(struct document *document, objections *found, const struct setup *setup,
                   struct arena *arena);

void remark_on_guard(struct publisher *publisher);

/* Complains that the result would have this fault. Returns false. */
bool refuse_result(const struct objection *objection);

/* Reads a profile that is valid for the setup's target, though the software may refuse its text.
 * Complains when it returns false. */
bool read_source(const struct setup *setup, const char *operand, struct subject *source);
