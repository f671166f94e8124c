/* Edits JSON as text, so that all else in it stays byte for byte. */
#pragma once

#include "text/node.h"

/* Both give the whole text that the object was parsed from, which the caller frees. `value` is
 * JSON. The member to remove must be there. */
char *text_with_member(const struct node *object, const char *key, const char *value);
char *text_without_member(const struct node *object, const char *key);
