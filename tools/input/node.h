/* A tree of JSON or YAML in which each value knows where it is written. */
#pragma once

#include "input/source.h"

enum node_kind { NODE_NULL, NODE_LITERAL, NODE_STRING, NODE_ARRAY, NODE_OBJECT };

/* An alias is its anchor's node, so nodes are shared, and do not change once they are read. */
struct node {
    struct source *source;
    const char *text;      /* a string's content; for a literal or null, its JSON; otherwise "" */
    struct node **items;   /* an object has a key and then a value for each member */
    struct node ***by_key; /* an object's members in `items`, sorted for look-ups */
    uint32_t size;         /* of the text or the items */
    uint32_t offset;
    uint32_t weight; /* in YAML, about the size of its JSON */
    uint8_t kind;    /* an enum node_kind */
    uint8_t quoting; /* an enum quoting */
    uint8_t height;  /* in YAML, how deep it nests */
    bool overridden; /* a YAML key that has no effect, since a later member replaces it */
};

/* Start it as {0}, and free its items. */
struct nodes {
    struct node **items;
    size_t count, room;
};

#define SCOPED_NODES __attribute__((cleanup(free_nodes))) struct nodes

void push_node(struct nodes *nodes, struct node *node);
void free_nodes(struct nodes *nodes);

struct node *new_node(struct source *source, enum node_kind kind, size_t offset);
/* Moves the nodes from `first` on into an array or object. */
void set_items(struct pool *pool, struct node *node, struct nodes *nodes, size_t first);
/* A copy of an object in which a key has this value. NULL removes the key. */
struct node *with_member(struct pool *pool, const struct node *object, const char *key,
                         struct node *value);

/* All of these take NULL, and a node of another kind, as having nothing. A null is no value. */
struct node *key_of(const struct node *object, const char *key);
struct node *member_of(const struct node *object, const char *key);

static inline bool is_kind(const struct node *node, enum node_kind kind)
{
    return node && node->kind == kind;
}

static inline const char *string_of(const struct node *node)
{
    return node && node->kind == NODE_STRING ? node->text : NULL;
}

static inline size_t length_of(const struct node *array)
{
    return array && array->kind == NODE_ARRAY ? array->size : 0;
}

/* What a diagnostic's path names, or else the nearest value around it. A member gives its key. */
const struct node *follow_path(const struct node *root, const char *path);

struct position position_of(const struct node *node);
