/* Reading inputs, and encoding programs as text. */
#pragma once

#include <scbpf.h>

#include "input/pool.h"

struct input {
    const char *name;    /* for messages: the file, with #profile if it has several */
    const char *file;    /* the name alone */
    const char *profile; /* what selects it in its file; NULL if it is alone and has no name */
    char *data;          /* followed by a zero byte; NULL if there is nothing to compile */
    size_t size;
    const struct scbpf_diagnostic *findings; /* what reading it found; the library adds the rest */
    const char *failure;                     /* if set, no filter of this data may be used */

    struct origin *origin; /* for locate() */
    struct pool *pool;     /* holds all of the above; NULL if that is lent */
};

#define SCOPED_INPUT __attribute__((cleanup(free_input))) struct input

/* For messages about what is no file. */
#define NAMED(text) (&(const struct input){.name = (text)})

void free_input(struct input *input);

/* "-" is standard input. */
const char *name_of_file(const char *path);

/* Reads no more than it takes to see that the limit is passed, and adds a zero byte. Complains when
 * it returns NULL. */
char *read_file(struct pool *pool, const char *path, size_t limit, size_t *size);

/* Whether an operand is pid:N, and so no file. */
#define PROCESS_PREFIX "pid:"
bool names_process(const char *operand);

/* Every opcode of a raw program has a zero byte, and JSON has none. */
bool is_raw_program(const struct input *input);

/* The caller frees the text. */
char *to_base64(const void *data, size_t size);
