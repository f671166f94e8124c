/* Turns text into json-c's tree. Valid JSON gives the same result with each version of json-c. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#include "base/limits.h"
#include "json/advice.h"

static size_t count_byte(struct span text, char byte)
{
    size_t count = 0;
    const char *end = (const char *)text.data + text.size;
    for (const char *at = text.data; (at = memchr(at, byte, (size_t)(end - at))); at++)
        count++;
    return count;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* What stands at the error, and a comma before it, since that is the usual cause. */
static struct text surroundings(struct span text, size_t offset)
{
    const char *chars = text.data;
    char found[9] = {0};
    for (size_t i = 0;
         i + 1 < sizeof found && offset + i < text.size && !is_space(chars[offset + i]); i++)
        found[i] = chars[offset + i];
    while (offset && is_space(chars[offset - 1]))
        offset--;
    struct text where = {0};
    if (*found)
        scb_append(&where, " at %s%s", scb_quote(found).chars,
                   offset && chars[offset - 1] == ',' ? ", after a comma" : "");
    return where;
}

struct position scb_json_position(struct span text, size_t offset)
{
    const char *chars = text.data;
    struct position at = {1, 1};
    for (size_t i = 0; i < offset && i < text.size; i++) {
        at.line += chars[i] == '\n';
        /* Columns count characters, not the bytes that continue them. */
        at.column = chars[i] == '\n' ? 1 : at.column + ((chars[i] & 0xc0) != 0x80);
    }
    return at;
}

struct span scb_json_without_mark(struct span text)
{
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
        return (struct span){(const char *)text.data + 3, text.size - 3};
    return text;
}

