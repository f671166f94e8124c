/* A tree of JSON or YAML in which each value knows where it is written. */
#pragma once

#include "base/report.h"
#include "text/source.h"

enum node_kind { NODE_NULL, NODE_BOOLEAN, NODE_NUMBER, NODE_STRING, NODE_ARRAY, NODE_OBJECT };

/* A YAML alias is its anchor's node, so a node can have several parents. */
struct node {
    struct source *source;
    const char *text;    /* a string's content; another scalar as JSON; otherwise "" */
    struct node **items; /* an object has a key and then a value for each member */
    uint32_t size;       /* of the text or the items */
    uint32_t offset;
    uint32_t end;  /* in JSON, the offset after it */
    uint8_t kind;  /* an enum node_kind */
    bool is_root;  /* of one of its source's documents */
    bool replaced; /* a YAML key that has no effect, since a later member replaces it */
    bool claimed;  /* by a profile that the command has found */
};

typedef VECTOR(struct node *) node_list;

/* NULL when memory runs out. */
struct node *scb_node_new(struct source *source, enum node_kind kind, size_t offset,
                          struct arena *arena);

/* Moves the end of a list, from `first` on, into an array or object. */
int scb_node_take_items(struct node *node, node_list *list, size_t first, struct arena *arena);

/* All the rest take NULL, and a node of another kind, as having nothing. */

/* The key of the last member with this name; the value follows it. NULL if there is none. */
struct node *const *scb_find_member(const struct node *object, const char *key);
struct node *const *scb_find_member_nocase(const struct node *object, const char *key);

static inline bool is_kind(const struct node *node, enum node_kind kind)
{
    return node && node->kind == kind;
}

/* A null is no value. */
static inline struct node *value_in(struct node *const *member)
{
    return member && member[1]->kind != NODE_NULL ? member[1] : NULL;
}

static inline struct node *member_of(const struct node *object, const char *key)
{
    return value_in(scb_find_member(object, key));
}

static inline struct node *key_of(const struct node *object, const char *key)
{
    struct node *const *member = scb_find_member(object, key);
    return member ? member[0] : NULL;
}

static inline const char *string_of(const struct node *node)
{
    return node && node->kind == NODE_STRING ? node->text : NULL;
}

static inline size_t length_of(const struct node *array)
{
    return is_kind(array, NODE_ARRAY) ? array->size : 0;
}

/* The text, with any byte order mark, if it is JSON and holds this value alone; otherwise empty. */
struct span scb_whole_json(const struct node *node);

/* What a diagnostic points at, or NULL. A member gives its key. */
const struct node *scb_diagnostic_node(const struct scbpf_diagnostic *diagnostic);

/* Sets the line and column of each diagnostic that points at something. */
void scb_locate(struct report *report);
