/* Kubernetes reads YAML 1.1 with Go's rules for numbers, and turns it into JSON. */
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "input/yaml.h"

static const char digits[] = "0123456789";

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool is_one_of(const char *text, const char *const *words)
{
    while (*words && strcmp(*words, text) != 0)
        words++;
    return *words;
}

static const char *after_sign(const char *text)
{
    return text + (*text == '+' || *text == '-');
}

static const char *integer_json(struct arena *arena, const char *text)
{
    const char *number = after_sign(text);
    const char *allowed = *number == '0' ? "01234567" : digits;
    int base = *number == '0' ? 8 : 10;
    if (strncasecmp(number, "0x", 2) == 0) {
        allowed = "0123456789abcdefABCDEF";
        base = 16;
        number += 2;
    } else if (strncasecmp(number, "0b", 2) == 0) {
        allowed = "01";
        base = 2;
        number += 2;
    } else if (strncasecmp(number, "0o", 2) == 0) {
        number += 2;
    }
    if (!*number || number[strspn(number, allowed)])
        return NULL;
    errno = 0;
    const uint64_t magnitude = strtoull(number, NULL, base);
    const bool negative = *text == '-';
    const uint64_t most = after_sign(text) == text ? UINT64_MAX : (uint64_t)INT64_MAX + negative;
    if (errno || magnitude > most)
        return NULL;
    return TAKE_TEXT(arena, "%s%" PRIu64, negative && magnitude ? "-" : "", magnitude);
}

/* Go writes a whole real number without a point, so 38.0 and 08 pass for integers. One that may
 * have been rounded keeps its exponent here, and is refused where it is read. */
static const char *real_json(struct arena *arena, const char *text)
{
    if (text[strspn(text, "0123456789+-.eE")])
        return NULL;
    char *end;
    const double number = strtod(text, &end);
    if (*end || end == text || number > DBL_MAX || number < -DBL_MAX)
        return NULL;
    if (number <= -0x1p53 || number >= 0x1p53)
        return TAKE_TEXT(arena, "%.16e", number);
    const int64_t whole = (int64_t)number;
    const bool has_fraction = (double)whole < number || (double)whole > number;
    return has_fraction ? TAKE_TEXT(arena, "%.17g", number) : TAKE_TEXT(arena, "%" PRId64, whole);
}

static const char *number_json(struct arena *arena, const char *text)
{
    if (!strchr("0123456789+-.", *text))
        return NULL;
    char *bare = TAKE(arena, char, strlen(text) + 1);
    for (char *out = bare; *text; text++)
        if (*text != '_')
            *out++ = *text;
    const char *json = integer_json(arena, bare);
    return json ? json : real_json(arena, bare);
}

bool resolve_scalar(struct node *node)
{
    const char *text = node->text;
    const char *json;
    if (is_one_of(after_sign(text), WORDS(".inf", ".Inf", ".INF")) ||
        is_one_of(text, WORDS(".nan", ".NaN", ".NAN")))
        return false;
    if (is_one_of(text, WORDS("", "~", "null", "Null", "NULL")))
        json = "null";
    else if (is_one_of(text, WORDS("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on",
                                   "On", "ON")))
        json = "true";
    else if (is_one_of(text, WORDS("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off",
                                   "Off", "OFF")))
        json = "false";
    else if (!(json = number_json(node->source->origin->arena, text)))
        return true;
    node->kind = strchr("tf", *json) ? NODE_BOOLEAN : NODE_NUMBER;
    if (*json == 'n')
        node->kind = NODE_NULL;
    node->text = json;
    node->size = (uint32_t)strlen(json);
    return true;
}
