/* A list of diagnostics, and the JSON paths that they name. */
#pragma once

#include <scbpf.h>

#include "base/codec.h"
#include "base/codes.h"
#include "base/text.h"

/* A value in a text. The core only passes it on. */
struct node;

/* A step of a JSON path, kept on the stack and spelled out only for a diagnostic. NULL is "$". */
struct path {
    const struct path *parent;
    const char *key; /* NULL for an array's element */
    size_t index;
    const struct node *node; /* where the step leads, if that is known */
};

#define MEMBER_AT(parent, key, node) (&(const struct path){parent, key, 0, node})
#define ELEMENT_AT(parent, index, node) (&(const struct path){parent, NULL, index, node})
#define MEMBER(parent, key) MEMBER_AT(parent, key, NULL)
#define ELEMENT(parent, index) ELEMENT_AT(parent, index, NULL)
/* "$", at a place in the text. */
#define AT_NODE(node) ELEMENT_AT(NULL, SIZE_MAX, node)

struct text scb_path_text(const struct path *path);

/* The codes one by one; NULL after the last. */
const char *scb_code_at(size_t index);

/* What lies behind every struct scbpf_diagnostic. */
struct diagnostic {
    struct scbpf_diagnostic public;
    const struct node *node; /* the last that its path knows, or NULL */
    const char *key;         /* of the path's next step, or NULL */
    const char *syscalls;    /* that it is about, with spaces between; NULL for those at its path */
};

struct report {
    struct arena *arena;
    struct scbpf_diagnostic *first, *last;
    size_t count;
};

/* Adds a diagnostic. The result is negative for an error, or when memory runs out. */
int scb_report(struct report *report, enum code code, const struct path *path, const char *format,
               ...) PRINTF_LIKE(4, 5) __attribute__((warn_unused_result));

/* The same for an error, in a form that shows static analysers that it is negative. */
#define FAIL(report, ...) failure(scb_report(report, __VA_ARGS__))

static inline int failure(int result)
{
    return result < 0 ? result : -1;
}

/* Gives what was just reported another remedy, unless that is empty, and passes the result on. */
int scb_advise(struct report *report, int result, const char *remedy);

/* Adds a warning or a note with a severity and a remedy of its own, which a store would lose. */
int scb_report_as(struct report *report, enum code code, enum scbpf_severity severity,
                  const struct path *path, const char *message, const char *remedy);

/* Adds a syscall to those that the last diagnostic is about. */
int scb_report_syscall(struct report *report, const char *name);

/* True once further warnings would be left out, so that looking for them can stop. */
bool scb_report_full(const struct report *report);

/* Moves all of `from`, which shares its arena, to the end of `report`. */
void scb_report_move(struct report *report, struct report *from);

/* These append copies, which share their strings with the originals. */
int scb_report_again(struct report *report, const struct scbpf_diagnostic *diagnostic);
int scb_report_copy(struct report *report, const struct report *from);

/* The first error from this diagnostic on, or NULL. */
const struct scbpf_diagnostic *scb_first_error(const struct scbpf_diagnostic *each);

/* Turns warnings into errors; -EINVAL if there were any. */
int scb_report_strictly(struct report *report);

void scb_report_encode(struct writer *writer, const struct scbpf_diagnostic *first);

/* Appends copies of encoded diagnostics; -EBADMSG if they are malformed. */
int scb_report_decode(struct report *report, struct span encoded);
