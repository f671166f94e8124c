#include "edit.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "output.h"
#include "terminal.h"

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static const char *skip_space(const struct input *input, const char *at)
{
    while (at < input->data + input->size && is_space(*at))
        at++;
    return at;
}

/* When malloc fails, json-c can crash. So see beforehand that the process may grow by the most
 * that a tree of the text from `at` on takes, as the library does. No page is touched. */
static void need_room(const struct input *input, const char *at)
{
    enum { PER_CONTAINER = 1024, PER_VALUE = 96, PER_KEY = 224, PER_BYTE = 4, HEAP_STEP = 1 << 20 };
    size_t most = HEAP_STEP;
    for (; at < input->data + input->size; at++) {
        most += PER_BYTE;
        if (*at == '{' || *at == '[')
            most += PER_CONTAINER;
        else if (*at == ',')
            most += PER_VALUE;
        else if (*at == ':')
            most += PER_KEY;
    }
    void *room = mmap(NULL, most, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room != MAP_FAILED)
        munmap(room, most);
    else if (errno == ENOMEM)
        out_of_memory();
}

/* Parses the value at *at, and advances to just after it. */
static json_object *take_value(const struct input *input, const char **at, int flags)
{
    const char *start = *at;
    json_tokener *tokener = need(json_tokener_new());
    json_tokener_set_flags(tokener, flags);
    errno = 0;
    json_object *value =
        json_tokener_parse_ex(tokener, start, (int)(input->data + input->size - start));
    if (!value && errno == ENOMEM)
        out_of_memory();
    *at += json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    while (*at > start && is_space((*at)[-1]))
        --*at;
    return value;
}

/* The same syntax, without the JSON that json-c's strict mode refuses: integers past 64 bits from
 * 0.17 on, and bytes outside ASCII in 0.18. */
static struct input simplified(struct pool *pool, const struct input *input, const char *start)
{
    enum { MOST_DIGITS = 18 };
    struct input copy = {.name = input->name, .data = take(pool, input->size + 1)};
    size_t digits = 0;
    for (const char *at = start; at < input->data + input->size; at++) {
        const unsigned char byte = (unsigned char)*at;
        digits = isdigit(byte) ? digits + 1 : 0;
        if (digits <= MOST_DIGITS)
            copy.data[copy.size++] = (char)(byte < 0x80 ? byte : '?');
    }
    return copy;
}

json_object *parse_object(const struct input *input, const char **brace)
{
    const size_t mark = input->size >= 3 && memcmp(input->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    *brace = skip_space(input, input->data + mark);
    if (input->size > SCBPF_JSON_LIMIT)
        return NULL;
    SCOPED_POOL pool = {0};
    const struct input copy = simplified(&pool, input, *brace);
    need_room(&copy, copy.data);
    const char *end = copy.data;
    json_object *object = take_value(&copy, &end, JSON_TOKENER_STRICT);
    const bool whole = skip_space(&copy, end) == copy.data + copy.size;
    if (!whole && errno == ENOMEM)
        out_of_memory();
    if (whole && json_object_is_type(object, json_type_object))
        return object;
    json_object_put(object);
    return NULL;
}

struct member find_member(const struct input *input, const char *brace, const char *name)
{
    need_room(input, brace);
    struct member found = {.brace = brace, .last_end = brace + 1};
    for (const char *at = skip_space(input, brace + 1); *at != '}'; at = skip_space(input, at)) {
        const char *key_start = at = skip_space(input, at + (*at == ','));
        json_object *key = need(take_value(input, &at, 0));
        const char *value_start = at = skip_space(input, skip_space(input, at) + 1);
        json_object *value = take_value(input, &at, 0);
        need(value || *value_start == 'n' ? key : NULL); /* only null gives NULL */
        if ((size_t)json_object_get_string_len(key) == strlen(name) &&
            strcmp(json_object_get_string(key), name) == 0) {
            json_object_put(found.json);
            found = (struct member){.count = found.count + 1,
                                    .json = json_object_get(value),
                                    .brace = brace,
                                    .previous_end = found.last_end,
                                    .key = key_start,
                                    .value = value_start,
                                    .end = at};
        }
        found.last_end = at;
        json_object_put(key);
        json_object_put(value);
    }
    return found;
}

static void walk(const struct input *input, const char *at,
                 bool (*each)(void *data, json_object *key, bool repeated), void *data)
{
    if (*at != '{' && *at != '[')
        return;
    json_object *seen = *at == '{' ? new_object() : NULL;
    for (at = skip_space(input, at + 1); *at != '}' && *at != ']'; at = skip_space(input, at)) {
        at = skip_space(input, at + (*at == ','));
        bool wanted = true;
        if (seen) {
            json_object *key = need(take_value(input, &at, 0));
            wanted =
                each(data, key, json_object_object_get_ex(seen, json_object_get_string(key), NULL));
            put(seen, json_object_get_string(key), NULL);
            json_object_put(key);
            at = skip_space(input, skip_space(input, at) + 1);
        }
        if (wanted)
            walk(input, at, each, data);
        const bool null = *at == 'n';
        json_object *value = take_value(input, &at, 0);
        json_object_put(null ? NULL : need(value));
    }
    json_object_put(seen);
}

void walk_keys(const struct input *input, const char *at,
               bool (*each)(void *data, json_object *key, bool repeated), void *data)
{
    need_room(input, at);
    walk(input, at, each, data);
}

/* Writes the file with `text` in place of the bytes from `start` up to `end`. */
static int replace_text(const struct input *input, const char *start, const char *end,
                        const char *text)
{
    if (input->size - (size_t)(end - start) + strlen(text) > SCBPF_JSON_LIMIT)
        return complain("%s is left as it was: it would grow past the limit of %d bytes, and could "
                        "not be read again",
                        input->name, SCBPF_JSON_LIMIT);
    char *edited = text_of("%.*s%s%.*s", (int)(start - input->data), input->data, text,
                           (int)(input->data + input->size - end), end);
    const bool written = rewrite_file(input->name, edited, strlen(edited));
    free(edited);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* A new member goes last, indented like the first. */
int set_member(const struct input *input, const struct member *member, const char *name,
               const char *value)
{
    if (member->count)
        return replace_text(input, member->value, member->end, value);
    const char *inside = member->brace + 1;
    char *text = text_of("%s%.*s\"%s\": %s", member->last_end == inside ? "" : ",",
                         (int)(skip_space(input, inside) - inside), inside, name, value);
    const int status = replace_text(input, member->last_end, member->last_end, text);
    free(text);
    return status;
}

int remove_member(const struct input *input, const struct member *member)
{
    const char *after = skip_space(input, member->end);
    return *after == ',' ? replace_text(input, member->key, skip_space(input, after + 1), "")
                         : replace_text(input, member->previous_end, member->end, "");
}
