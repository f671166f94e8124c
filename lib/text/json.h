/* JSON. json-c keeps neither positions, repeated keys nor long numbers, so it only converts
 * strings. */
#pragma once

#include "text/node.h"

/* Parses a text of one value into the report's arena. With `offset`, it starts there, and stops
 * where a further object or array starts. */
int scb_json_parse(struct source *source, size_t *offset, struct report *report,
                   struct node **root);

/* Reports that the text breaks at this offset, with a remedy that fits what it seems to be. */
int scb_json_refuse(struct source *source, size_t offset, const char *problem,
                    struct report *report);

/* Whether the bytes start as a raw program does, and no text. */
bool scb_looks_like_program(const struct source *source);

/* Replaces a string node's text with the content of the quoted text at its place. -EINVAL, with
 * the offset of the fault, for a bad escape. */
int scb_json_unescape(struct node *string, size_t *fault, struct arena *arena);

/* A string in quotes, with no character that a terminal obeys. NULL when memory runs out. */
char *scb_json_quote(const char *text, struct arena *arena);
