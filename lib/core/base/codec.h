/* The encoding of keys and entries: LEB128 numbers, and bytes preceded by their length. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* Failure is sticky in both directions: check once, at the end. */
struct writer {
    struct arena *arena;
    VECTOR(uint8_t) bytes;
    bool failed;
};

struct reader {
    struct span rest;
    bool failed;
};

void scb_put_number(struct writer *writer, uint64_t number);
void scb_put_bytes(struct writer *writer, struct span bytes);
void scb_put_text(struct writer *writer, const char *text); /* NULL differs from "" */
int scb_written(const struct writer *writer, struct span *bytes);

/* What these return points into the input. */
uint64_t scb_get_number(struct reader *reader, uint64_t most);
struct span scb_get_bytes(struct reader *reader);
const char *scb_get_text(struct reader *reader);

bool scb_same_bytes(struct span a, struct span b);
