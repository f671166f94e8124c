/* A list of diagnostics, and the JSON paths that they name. */
#pragma once

#include <scbpf.h>

#include "base/codec.h"
#include "base/codes.h"
#include "base/text.h"

/* A step of a JSON path, kept on the stack and spelled out only for a diagnostic. NULL is "$". */
struct path {
    const struct path *parent;
    const char *key; /* NULL for an array's element */
    size_t index;
};

/* "$" too, for where a pointer will not do. */
#define ROOT_PATH ((struct path){NULL, NULL, SIZE_MAX})

#define MEMBER(parent, key) (&(const struct path){parent, key, 0})
#define ELEMENT(parent, index) (&(const struct path){parent, NULL, index})

struct text scb_path_text(const struct path *path);

/* The codes one by one; NULL after the last. */
const char *scb_code_at(size_t index);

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

/* Adds a warning or a note with a severity and a remedy of its own, which a store would lose. */
int scb_report_as(struct report *report, enum code code, enum scbpf_severity severity,
                  const struct path *path, const char *message, const char *remedy);

/* True once further warnings would be left out, so that looking for them can stop. */
bool scb_report_full(const struct report *report);

/* Moves all of `from`, which shares its arena, to the end of `report`. */
void scb_report_move(struct report *report, struct report *from);

/* Turns warnings into errors; -EINVAL if there were any. */
int scb_report_strictly(struct report *report);

void scb_report_encode(struct writer *writer, const struct scbpf_diagnostic *first);

/* Appends copies of encoded diagnostics; -EBADMSG if they are malformed. */
int scb_report_decode(struct report *report, struct span encoded);
