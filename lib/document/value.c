#include "document/value.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int wrong_type(struct value value, const char *expected, struct report *report)
{
    struct text found = {0};
    if (value.node->kind == NODE_STRING)
        scb_append(&found, "the string %s", scb_quote(value.node->text).chars);
    else if (value.node->kind == NODE_ARRAY)
        scb_append(&found, "an array");
    else if (value.node->kind == NODE_OBJECT)
        scb_append(&found, "an object");
    else
        scb_append(&found, "%.40s", value.node->text);
    return FAIL(report, CODE_BAD_TYPE, value.path, "expected %s, not %s", expected, found.chars);
}

int scb_expect(struct value value, enum node_kind kind, struct report *report)
{
    static const char names[][10] = {
        [NODE_STRING] = "a string", [NODE_ARRAY] = "an array", [NODE_OBJECT] = "an object"};
    if (!value.node || value.node->kind == NODE_NULL || value.node->kind == kind)
        return 0;
    return wrong_type(value, names[kind], report);
}

int scb_read_string(struct value value, const char **text, struct report *report)
{
    TRY(scb_expect(value, NODE_STRING, report));
    *text = string_of(value.node);
    if (*text && strlen(*text) != value.node->size)
        return FAIL(report, CODE_BAD_TYPE, value.path, "expected a string without \\u0000");
    return 0;
}

int scb_read_strings(struct value value, struct strings *strings, struct report *report)
{
    TRY(scb_expect(value, NODE_ARRAY, report));
    const size_t count = length_of(value.node);
    *strings = (struct strings){NEW(report->arena, const char *, count), count,
                                count ? value.node->items : NULL};
    if (!strings->items)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        const struct node *item = value.node->items[i];
        TRY(scb_read_string((struct value){item, ELEMENT_AT(value.path, i, item)},
                            &strings->items[i], report));
    }
    return 0;
}

int scb_read_number(struct value value, uint64_t most, uint64_t *number, struct report *report)
{
    const char *text = value.node->text;
    const bool negative = *text == '-';
    const bool is_number = value.node->kind == NODE_NUMBER;
    char *end;
    errno = 0;
    *number = strtoull(text + negative, &end, 10);
    const bool overflows = *end ? strtod(text + negative, NULL) >= 0x1p64
                                : errno || (negative && *number > UINT64_C(1) << 63);
    if (is_number && overflows)
        return FAIL(report, CODE_OUT_OF_RANGE, value.path,
                    "expected a number from 0 to %" PRIu64 ", not one that needs more than 64 "
                    "bits; a JSON tool may have rounded it",
                    most);
    if (!is_number || *end)
        return wrong_type(value, "a whole number in decimal", report);
    if ((negative && *number) || *number > most)
        return FAIL(report, CODE_OUT_OF_RANGE, value.path,
                    "expected a number from 0 to %" PRIu64 ", not %s", most, text);
    return 0;
}

/* A C library passes an int with either upper half, and the kernel reads the lower alone. */
struct text scb_remedy_for_negative(const struct node *number, enum key_id key, const char *op)
{
    struct text remedy = {0};
    char *end;
    errno = 0;
    const int64_t value = strtoll(number->text, &end, 10);
    if (number->kind != NODE_NUMBER || *end || errno || value >= 0)
        return remedy;
    const bool is_equality = op && strcmp(op, "SCMP_CMP_EQ") == 0;
    const bool is_masked = op && strcmp(op, "SCMP_CMP_MASKED_EQ") == 0;
    if (value < INT32_MIN)
        scb_append(&remedy, "arguments are unsigned: for %" PRId64 ", write %" PRIu64, value,
                   (uint64_t)value);
    else if (is_masked && key == KEY_VALUE)
        scb_append(&remedy, "for an int argument, the mask %" PRId64 " is %" PRIu32, value,
                   (uint32_t)value);
    else
        scb_append(&remedy,
                   "%sthis matches an int of %" PRId64 " whatever its upper half: \"op\": "
                   "\"SCMP_CMP_MASKED_EQ\", \"value\": 4294967295, \"valueTwo\": %" PRIu32,
                   is_equality || is_masked
                       ? ""
                       : "comparisons are unsigned, so give the value a rule of its own; ",
                   value, (uint32_t)value);
    return remedy;
}

int scb_refuse_spellings(const struct path *object, const struct node *first,
                         const struct node *second, struct report *report)
{
    return FAIL(report, CODE_AMBIGUOUS_KEY, MEMBER_AT(object, second->text, second),
                "the keys %s and %s differ only in letter case, and runtimes disagree on which "
                "counts",
                scb_quote(first->text).chars, scb_quote(second->text).chars);
}

int scb_look_up(struct value object, const char *key, struct lookup *found, struct report *report)
{
    *found = (struct lookup){0};
    for (size_t i = 0; is_kind(object.node, NODE_OBJECT) && i < object.node->size; i += 2) {
        struct node *const *member = &object.node->items[i];
        if (scb_compare_nocase(member[0]->text, key) != 0)
            continue;
        /* With \u0000 it is another key, but a parser in C takes it for this one. */
        const bool is_cut = member[0]->size != strlen(key);
        found->repeated |= is_cut || found->key;
        if (is_cut)
            continue;
        if (found->key && strcmp(found->key->text, member[0]->text) != 0)
            return scb_refuse_spellings(object.path, found->key, member[0], report);
        found->key = member[0];
        found->value = value_in(member);
        found->other_case = strcmp(member[0]->text, key) != 0;
    }
    return 0;
}
