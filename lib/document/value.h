/* Checks the type of one value. A value is a path's node: NULL where it is absent or null. */
#pragma once

#include "document/document.h"

struct value {
    const struct node *node;
    const struct path *path;
};

/* An absent value passes each of these, and gives nothing. */
int scb_expect(struct value value, enum node_kind kind, struct report *report);
int scb_read_string(struct value value, const char **text, struct report *report);
int scb_read_strings(struct value value, struct strings *strings, struct report *report);
int scb_read_number(struct value value, uint64_t most, uint64_t *number, struct report *report);

/* What to write for a negative number in a condition's "value" or "valueTwo"; otherwise empty. */
struct text scb_remedy_for_negative(const struct node *number, enum key_id key, const char *op);

/* A member as Go finds it: the last with this key, in any letter case. */
struct lookup {
    const struct node *key, *value; /* both NULL if there is none; the value also if it is null */
    bool other_case, repeated;
};

/* Two keys that differ only in case are an error. */
int scb_look_up(struct value object, const char *key, struct lookup *found, struct report *report);
int scb_refuse_spellings(const struct path *object, const struct node *first,
                         const struct node *second, struct report *report);

/* Reads the profile itself into a document that has its kind and its path. */
int scb_read_profile(struct document *document, const struct node *profile);
