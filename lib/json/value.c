#include "json/value.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* scb_json_parse() turns an integer that needs more than 64 bits into such a number. */
static bool is_huge(json_object *json)
{
    if (!json_object_is_type(json, json_type_double))
        return false;
    const double number = json_object_get_double(json);
    return number >= 0x1p64 || number < -0x1p63;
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
    else if (is_huge(json))
        scb_append(&found, "a number");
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
    if (is_huge(value->json))
        return FAIL(report, CODE_OUT_OF_RANGE, &value->path,
                    "expected a number from 0 to %" PRIu64 ", not one that needs more than 64 "
                    "bits; a JSON tool may have rounded it",
                    most);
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
