/* One thing that a command is given: a profile with its bases merged, a raw program or a process.
 */
#pragma once

#include "api/request.h"
#include "cli/options.h"
#include "input/files.h"
#include "input/origin.h"

enum input_kind { INPUT_NOTHING, INPUT_PROFILE, INPUT_PROGRAM, INPUT_PROCESS };

struct input {
    enum input_kind kind;
    const char *name;    /* for messages: the file, with #profile if it has several */
    const char *file;    /* the name alone */
    const char *profile; /* what selects it in its file; NULL if it is alone and has no name */
    const struct document *document;
    struct span bytes;      /* a program, or JSON that holds the profile alone; otherwise empty */
    struct report findings; /* of reading it; the library adds the document's */
    const char *failure;    /* if set, no filter of it may be used */

    struct catalog *catalog; /* holds all of the above; NULL if that is lent */
};

#define SCOPED_INPUT __attribute__((cleanup(free_input))) struct input

/* For messages about what is no file. */
#define NAMED(text) (&(const struct input){.name = (text)})

void free_input(struct input *input);

static inline struct request request_for(const struct input *input,
                                         const struct scbpf_target *target)
{
    return (struct request){.json = input->bytes, .document = input->document, .target = target};
}

/* Where a diagnostic of this input stands: for a rule that was merged in, in its base's file. */
struct location locate(const struct input *input, const struct scbpf_diagnostic *diagnostic);

enum input_flag {
    /* A raw program is no error, and an operand pid:N comes through with only its name. */
    WITH_PROGRAMS = 1,
    /* In a directory, a .json file that is no profile and no Kubernetes object is an error. */
    WITH_EVERY_JSON = 2,
    /* Rules that belong to no profile come last, as inputs with only warnings. */
    WITH_STRAYS = 4,
};

/* For commands that need one profile. The first reads the bytes of a file; the second parses them,
 * and takes the only profile or the one that --name selects; the third does both. The nth --name
 * goes with the nth operand. They complain on failure. */
bool read_operand(struct input *input, const struct arguments *arguments, const char *operand,
                  unsigned flags);
bool choose_profile(struct input *input, const char *operand);
bool read_profile(struct input *input, const struct arguments *arguments, const char *operand,
                  unsigned flags);

/* For commands that take every profile of their operands, which may be directories. */
#define SCOPED_CATALOG __attribute__((cleanup(close_catalog))) struct catalog *
struct catalog *read_operands(const struct arguments *arguments, unsigned flags);
size_t count_inputs(const struct catalog *catalog);
/* NULL after the last. An input lasts until the next call, and may have a failure. */
struct input *next_input(struct catalog *catalog);
void close_catalog(struct catalog **catalog);
