#include "cli/terminal.h"

#include <locale.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

uint32_t next_character(const char **text)
{
    if ((unsigned char)**text < 0x80)
        return (unsigned char)*(*text)++;
    /* Loading a locale takes longer than a cache hit, so ASCII does without. */
    static bool has_locale;
    if (!has_locale)
        setlocale(LC_CTYPE, "C.UTF-8");
    has_locale = true;
    wchar_t character;
    const size_t length = mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
    const bool valid = length >= 2 && length <= 4 && character <= 0x10ffff;
    *text += valid ? length : 1;
    return valid ? (uint32_t)character : NOT_A_CHARACTER;
}

/* Controls, and the marks that turn the direction of text. */
static bool is_unsafe(uint32_t c)
{
    return c < ' ' || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || c == NOT_A_CHARACTER;
}

static void print_escaped(FILE *stream, const char *text)
{
    while (*text) {
        const char *byte = text;
        const bool unsafe = is_unsafe(next_character(&text));
        for (; byte < text; byte++) {
            if (unsafe)
                fprintf(stream, "\\x%02x", (unsigned char)*byte);
            else
                fputc(*byte, stream);
        }
    }
}

static bool wants_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           isatty(fileno(stream));
}

int show(FILE *stream, enum colour colour, const char *format, ...)
{
    static const char *const codes[] = {
        [BOLD] = "1", [RED] = "1;31", [GREEN] = "32", [YELLOW] = "1;33", [CYAN] = "36"};
    va_list values;
    va_start(values, format);
    SCOPED char *text = vtext_of(format, values);
    va_end(values);
    const bool coloured = colour != PLAIN && wants_colour(stream);
    if (coloured)
        fprintf(stream, "\033[%sm", codes[colour]);
    print_escaped(stream, text);
    if (coloured)
        fputs("\033[0m", stream);
    return (int)strlen(text);
}

int vcomplain(const char *format, va_list values)
{
    SCOPED char *text = vtext_of(format, values);
    show(stderr, PLAIN, "scbpf: %s", text);
    fputc('\n', stderr);
    return EXIT_FAILURE;
}

int complain(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vcomplain(format, values);
    va_end(values);
    return EXIT_FAILURE;
}