static int syntax_error(struct span text, size_t offset, const char *problem, struct report *report)
{
    const struct position at = scb_json_position(text, offset);
    const int result =
        FAIL(report, CODE_NOT_JSON, NULL, "not JSON at line %" PRIu32 ", column %" PRIu32 ": %s%s",
             at.line, at.column, problem, surroundings(text, offset).chars);
    if (result != -ENOMEM) {
        report->last->line = at.line;
        report->last->column = at.column;
    }
    return scb_advise_on_syntax(text, offset, result, report);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* A number past 64 bits has 19 digits or more, so it fills one of the text's blocks of 10. */
static bool may_have_huge_integer(struct span text)
{
    enum { BLOCK = 10 };
    const char *chars = text.data;
    for (size_t start = 0; start + BLOCK <= text.size; start += BLOCK) {
        size_t digits = 0;
        while (digits < BLOCK && is_digit(chars[start + digits]))
            digits++;
        if (digits == BLOCK)
            return true;
    }
    return false;
}

/* json-c 0.16 reads an integer past 64 bits as the nearest that fits, and later versions refuse the
 * whole text. As a huge real number, it is an error just where it is read. Returns the length. */
static size_t mend_number(char *number)
{
    const size_t length = strspn(number, "0123456789+-.eE");
    const bool negative = *number == '-';
    const char *most = negative ? "9223372036854775808" : "18446744073709551615";
    char *digits = number + negative;
    const size_t count = strspn(digits, "0123456789");
    const bool is_integer = negative + count == length && *digits != '0';
    const bool fits =
        count < strlen(most) || (count == strlen(most) && memcmp(digits, most, count) <= 0);
    if (is_integer && !fits) {
        memset(digits, '0', count);
        digits[count - 2] = 'e';
        digits[0] = digits[count - 1] = '9';
    }
    return length;
}

/* json-c ends a key at \u0000, so "defaultAction\u0000x" would pass for the real one. This makes
 * such a key what it is to a runtime: another key. Returns the length, with the quotes. */
static size_t mend_string(char *string)
{
    char *zero = NULL;
    char *at = string + 1;
    for (; *at && *at != *string; at++) {
        if (!zero && strncmp(at, "\\u0000", 6) == 0)
            zero = at;
        if (*at == '\\' && at[1])
            at++;
    }
    if (*at)
        at++;
    if (zero && at[strspn(at, " \t\r\n")] == ':')
        memset(zero + 2, 'f', 4);
    return (size_t)(at - string);
}

/* Replaces a text that json-c would misread with a copy in which all keeps its place. */
static int mend(struct span *text, struct arena *arena)
{
    if (!memmem(text->data, text->size, "\\u0000", 6) && !may_have_huge_integer(*text))
        return 0;
    char *at = scb_copy_text(arena, text->data, text->size);
    if (!at)
        return -ENOMEM;
    text->data = at;
    while (*at) {
        if (*at == '"' || *at == '\'') /* json-c takes a key in single quotes */
            at += mend_string(at);
        else if (*at == '-' || is_digit(*at))
            at += mend_number(at);
        else
            at++;
    }
    return 0;
}

/* When malloc fails, json-c can crash or silently lose a member. So see beforehand that the
 * process may grow by the most that the tree takes. No page is touched. */
static int check_room(struct span text, size_t containers)
{
    enum { PER_CONTAINER = 1024, PER_VALUE = 96, PER_KEY = 224, HEAP_STEP = 1 << 20 };
    const size_t most = containers * PER_CONTAINER + count_byte(text, ',') * PER_VALUE +
                        count_byte(text, ':') * PER_KEY + 4 * text.size + HEAP_STEP;
    void *room = mmap(NULL, most, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return errno == ENOMEM ? -ENOMEM : 0;
    munmap(room, most);
    return 0;
}

struct parse {
    json_object *root;
    enum json_tokener_error error;
    size_t end;
};

/* Replaces `parse`. Broken JSON is no failure here. */
static int tokenize(struct span text, int flags, struct parse *parse)
{
    json_object_put(parse->root);
    parse->root = NULL;
    json_tokener *tokener = json_tokener_new_ex(LIMIT_NESTING);
    if (!tokener)
        return -ENOMEM;
    json_tokener_set_flags(tokener, flags);
    errno = 0;
    parse->root = json_tokener_parse_ex(tokener, text.data, (int)text.size);
    const bool malloc_failed = errno == ENOMEM;
    parse->error = json_tokener_get_error(tokener);
    parse->end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    /* Older versions have no error for this: they stop early, and may even report success. */
    const bool stopped = parse->error != json_tokener_success || parse->end < text.size;
    return stopped && malloc_failed ? -ENOMEM : 0;
}

static bool is_ascii(char c)
{
    return (unsigned char)c < 0x80;
}

/* In strict mode, json-c 0.18 takes each byte outside ASCII for a control character. Then the
 * syntax is checked without those, and the text is read in the lax mode. */
static int tokenize_strictly(struct span text, struct arena *arena, struct parse *parse)
{
    TRY(tokenize(text, JSON_TOKENER_STRICT, parse));
    if (parse->error != json_tokener_error_parse_string || parse->end >= text.size ||
        is_ascii(((const char *)text.data)[parse->end]))
        return 0;
    char *ascii = scb_copy_text(arena, text.data, text.size);
    if (!ascii)
        return -ENOMEM;
    for (size_t i = 0; i < text.size; i++)
        if (!is_ascii(ascii[i]))
            ascii[i] = '?';
    TRY(tokenize((struct span){ascii, text.size}, JSON_TOKENER_STRICT, parse));
    return parse->error == json_tokener_success ? tokenize(text, 0, parse) : 0;
}

static int report_syntax(struct span text, const struct parse *parse, struct report *report)
{
    if (parse->error == json_tokener_error_depth)
        return FAIL(report, CODE_LIMIT_EXCEEDED, NULL, "the JSON nests deeper than the limit of %d",
                    LIMIT_NESTING);
    if (parse->error == json_tokener_continue)
        return syntax_error(text, parse->end, "unexpected end of data", report);
    if (parse->error != json_tokener_success)
        return syntax_error(text, parse->end, json_tokener_error_desc(parse->error), report);
    if (parse->end < text.size)
        return syntax_error(text, parse->end, "unexpected character", report);
    return 0;
}

static int refuse_foreign(const struct foreign *foreign, struct report *report)
{
    const int result = FAIL(report, CODE_NOT_JSON, NULL, "not JSON: this is %s", foreign->what);
    if (result != -ENOMEM) {
        report->last->remedy = foreign->remedy;
        report->last->line = report->last->column = 1;
    }
    return result;
}

int scb_json_parse(struct span text, struct report *report, json_object **root)
{
    *root = NULL;
    const struct foreign *foreign = scb_json_foreign(text);
    if (foreign)
        return refuse_foreign(foreign, report);
    if (text.size > SCBPF_JSON_LIMIT)
        return FAIL(report, CODE_LIMIT_EXCEEDED, NULL,
                    "the input is longer than the limit of %d bytes", SCBPF_JSON_LIMIT);
    const size_t containers = count_byte(text, '{') + count_byte(text, '[');
    if (containers > LIMIT_CONTAINERS)
        return FAIL(report, CODE_LIMIT_EXCEEDED, NULL,
                    "the input has more than the limit of %d opening braces and brackets",
                    LIMIT_CONTAINERS);
    text = scb_json_without_mark(text);

    SCOPED_ARENA scratch = {0};
    struct span mended = text;
    TRY(mend(&mended, &scratch));
    TRY(check_room(text, containers));
    struct parse parse = {0};
    const int result = tokenize_strictly(mended, &scratch, &parse);
    *root = parse.root;
    return result < 0 ? result : report_syntax(text, &parse, report);
}
