/* The keys that a profile can have. The reader, the writer and the checks all go by this table. */
#pragma once

#include <stdint.h>

/* Those of one object stand together, in the order in which they are written. */
enum key_id {
    KEY_DEFAULT_ACTION,
    KEY_DEFAULT_ERRNO_RET,
    KEY_DEFAULT_ERRNO,
    KEY_ARCHITECTURES,
    KEY_ARCH_MAP,
    KEY_FLAGS,
    KEY_LISTENER_PATH,
    KEY_LISTENER_METADATA,
    KEY_BASE_PROFILE_NAME,
    KEY_DISABLED,
    KEY_STATE,
    KEY_SYSCALLS,

    KEY_ARCHITECTURE,
    KEY_SUB_ARCHITECTURES,

    KEY_NAMES,
    KEY_NAME,
    KEY_ACTION,
    KEY_ERRNO_RET,
    KEY_ERRNO,
    KEY_ARGS,
    KEY_COMMENT,
    KEY_INCLUDES,
    KEY_EXCLUDES,

    KEY_INDEX,
    KEY_VALUE,
    KEY_VALUE_TWO,
    KEY_OP,

    KEY_ARCHES,
    KEY_CAPS,
    KEY_MIN_KERNEL,
    KEY_COUNT
};

typedef uint32_t key_set;
_Static_assert(KEY_COUNT < 32, "a key_set has a bit for each key");
#define KEY_BIT(key) ((key_set)1 << (key))

enum shape { SHAPE_PROFILE, SHAPE_ARCH_MAPPING, SHAPE_RULE, SHAPE_CONDITION, SHAPE_SELECTOR };

enum value_type {
    TYPE_STRING,
    TYPE_NUMBER,
    TYPE_STRINGS,
    TYPE_OBJECT,
    TYPE_OBJECTS,
    TYPE_COMMENT, /* of any type; a string is kept */
    TYPE_UNREAD
};

/* Which formats have a key. */
enum {
    IN_OCI = 1,
    IN_TEMPLATE = 2, /* Docker's and Podman's */
    IN_OPERATOR = 4,
};

struct key_info {
    char name[18];
    uint8_t formats;
    uint8_t type;          /* an enum value_type */
    uint8_t shape;         /* of an object, or of each in a list */
    uint16_t offset, size; /* of the member, in its object's struct */
};

struct shape_info {
    uint8_t first_key, last_key;
    uint16_t size;
};

extern const struct key_info scb_keys[KEY_COUNT];
extern const struct shape_info scb_shapes[];

#define FOR_EACH_KEY(key, shape)                                                                   \
    for (enum key_id key = scb_shapes[shape].first_key; (key) <= scb_shapes[shape].last_key;       \
         (key)++)
