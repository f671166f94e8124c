/* Reading inputs, and encoding programs as text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct input {
    const char *name; /* for messages */
    char *data;
    size_t size;
};

#define SCOPED_INPUT __attribute__((cleanup(free_input))) struct input

/* "-" is standard input. Reads no more than it takes to see that the library's limit is passed.
 * Complains when it returns false. */
bool read_input(struct input *input, const char *path);
void free_input(struct input *input);

/* Every opcode of a raw program has a zero byte, and JSON has none. */
bool is_raw_program(const struct input *input);

/* The caller frees the text. */
char *to_base64(const void *data, size_t size);
