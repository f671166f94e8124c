/* Short of memory, json-c leaves out a part of a string, and only errno shows it. */
#include <json-c/json.h>
#include <stdio.h>
#include <string.h>

#include "text/json.h"

int scb_json_unescape(struct node *string, size_t *fault, struct arena *arena)
{
    json_tokener *tokener = json_tokener_new_ex(1);
    if (!tokener)
        return -ENOMEM;
    errno = 0;
    json_object *content = json_tokener_parse_ex(tokener, string->source->text + string->offset,
                                                 (int)(string->end - string->offset));
    int result = errno == ENOMEM ? -ENOMEM : 0;
    *fault = string->offset + json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (result == 0 && !content)
        return -EINVAL;
    if (result == 0) {
        string->size = (uint32_t)json_object_get_string_len(content);
        string->text = scb_copy_text(arena, json_object_get_string(content), string->size);
        result = string->text ? 0 : -ENOMEM;
    }
    json_object_put(content);
    return result;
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

static char *escape_controls(const char *text, struct arena *arena)
{
    enum { ESCAPE_SIZE = sizeof "\\u0000" };
    char *escaped = scb_alloc(arena, strlen(text) + 1, ESCAPE_SIZE);
    for (char *out = escaped; escaped && *text;) {
        unsigned code;
        const size_t length = read_control((const unsigned char *)text, &code);
        if (length)
            out += snprintf(out, ESCAPE_SIZE, "\\u%04x", code & 0xffff);
        else
            *out++ = *text++;
        text += length;
    }
    return escaped;
}

char *scb_json_quote(const char *text, struct arena *arena)
{
    errno = 0;
    json_object *json = json_object_new_string(text);
    const char *quoted =
        json ? json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    char *result = quoted && errno != ENOMEM ? escape_controls(quoted, arena) : NULL;
    json_object_put(json);
    return result;
}
