/* Text for messages, and comparisons that do not depend on the locale. */
#pragma once

#include <stdbool.h>

#include "base/util.h"

/* A bounded string that is passed by value, so that making a message cannot fail half-way. */
struct text {
    char chars[400];
    size_t length;
};

/* Appends, and ends the text with "..." if it does not fit. */
void scb_append(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Input as printable ASCII; scb_quote also shortens it and puts it in double quotes. */
struct text scb_printable(const char *input);
struct text scb_quote(const char *input);

int scb_compare_nocase(const char *a, const char *b);

/* What follows `prefix`, in any letter case, or the whole text if it starts otherwise. */
const char *scb_skip_prefix(const char *text, const char *prefix);

/* Finds what a misspelling meant: offer each candidate, then read `best`, which may be NULL. */
struct nearest {
    const char *word;
    const char *best;
    size_t distance;
};

void scb_offer(struct nearest *nearest, const char *candidate);

/* " (did you mean ...?)", or nothing for NULL. */
struct text scb_suggestion(const char *best);
