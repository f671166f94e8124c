/* The last step of record, merge and fix: checks the text of a profile, and writes it. */
#pragma once

#include "cli/json.h"
#include "filter/setup.h"

/* The options that this step reads. */
#define WITH_PUBLISHING (WITH(OUTPUT) | WITH(FORM) | WITH(JSON))

struct publisher {
    const struct setup *setup;
    json_object *report; /* what --json prints; a command may add members */
    json_object *remarks;
};

/* Start it as {0}. */
#define SCOPED_PUBLISHER __attribute__((cleanup(close_publisher))) struct publisher

/* Returns 0, or the exit status after complaining of the options. */
int open_publisher(struct publisher *publisher, const struct setup *setup);
void close_publisher(struct publisher *publisher);

/* Says something of the result on standard error, followed by the syscalls, and keeps it for
 * --json. An empty list says nothing; NULL stands for a remark about no syscall. */
void remark(struct publisher *publisher, const struct words *syscalls, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The document as a reader of its text will see it. */
struct input written_input(const struct document *document, struct arena *arena);

/* Writes to -o or standard output, in the form of --format, unless the text does not compile for
 * the setup's target. Complains when it returns false. */
bool publish(struct publisher *publisher, const struct document *document);
