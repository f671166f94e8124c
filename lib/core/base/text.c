#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { QUOTE_LIMIT = 60, WORD_LIMIT = 48 };

void scb_append(struct text *text, const char *format, ...)
{
    const size_t room = sizeof text->chars - text->length;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text->chars + text->length, room, format, arguments);
    va_end(arguments);
    if (length >= 0 && (size_t)length < room) {
        text->length += (size_t)length;
        return;
    }
    text->length = sizeof text->chars - 1;
    memcpy(text->chars + text->length - 3, "...", 4);
}

static void append_escaped(struct text *text, const char *input, size_t limit)
{
    size_t i = 0;
    for (; input[i] && i < limit; i++) {
        const unsigned char c = (unsigned char)input[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\')
            scb_append(text, "\\x%02x", c);
        else
            scb_append(text, "%c", c);
    }
    if (input[i])
        scb_append(text, "...");
}

struct text scb_printable(const char *input)
{
    struct text text = {0};
    append_escaped(&text, input, sizeof text.chars);
    return text;
}

struct text scb_quote(const char *input)
{
    struct text text = {"\"", 1};
    append_escaped(&text, input, QUOTE_LIMIT);
    scb_append(&text, "\"");
    return text;
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

int scb_compare_nocase(const char *a, const char *b)
{
    for (; *a && lower(*a) == lower(*b); a++)
        b++;
    return lower(*a) - lower(*b);
}

const char *scb_skip_prefix(const char *text, const char *prefix)
{
    size_t i = 0;
    while (prefix[i] && lower(text[i]) == lower(prefix[i]))
        i++;
    return prefix[i] ? text : text + i;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits from one word to the other; swapping two neighbours is one, and letter case is free. */
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char edits[WORD_LIMIT + 1][WORD_LIMIT + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j)
                best = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                             edits[i - 1][j - 1] + (size_t)(lower(a[i - 1]) != lower(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least(best, (size_t)edits[i - 2][j - 2] + 1);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[a_length][b_length];
}

void scb_offer(struct nearest *nearest, const char *candidate)
{
    const size_t length = strnlen(nearest->word, WORD_LIMIT + 1);
    const size_t other = strnlen(candidate, WORD_LIMIT + 1);
    /* A wrong suggestion for a short name is worse than none. */
    const size_t most = least(3, 1 + length / 5);
    if (!length || length > WORD_LIMIT || other > WORD_LIMIT || length > other + most ||
        other > length + most)
        return;
    const size_t edits = distance(nearest->word, length, candidate, other);
    if (edits <= most && (!nearest->best || edits < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = edits;
    }
}

struct text scb_suggestion(const char *best)
{
    struct text text = {0};
    if (best)
        scb_append(&text, " (did you mean \"%s\"?)", best);
    return text;
}
