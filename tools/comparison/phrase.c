#include "comparison/phrase.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100, INDENT = 4 };

void extend(char **text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    SCOPED char *more = vtext_of(format, values);
    va_end(values);
    const size_t length = *text ? strlen(*text) : 0;
    *text = need(realloc(*text, length + strlen(more) + 1));
    stpcpy(*text + length, more);
}

void extend_by_list(char **text, const struct words *words, size_t most)
{
    for (size_t i = 0; i < words->count && i < most; i++)
        extend(text, "%s%s", i ? ", " : "", words->items[i]);
    if (words->count > most)
        extend(text, " and %zu more", words->count - most);
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sort_words(struct words *words)
{
    if (words->count)
        qsort(words->items, words->count, sizeof *words->items, compare_words);
}

struct words sorted_keys(json_object *object)
{
    struct words keys = {0};
    struct json_object_iter each;
    json_object_object_foreachC (object, each)
        add_word(&keys, each.key);
    sort_words(&keys);
    return keys;
}

json_object *member(json_object *object, const char *key)
{
    json_object *found = json_object_object_get(object, key);
    return found ? found : put(object, key, new_object());
}

/* Leaves room for a comma. */
static size_t space_for(size_t column, size_t length)
{
    if (column + length + 2 <= LINE_WIDTH) {
        putchar(' ');
        return column + 1;
    }
    printf("\n%*s", INDENT, "");
    return INDENT;
}

/* Breaks the text at spaces. Returns the column where it ends. */
static size_t print_words(enum colour colour, size_t column, const char *text)
{
    if (column + strlen(text) < LINE_WIDTH)
        return column + (size_t)show(stdout, colour, "%s", text);
    for (;;) {
        const size_t length = strcspn(text, " ");
        column += (size_t)show(stdout, colour, "%.*s", (int)length, text);
        if (!text[length])
            return column;
        text += length + 1;
        column = space_for(column, strcspn(text, " "));
    }
}

void print_paragraph(enum colour colour, const char *lead, const struct words *items)
{
    size_t column = print_words(colour, 0, lead);
    for (size_t i = 0; items && i < items->count; i++) {
        const char *item = items->items[i];
        const bool fits_a_line = INDENT + strlen(item) < LINE_WIDTH;
        column = space_for(column, fits_a_line ? strlen(item) : strcspn(item, " "));
        column = print_words(PLAIN, column, item);
        column += (size_t)printf("%s", i + 1 < items->count ? "," : "");
    }
    putchar('\n');
}
