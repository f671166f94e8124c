#include "cli/json.h"

#include "cli/terminal.h"

json_object *new_object(void)
{
    return need(json_object_new_object());
}

json_object *new_array(void)
{
    return need(json_object_new_array());
}

json_object *put(json_object *object, const char *key, json_object *value)
{
    need(json_object_object_add(object, key, value) < 0 ? NULL : object);
    return value;
}

json_object *append(json_object *array, json_object *value)
{
    return need(json_object_array_add(array, need(value)) < 0 ? NULL : value);
}

void put_text(json_object *object, const char *key, const char *text)
{
    put(object, key, text ? need(json_object_new_string(text)) : NULL);
}

void put_number(json_object *object, const char *key, uint64_t number)
{
    put(object, key, need(json_object_new_uint64(number)));
}

void put_flag(json_object *object, const char *key, bool flag)
{
    put(object, key, need(json_object_new_boolean(flag)));
}

void put_args(json_object *object, const uint64_t args[6])
{
    json_object *array = put(object, "args", new_array());
    for (size_t i = 0; i < 6; i++)
        append(array, json_object_new_uint64(args[i]));
}

void print_json(json_object *value)
{
    const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_SPACED |
                                                                 JSON_C_TO_STRING_NOSLASHESCAPE);
    need(text ? value : NULL);
    while (text && *text) {
        const uint32_t c = next_character(&text);
        if (c < 0x7f)
            putchar((int)c);
        else if (c <= 0xffff)
            printf("\\u%04x", c);
        else
            printf("\\u%04x\\u%04x", 0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff));
    }
    putchar('\n');
    json_object_put(value);
}
