/* Reading inputs and writing outputs. These complain when they return false. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct input {
    const char *name; /* for messages */
    char *data;
    size_t size;
};

#define SCOPED_INPUT __attribute__((cleanup(free_input))) struct input

/* "-" is standard input. Reads no more than it takes to see that the library's limit is passed. */
bool read_input(struct input *input, const char *path);
void free_input(struct input *input);

/* Every opcode of a raw program has a zero byte, and JSON has none. */
bool is_raw_program(const struct input *input);

/* "-" is standard output. A file is replaced whole or not at all, and keeps its mode and owner. */
bool write_output(const char *path, const void *data, size_t size);

/* The caller frees the text. */
char *to_base64(const void *data, size_t size);
