/* Edits a JSON file as text, so that all else in it stays byte for byte. */
#pragma once

#include "text/node.h"

/* Both replace the file that the object was parsed from, and return an exit status. `value` is
 * JSON. The member to remove must be there. */
int set_member(const char *path, const struct node *object, const char *key, const char *value);
int remove_member(const char *path, const struct node *object, const char *key);
