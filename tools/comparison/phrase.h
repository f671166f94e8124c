/* Text that is built piece by piece, and printed in lines of a readable width. */
#pragma once

#include <string.h>

#include "cli/json.h"
#include "cli/options.h"
#include "cli/terminal.h"

#define SCOPED_WORDS __attribute__((cleanup(free_words))) struct words
#define SCOPED_JSON __attribute__((cleanup(free_json))) json_object *

static inline void free_words(struct words *words)
{
    free_pointer(&words->items);
}

static inline void free_json(json_object **json)
{
    json_object_put(*json);
}

/* NULL is the same as an empty text. */
static inline bool is_same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* Appends to a text, which may start as NULL. The caller frees it. */
void extend(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends "a, b, c", or the first `most` and how many more there are. */
void extend_by_list(char **text, const struct words *words, size_t most);

void sort_words(struct words *words);

/* The keys of an object, sorted. The caller frees the array of items. */
struct words sorted_keys(json_object *object);

/* An object's member, which starts as an empty object. */
json_object *member(json_object *object, const char *key);

/* Prints a lead and then items with commas between them. Either may be empty. */
void print_paragraph(enum colour colour, const char *lead, const struct words *items);
