/* The layout is written here, because json-c's differs between its versions. */
#include "json/write.h"

#include <errno.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <stdio.h>
#include <string.h>

#include "names/verdict.h"

struct printer {
    struct arena *arena;
    VECTOR(char) chars;
    size_t depth;
    bool at_start; /* of an object or an array */
    int error;
};

static void put(struct printer *printer, const char *text)
{
    const size_t length = strlen(text);
    if (!printer->error)
        printer->error = RESERVE(printer->arena, &printer->chars, length + 1);
    if (printer->error)
        return;
    memcpy(printer->chars.items + printer->chars.count, text, length + 1);
    printer->chars.count += length;
}

static void new_line(struct printer *printer)
{
    put(printer, "\n");
    for (size_t i = 0; i < printer->depth; i++)
        put(printer, "  ");
}

/* `key` is NULL for an array's element, here and below. */
static void start_value(struct printer *printer, const char *key)
{
    if (!printer->at_start)
        put(printer, ",");
    printer->at_start = false;
    if (printer->depth)
        new_line(printer);
    if (!key)
        return;
    put(printer, "\"");
    put(printer, key);
    put(printer, "\": ");
}

static void begin(struct printer *printer, const char *key, const char *bracket)
{
    start_value(printer, key);
    put(printer, bracket);
    printer->depth++;
    printer->at_start = true;
}

static void end(struct printer *printer, const char *bracket)
{
    printer->depth--;
    if (!printer->at_start)
        new_line(printer);
    printer->at_start = false;
    put(printer, bracket);
}

/* json-c escapes the controls below 0x20, but a terminal also obeys DEL, C1 and the marks that turn
 * the direction of text. Gives the length of such a character in UTF-8, or 0. */
static size_t read_control(const unsigned char *at, unsigned *code)
{
    if (at[0] == 0x7f) {
        *code = at[0];
        return 1;
    }
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) {
        *code = at[1];
        return 2;
    }
    if (at[0] != 0xe2 || (at[1] & 0xfe) != 0x80 || (at[2] & 0xc0) != 0x80)
        return 0;
    *code = 0x2000 | (at[1] & 1U) << 6 | (at[2] & 0x3fU);
    return 3;
}

static void put_visibly(struct printer *printer, const char *text)
{
    while (*text) {
        unsigned code;
        const size_t length = read_control((const unsigned char *)text, &code);
        char piece[16] = {*text};
        if (length)
            snprintf(piece, sizeof piece, "\\u%04x", code);
        put(printer, piece);
        text += length ? length : 1;
    }
}

/* NULL and "" are left out. */
static void put_string(struct printer *printer, const char *key, const char *text)
{
    if (!text || !*text)
        return;
    errno = 0;
    json_object *json = json_object_new_string(text);
    const char *quoted =
        json ? json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    /* Short of memory, json-c leaves out a part and reports nothing. */
    if (!quoted || errno == ENOMEM) {
        printer->error = -ENOMEM;
    } else {
        start_value(printer, key);
        put_visibly(printer, quoted);
    }
    json_object_put(json);
}

static void put_number(struct printer *printer, const char *key, uint64_t number)
{
    struct text text = {0};
    scb_append(&text, "%" PRIu64, number);
    start_value(printer, key);
    put(printer, text.chars);
}

static void put_verdict(struct printer *printer, const char *action_key, const char *errno_key,
                        uint32_t verdict)
{
    put_string(printer, action_key, scb_action_name(verdict));
    if (action_of(verdict) == SECCOMP_RET_ERRNO || action_of(verdict) == SECCOMP_RET_TRACE)
        put_number(printer, errno_key, verdict & SECCOMP_RET_DATA);
}

static void put_condition(struct printer *printer, const struct condition *condition)
{
    begin(printer, NULL, "{");
    put_number(printer, "index", condition->index);
    put_number(printer, "value", condition->value);
    if (condition->op == OP_MASKED_EQ)
        put_number(printer, "valueTwo", condition->expected);
    put_string(printer, "op", scb_operator_name(condition->op));
    end(printer, "}");
}

/* With `count` of the entry's conditions, from `first`. */
static void put_rule(struct printer *printer, const struct entry *entry, size_t first, size_t count)
{
    begin(printer, NULL, "{");
    begin(printer, "names", "[");
    for (size_t i = 0; i < entry->name_count; i++)
        put_string(printer, NULL, entry->names[i].text);
    end(printer, "]");
    put_verdict(printer, "action", "errnoRet", entry->verdict);
    if (count) {
        begin(printer, "args", "[");
        for (size_t i = first; i < first + count; i++)
            put_condition(printer, &entry->conditions[i]);
        end(printer, "]");
    }
    end(printer, "}");
}

static bool names_something(const struct entry *entry)
{
    for (size_t i = 0; i < entry->name_count; i++)
        if (entry->names[i].text && *entry->names[i].text)
            return true;
    return false;
}

static void put_entry(struct printer *printer, const struct entry *entry)
{
    if (entry->left_out || !names_something(entry))
        return;
    if (entry->condition_count <= ARG_COUNT) {
        put_rule(printer, entry, 0, entry->condition_count);
        return;
    }
    /* crun reads no more. So many repeat an index, and each stands alone anyway. */
    for (size_t i = 0; i < entry->condition_count; i++)
        put_rule(printer, entry, i, 1);
}

static void put_abis(struct printer *printer, const struct profile *profile)
{
    const struct abi *abis[FAMILY_LIMIT];
    const size_t count = scb_covered_abis(profile, abis);
    begin(printer, "architectures", "[");
    for (size_t i = 0; i < count; i++)
        put_string(printer, NULL, scb_abi_constant(abis[i]).chars);
    end(printer, "]");
}

static void put_flags(struct printer *printer, uint32_t flags)
{
    /* No key means just that, and older releases of runc refuse any flag. */
    if (flags == SCBPF_FLAG_SPEC_ALLOW)
        return;
    begin(printer, "flags", "[");
    for (uint32_t bit = 1; bit; bit <<= 1)
        if (flags & bit)
            put_string(printer, NULL, scb_flag_name(bit));
    end(printer, "]");
}

int scb_write_json(const struct profile *profile, struct arena *arena, struct span *json)
{
    struct printer printer = {.arena = arena, .at_start = true};
    begin(&printer, NULL, "{");
    put_verdict(&printer, "defaultAction", "defaultErrnoRet", profile->default_verdict);
    put_abis(&printer, profile);
    put_flags(&printer, profile->loading.flags);
    put_string(&printer, "listenerPath", profile->loading.listener_path);
    put_string(&printer, "listenerMetadata", profile->loading.listener_metadata);
    begin(&printer, "syscalls", "[");
    for (size_t i = 0; i < profile->entry_count; i++)
        put_entry(&printer, &profile->entries[i]);
    end(&printer, "]");
    end(&printer, "}");
    put(&printer, "\n");
    *json = (struct span){printer.chars.items, printer.chars.count};
    return printer.error;
}
