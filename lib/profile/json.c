#include "profile/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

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

static int syntax_error(struct span text, size_t offset, const char *problem, struct report *report)
{
    const char *chars = text.data;
    uint32_t line = 1;
    uint32_t column = 1;
    for (size_t i = 0; i < offset && i < text.size; i++) {
        line += chars[i] == '\n';
        /* Columns count characters, not the bytes that continue them. */
        column = chars[i] == '\n' ? 1 : column + ((chars[i] & 0xc0) != 0x80);
    }
    const int result =
        FAIL(report, CODE_NOT_JSON, NULL, "not JSON at line %" PRIu32 ", column %" PRIu32 ": %s%s",
             line, column, problem, surroundings(text, offset).chars);
    if (result != -ENOMEM) {
        report->last->line = line;
        report->last->column = column;
    }
    return result;
}

/* json-c ends a key at \u0000, so "defaultAction\u0000x" would pass for the real one. In a copy
 * of the text, this makes such a key what it is to a runtime: another key. */
static int mend_keys(struct span *text, struct arena *arena)
{
    if (!memmem(text->data, text->size, "\\u0000", 6))
        return 0;
    char *chars = scb_copy_text(arena, text->data, text->size);
    if (!chars)
        return -ENOMEM;
    char *zero = NULL; /* the first since the last comma or colon */
    bool in_string = false;
    for (size_t i = 0; i < text->size; i++) {
        if (!zero && strncmp(chars + i, "\\u0000", 6) == 0)
            zero = chars + i;
        if (zero && !in_string && chars[i] == ':')
            memset(zero + 2, 'f', 4);
        if (!in_string && (chars[i] == ':' || chars[i] == ','))
            zero = NULL;
        in_string ^= chars[i] == '"';
        i += chars[i] == '\\';
    }
    text->data = chars;
    return 0;
}

static int tokenize(json_tokener *tokener, struct span text, struct report *report,
                    json_object **root)
{
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    *root = json_tokener_parse_ex(tokener, text.data, (int)text.size);
    const size_t end = json_tokener_get_parse_end(tokener);
    const enum json_tokener_error error = json_tokener_get_error(tokener);
    if (error == json_tokener_error_depth)
        return FAIL(report, CODE_LIMIT_EXCEEDED, NULL, "the JSON nests deeper than the limit of %d",
                    LIMIT_NESTING);
    if (error == json_tokener_continue)
        return syntax_error(text, end, "unexpected end of data", report);
    if (error != json_tokener_success)
        return syntax_error(text, end, json_tokener_error_desc(error), report);
    return end < text.size ? syntax_error(text, end, "unexpected character", report) : 0;
}

int scb_json_parse(struct span text, struct report *report, json_object **root)
{
    *root = NULL;
    if (text.size > SCBPF_JSON_LIMIT)
        return FAIL(report, CODE_LIMIT_EXCEEDED, NULL,
                    "the input is longer than the limit of %d bytes", SCBPF_JSON_LIMIT);
    if (text.size > LIMIT_CONTAINERS &&
        count_byte(text, '{') + count_byte(text, '[') > LIMIT_CONTAINERS)
        return FAIL(report, CODE_LIMIT_EXCEEDED, NULL,
                    "the input has more than the limit of %d opening braces and brackets",
                    LIMIT_CONTAINERS);
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
        text = (struct span){(const char *)text.data + 3, text.size - 3};

    SCOPED_ARENA scratch = {0};
    TRY(mend_keys(&text, &scratch));
    json_tokener *tokener = json_tokener_new_ex(LIMIT_NESTING);
    if (!tokener)
        return -ENOMEM;
    const int result = tokenize(tokener, text, report, root);
    json_tokener_free(tokener);
    return result;
}

static int wrong_type(json_object *json, const struct path *path, const char *expected,
                      struct report *report)
{
    struct text found = {0};
    if (json_object_is_type(json, json_type_string))
        scb_append(&found, "the string %s", scb_quote(json_object_get_string(json)).chars);
    else if (json_object_is_type(json, json_type_array))
        scb_append(&found, "an array");
    else if (json_object_is_type(json, json_type_object))
        scb_append(&found, "an object");
    else {
        const char *written = json_object_get_string(json);
        if (!written)
            return -ENOMEM;
        scb_append(&found, "%.40s", written);
    }
    return FAIL(report, CODE_BAD_TYPE, path, "expected %s, not %s", expected, found.chars);
}

static bool is_comment(const char *key)
{
    return key[0] == '_' || key[0] == '$' || scb_compare_nocase(key, "comment") == 0;
}

static int two_spellings(const struct path *object, const char *first, const char *second,
                         struct report *report)
{
    return FAIL(report, CODE_AMBIGUOUS_KEY, MEMBER(object, second),
                "the keys %s and %s differ only in letter case, and runtimes disagree on which "
                "counts",
                scb_quote(first).chars, scb_quote(second).chars);
}

