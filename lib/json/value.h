/* JSON as Go reads it: keys match in any letter case, and null means absent. */
#pragma once

#include <json-c/json.h>

#include "base/report.h"

/* A value and where it stands. `json` is NULL if it is absent. */
struct value {
    json_object *json;
    struct path path;
};

/* The caller puts `*root`, which may be NULL. */
int scb_json_parse(struct span text, struct report *report, json_object **root);

/* What follows a byte order mark, or the whole text. */
struct span scb_json_without_mark(struct span text);

struct position {
    uint32_t line, column; /* from 1 */
};

struct position scb_json_position(struct span text, size_t offset);

/* Finds the members named in `keys`, which ends with NULL, in an object or an absent value. With
 * `warn`, other members are reported unless they are comments. */
int scb_json_members(json_object *object, const struct path *path, const char *const *keys,
                     struct value *members, bool warn, struct report *report);

/* Whether it is absent, or an object, array or string with nothing in it. */
bool scb_json_is_empty(json_object *json);

/* These check the type. An absent value gives an empty array, NULL or 0. */
int scb_json_array(const struct value *value, size_t *length, struct report *report);
int scb_json_string(const struct value *value, const char **text, struct report *report);
int scb_json_number(const struct value *value, uint64_t most, uint64_t *number,
                    struct report *report);

static inline struct value element_of(const struct value *array, size_t index)
{
    return (struct value){json_object_array_get_idx(array->json, index),
                          {&array->path, NULL, index}};
}

/* Calls `each` with every string of an array. */
int scb_json_strings(const struct value *array,
                     int (*each)(void *data, const char *text, const struct path *path), void *data,
                     struct report *report);
