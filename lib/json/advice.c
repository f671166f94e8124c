#include "json/advice.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(struct span text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

/* UTF-16 without a mark has a zero in every other byte, and a program has more in a row. */
static bool is_raw_program(struct span text)
{
    enum { INSTRUCTION_SIZE = 8 };
    const char *chars = text.data;
    return text.size % INSTRUCTION_SIZE == 0 && (!chars[0] || !chars[1]) && !chars[2] && !chars[3];
}

const struct foreign *scb_json_foreign(struct span text)
{
    static const struct foreign elf = {
        "an ELF file", "give a profile; for the filter of a running program, give pid:N to scbpf "
                       "explain, diff, disasm or audit"};
    static const struct foreign gzip = {"compressed with gzip", "unpack it first"};
    static const struct foreign program = {
        "a raw BPF program", "give the profile that it was compiled from; scbpf disasm, explain, "
                             "diff and audit read a program"};
    if (starts_with(text, "\177ELF"))
        return &elf;
    if (starts_with(text, "\x1f\x8b"))
        return &gzip;
    /* Zeros alone are no program. */
    const char *chars = text.data;
    return text.size && is_raw_program(text) && (chars[0] || chars[1]) ? &program : NULL;
}

static int advise(struct text remedy, int error, struct report *report)
{
    if (error == -ENOMEM || !remedy.length)
        return error;
    const char *copy = scb_copy_text(report->arena, remedy.chars, remedy.length);
    if (!copy)
        return -ENOMEM;
    report->last->remedy = copy;
    return error;
}

static bool is_in(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Versions of json-c stop at different bytes of such a number. */
static void advise_decimal(struct span text, size_t offset, struct text *remedy)
{
    static const char parts[] = "0123456789abcdefABCDEFxX";
    const char *chars = text.data;
    while (offset && is_in(chars[offset - 1], parts))
        offset--;
    char word[24] = {0};
    for (size_t i = 0; i + 1 < sizeof word && offset + i < text.size; i++) {
        if (!is_in(chars[offset + i], parts))
            break;
        word[i] = chars[offset + i];
    }
    char *end;
    errno = 0;
    const uint64_t number = strtoull(word, &end, 0);
    if (word[0] == '0' && word[1] && !*end && !errno)
        scb_append(remedy, "JSON has only decimal numbers: for %s, write %" PRIu64, word, number);
}

int scb_advise_on_syntax(struct span text, size_t offset, int error, struct report *report)
{
    const char *chars = text.data;
    struct span rest = text;
    while (rest.size && is_in(chars[text.size - rest.size], " \t\r\n"))
        rest = (struct span){chars + text.size - rest.size + 1, rest.size - 1};
    const bool opens = starts_with(rest, "{") || starts_with(rest, "[") || starts_with(rest, "/");

    struct text remedy = {0};
    if (!rest.size)
        scb_append(&remedy, "the input is empty: check what should have written it");
    else if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        scb_append(&remedy, "this is UTF-16, which no runtime reads: save it as UTF-8");
    else if (memchr(text.data, 0, text.size))
        scb_append(&remedy, "this has zero bytes, so it is no text: give a profile, as UTF-8");
    else if (starts_with(rest, "{{"))
        scb_append(&remedy, "if this is a template, render it first");
    else if (!opens &&
             memmem(text.data, text.size, "\"defaultAction\"", sizeof "defaultAction" + 1))
        scb_append(&remedy, "JSON starts with the opening brace: remove what stands before it");
    else if (!opens && memchr(text.data, ':', text.size))
        scb_append(&remedy, "if this is YAML, turn it into JSON with scbpf flatten");
    else if (!opens)
        scb_append(&remedy, "give a profile, which is a JSON object");
    else if (offset >= text.size)
        scb_append(&remedy,
                   "the text is cut short, or a closing brace, bracket or quote is missing");
    else
        advise_decimal(text, offset, &remedy);
    return advise(remedy, error, report);
}

/* A C library passes an int with either upper half, and the kernel reads the lower alone. */
int scb_advise_on_value(const struct value *value, const char *op, int error, struct report *report)
{
    if (!json_object_is_type(value->json, json_type_int) || json_object_get_int64(value->json) >= 0)
        return error;
    const int64_t number = json_object_get_int64(value->json);
    const bool is_equality = op && strcmp(op, "SCMP_CMP_EQ") == 0;
    const bool is_masked = op && strcmp(op, "SCMP_CMP_MASKED_EQ") == 0;
    struct text remedy = {0};
    if (number < INT32_MIN) {
        scb_append(&remedy, "arguments are unsigned: for %" PRId64 ", write %" PRIu64, number,
                   (uint64_t)number);
        return advise(remedy, error, report);
    }
    if (is_masked && strcmp(value->path.key, "value") == 0) {
        scb_append(&remedy, "for an int argument, the mask %" PRId64 " is %" PRIu32, number,
                   (uint32_t)number);
        return advise(remedy, error, report);
    }
    scb_append(&remedy,
               "%s an int of %" PRId64 " whatever its upper half: \"op\": \"SCMP_CMP_MASKED_EQ\", "
               "\"value\": 4294967295, \"valueTwo\": %" PRIu32,
               is_equality || is_masked
                   ? "this matches"
                   : "comparisons are unsigned, so give the value a rule of its own; this matches",
               number, (uint32_t)number);
    return advise(remedy, error, report);
}
