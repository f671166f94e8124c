/* Edits a JSON file as text: a trip through json-c would change large numbers, some escapes and
 * the layout. */
#pragma once

#include "files.h"
#include "json.h"

/* Where a member of an object stands in the text. */
struct member {
    size_t count;      /* of members with this key; the rest describes the last */
    json_object *json; /* its value */
    const char *brace, *previous_end, *key, *value, *end;
    const char *last_end; /* of the object's last value, or just after the brace */
};

/* Gives the file's object and where it opens, or NULL if the file is anything else. Long numbers
 * and text outside ASCII are not exact in it. */
json_object *parse_object(const struct input *input, const char **brace);

/* The object at `brace` is known to parse. The caller puts the member's `json`. */
struct member find_member(const struct input *input, const char *brace, const char *name);

/* Calls `each` with every key inside the value at `at`, at any depth, and whether its object had it
 * before. `each` says whether to look into that key's value. */
void walk_keys(const struct input *input, const char *at,
               bool (*each)(void *data, json_object *key, bool repeated), void *data);

/* Both replace the file, and return an exit status. `value` is JSON. */
int set_member(const struct input *input, const struct member *member, const char *name,
               const char *value);
int remove_member(const struct input *input, const struct member *member);
