/* A profile as its author wrote it: typed, but not yet resolved for a target. */
#pragma once

#include "document/schema.h"
#include "text/node.h"

/* Every object of a document starts with this. Absent members are zero. */
struct object {
    const struct node *node; /* NULL if it is absent, or was not read from a text */
    key_set given;           /* with a value other than null */
    key_set filled;          /* given, and not as an empty string, list or object */
    key_set other_case;      /* spelled in another letter case */
    key_set repeated;
};

struct strings {
    const char **items; /* NULL for null */
    size_t count;
    struct node *const *nodes; /* of the items, or NULL */
};

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

struct written_action {
    const char *name;
    const char *errno_name;
    uint64_t errno_number;
};

struct written_condition {
    struct object object;
    uint64_t index, value, value_two;
    const char *op;
};

/* An "includes" or "excludes", by which Docker and Podman select a template's rules. */
struct selector {
    struct object object;
    struct strings arches, caps;
    const char *min_kernel;
};

struct written_rule {
    struct object object;
    struct strings names;
    const char *name;
    struct written_action action;
    LIST(struct written_condition) args;
    struct selector includes, excludes;
    const char *comment; /* NULL unless it is a string */
};

struct arch_mapping {
    struct object object;
    const char *architecture;
    struct strings sub_architectures;
};

enum document_kind {
    DOCUMENT_BARE,
    DOCUMENT_CONFIG,  /* a bundle's config.json */
    DOCUMENT_OPERATOR /* a SeccompProfile, as the Security Profiles Operator writes it to a node */
};

struct document {
    struct object object;
    struct written_action default_action;
    struct strings architectures, flags;
    LIST(struct arch_mapping) arch_map;
    const char *listener_path, *listener_metadata;
    const char *base_name;
    LIST(struct written_rule) rules;

    enum document_kind kind;
    const struct node *root; /* the profile, or the config.json or Kubernetes object around it */
    const struct path *path; /* from there to the profile */

    /* Of a config.json. */
    bool has_bounding_set, no_new_privs;
    uint64_t bounding_set;

    /* The first key that only templates have, as a path; and the first of the specification that is
     * repeated or spelled otherwise. NULL if there is none. */
    const char *template_key, *odd_key;

    struct report findings; /* of reading it */
    int error;              /* if this is negative, only `root` and `findings` count */
};

/* Both allocate from `arena`, and give NULL only when memory runs out. A document points into its
 * tree, but not into `json`. */
struct document *scb_document_read(const struct node *root, struct arena *arena);
struct document *scb_document_parse(struct span json, struct arena *arena);

/* What a node would be read as, and the profile in it. Both take NULL. */
enum document_kind scb_document_kind(const struct node *root);
const struct node *scb_profile_in(const struct node *root);

/* Writes the profile as JSON, followed by a zero byte. An object that was read from a text keeps
 * the order of its keys, and those that scbpf does not read. Otherwise equal profiles give equal
 * bytes. */
int scb_document_write(const struct document *document, struct arena *arena, struct span *json);

static inline bool has_key(const struct object *object, enum key_id key)
{
    return object->given & KEY_BIT(key);
}

static inline bool is_filled(const struct object *object, enum key_id key)
{
    return object->filled & KEY_BIT(key);
}

/* Makes a member absent. */
void scb_drop_key(struct object *object, enum key_id key);

/* Paths to the parts of a document. */
#define KEY_PATH(parent, key) MEMBER(parent, scb_keys[key].name)
#define OBJECT_PATH(parent, key, part)                                                             \
    (&(const struct path){parent, scb_keys[key].name, 0, (part)->object.node})
#define ITEM_PATH(parent, key, index, part)                                                        \
    ELEMENT_AT(KEY_PATH(parent, key), index, (part)->object.node)
#define STRING_PATH(parent, key, index, list)                                                      \
    ELEMENT_AT(KEY_PATH(parent, key), index, (list)->nodes ? (list)->nodes[index] : NULL)
