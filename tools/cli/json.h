/* Output for programs. These exit if memory runs out. */
#pragma once

#include <json-c/json.h>
#include <scbpf.h>

json_object *new_object(void);
json_object *new_array(void);

/* Both take over `value` and return it. */
json_object *put(json_object *object, const char *key, json_object *value);
json_object *append(json_object *array, json_object *value);

void put_text(json_object *object, const char *key, const char *text); /* NULL gives null */
void put_number(json_object *object, const char *key, uint64_t number);
void put_flag(json_object *object, const char *key, bool flag);
void put_args(json_object *object, const uint64_t args[6]);

/* Prints the value as ASCII, whatever its strings hold, and frees it. */
void print_json(json_object *value);