static int compare_keys(const void *a, const void *b)
{
    const char *const *first = a;
    const char *const *second = b;
    const int order = scb_compare_nocase(*first, *second);
    return order ? order : strcmp(*first, *second);
}

static int report_unknown(const char **unknown, size_t count, const struct path *object,
                          const char *const *keys, struct report *report)
{
    qsort(unknown, count, sizeof *unknown, compare_keys);
    for (size_t i = 1; i < count; i++)
        if (scb_compare_nocase(unknown[i - 1], unknown[i]) == 0)
            return two_spellings(object, unknown[i - 1], unknown[i], report);
    for (size_t i = 0; i < count && !scb_report_full(report); i++) {
        struct nearest nearest = {.word = unknown[i]};
        for (const char *const *key = keys; *key; key++)
            scb_offer(&nearest, *key);
        TRY(scb_report(report, CODE_UNKNOWN_KEY, MEMBER(object, unknown[i]),
                       "no runtime reads the key %s here, so it has no effect%s",
                       scb_quote(unknown[i]).chars, scb_suggestion(nearest.best).chars));
    }
    return 0;
}

int scb_json_members(json_object *object, const struct path *path, const char *const *keys,
                     struct value *members, bool warn, struct report *report)
{
    enum { MOST_KEYS = 16 };
    const char *spelled[MOST_KEYS] = {0};
    for (size_t i = 0; keys[i]; i++)
        members[i] = (struct value){NULL, {path, keys[i], 0}};
    if (!object)
        return 0;
    if (!json_object_is_type(object, json_type_object))
        return wrong_type(object, path, "an object", report);

    SCOPED_ARENA scratch = {0};
    VECTOR(const char *) unknown = {0};
    struct json_object_iter member;
    json_object_object_foreachC (object, member) {
        size_t i = 0;
        while (keys[i] && scb_compare_nocase(keys[i], member.key) != 0)
            i++;
        if (keys[i] && spelled[i])
            return two_spellings(path, spelled[i], member.key, report);
        if (keys[i]) {
            spelled[i] = member.key;
            members[i].json = member.val;
        } else if (warn && member.val && !is_comment(member.key)) {
            TRY(PUSH(&scratch, &unknown, member.key));
        }
    }
    return unknown.count ? report_unknown(unknown.items, unknown.count, path, keys, report) : 0;
}

bool scb_json_is_empty(json_object *json)
{
    switch (json_object_get_type(json)) {
    case json_type_object:
        return json_object_object_length(json) == 0;
    case json_type_array:
        return json_object_array_length(json) == 0;
    case json_type_string:
        return json_object_get_string_len(json) == 0;
    default:
        return !json;
    }
}

int scb_json_array(const struct value *value, size_t *length, struct report *report)
{
    *length = 0;
    if (!value->json)
        return 0;
    if (!json_object_is_type(value->json, json_type_array))
        return wrong_type(value->json, &value->path, "an array", report);
    *length = json_object_array_length(value->json);
    return 0;
}

int scb_json_string(const struct value *value, const char **text, struct report *report)
{
    *text = NULL;
    if (!value->json)
        return 0;
    if (!json_object_is_type(value->json, json_type_string))
        return wrong_type(value->json, &value->path, "a string", report);
    *text = json_object_get_string(value->json);
    if (strlen(*text) != (size_t)json_object_get_string_len(value->json))
        return FAIL(report, CODE_BAD_TYPE, &value->path, "expected a string without \\u0000");
    return 0;
}

int scb_json_number(const struct value *value, uint64_t most, uint64_t *number,
                    struct report *report)
{
    *number = 0;
    if (!value->json)
        return 0;
    if (!json_object_is_type(value->json, json_type_int))
        return wrong_type(value->json, &value->path, "a whole number in decimal", report);
    const int64_t if_negative = json_object_get_int64(value->json);
    *number = json_object_get_uint64(value->json);
    if (if_negative < 0 || *number > most)
        return FAIL(report, CODE_OUT_OF_RANGE, &value->path,
                    "expected a number from 0 to %" PRIu64 ", not %s%" PRIu64, most,
                    if_negative < 0 ? "-" : "", if_negative < 0 ? -(uint64_t)if_negative : *number);
    return 0;
}

int scb_json_strings(const struct value *array,
                     int (*each)(void *data, const char *text, const struct path *path), void *data,
                     struct report *report)
{
    size_t length;
    TRY(scb_json_array(array, &length, report));
    for (size_t i = 0; i < length; i++) {
        const struct value element = element_of(array, i);
        const char *text;
        TRY(scb_json_string(&element, &text, report));
        if (text)
            TRY(each(data, text, &element.path));
    }
    return 0;
}
