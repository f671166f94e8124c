/* Output for people. Text from outside never reaches a terminal as control characters. */
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "cli/memory.h"

enum colour { PLAIN, BOLD, RED, GREEN, YELLOW, CYAN };

/* Prints with every control character escaped, so the format must not end the line itself.
 * Colour appears only on a terminal. Returns the number of bytes before escaping. */
int show(FILE *stream, enum colour colour, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* One line on standard error, after "scbpf: ". Returns EXIT_FAILURE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
int vcomplain(const char *format, va_list values) __attribute__((format(printf, 1, 0)));

/* Decodes one character of UTF-8 and advances. A byte that starts none gives NOT_A_CHARACTER. */
enum { NOT_A_CHARACTER = 0xfffd };
uint32_t next_character(const char **text);

static inline const char *plural(size_t count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}
