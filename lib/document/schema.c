#include <string.h>

#include "document/document.h"

#define FIELD(type, member) offsetof(struct type, member), sizeof((struct type *)0)->member
#define IN_ALL (IN_OCI | IN_TEMPLATE | IN_OPERATOR)

/* clang-format off */
const struct key_info scb_keys[KEY_COUNT] = {
    [KEY_DEFAULT_ACTION]    = {"defaultAction",    IN_ALL,      TYPE_STRING,  0, FIELD(document, default_action.name)},
    [KEY_DEFAULT_ERRNO_RET] = {"defaultErrnoRet",  IN_OCI | IN_TEMPLATE, TYPE_NUMBER, 0, FIELD(document, default_action.errno_number)},
    [KEY_DEFAULT_ERRNO]     = {"defaultErrno",     IN_TEMPLATE, TYPE_STRING,  0, FIELD(document, default_action.errno_name)},
    [KEY_ARCHITECTURES]     = {"architectures",    IN_ALL,      TYPE_STRINGS, 0, FIELD(document, architectures)},
    [KEY_ARCH_MAP]          = {"archMap",          IN_TEMPLATE, TYPE_OBJECTS, SHAPE_ARCH_MAPPING, FIELD(document, arch_map)},
    [KEY_FLAGS]             = {"flags",            IN_ALL,      TYPE_STRINGS, 0, FIELD(document, flags)},
    [KEY_LISTENER_PATH]     = {"listenerPath",     IN_ALL,      TYPE_STRING,  0, FIELD(document, listener_path)},
    [KEY_LISTENER_METADATA] = {"listenerMetadata", IN_ALL,      TYPE_STRING,  0, FIELD(document, listener_metadata)},
    [KEY_BASE_PROFILE_NAME] = {"baseProfileName",  IN_OPERATOR, TYPE_STRING,  0, FIELD(document, base_name)},
    [KEY_DISABLED]          = {"disabled",         IN_OPERATOR, TYPE_UNREAD,  0, 0, 0},
    [KEY_STATE]             = {"state",            IN_OPERATOR, TYPE_UNREAD,  0, 0, 0},
    [KEY_SYSCALLS]          = {"syscalls",         IN_ALL,      TYPE_OBJECTS, SHAPE_RULE, FIELD(document, rules)},

    [KEY_ARCHITECTURE]      = {"architecture",     IN_TEMPLATE, TYPE_STRING,  0, FIELD(arch_mapping, architecture)},
    [KEY_SUB_ARCHITECTURES] = {"subArchitectures", IN_TEMPLATE, TYPE_STRINGS, 0, FIELD(arch_mapping, sub_architectures)},

    [KEY_NAMES]             = {"names",            IN_ALL,      TYPE_STRINGS, 0, FIELD(written_rule, names)},
    [KEY_NAME]              = {"name",             IN_TEMPLATE, TYPE_STRING,  0, FIELD(written_rule, name)},
    [KEY_ACTION]            = {"action",           IN_ALL,      TYPE_STRING,  0, FIELD(written_rule, action.name)},
    [KEY_ERRNO_RET]         = {"errnoRet",         IN_ALL,      TYPE_NUMBER,  0, FIELD(written_rule, action.errno_number)},
    [KEY_ERRNO]             = {"errno",            IN_TEMPLATE, TYPE_STRING,  0, FIELD(written_rule, action.errno_name)},
    [KEY_ARGS]              = {"args",             IN_ALL,      TYPE_OBJECTS, SHAPE_CONDITION, FIELD(written_rule, args)},
    [KEY_COMMENT]           = {"comment",          IN_TEMPLATE, TYPE_COMMENT, 0, FIELD(written_rule, comment)},
    [KEY_INCLUDES]          = {"includes",         IN_TEMPLATE, TYPE_OBJECT,  SHAPE_SELECTOR, FIELD(written_rule, includes)},
    [KEY_EXCLUDES]          = {"excludes",         IN_TEMPLATE, TYPE_OBJECT,  SHAPE_SELECTOR, FIELD(written_rule, excludes)},

    [KEY_INDEX]             = {"index",            IN_ALL,      TYPE_NUMBER,  0, FIELD(written_condition, index)},
    [KEY_VALUE]             = {"value",            IN_ALL,      TYPE_NUMBER,  0, FIELD(written_condition, value)},
    [KEY_VALUE_TWO]         = {"valueTwo",         IN_ALL,      TYPE_NUMBER,  0, FIELD(written_condition, value_two)},
    [KEY_OP]                = {"op",               IN_ALL,      TYPE_STRING,  0, FIELD(written_condition, op)},

    [KEY_ARCHES]            = {"arches",           IN_TEMPLATE, TYPE_STRINGS, 0, FIELD(selector, arches)},
    [KEY_CAPS]              = {"caps",             IN_TEMPLATE, TYPE_STRINGS, 0, FIELD(selector, caps)},
    [KEY_MIN_KERNEL]        = {"minKernel",        IN_TEMPLATE, TYPE_STRING,  0, FIELD(selector, min_kernel)},
};
/* clang-format on */

const struct shape_info scb_shapes[] = {
    [SHAPE_PROFILE] = {KEY_DEFAULT_ACTION, KEY_SYSCALLS, sizeof(struct document)},
    [SHAPE_ARCH_MAPPING] = {KEY_ARCHITECTURE, KEY_SUB_ARCHITECTURES, sizeof(struct arch_mapping)},
    [SHAPE_RULE] = {KEY_NAMES, KEY_EXCLUDES, sizeof(struct written_rule)},
    [SHAPE_CONDITION] = {KEY_INDEX, KEY_OP, sizeof(struct written_condition)},
    [SHAPE_SELECTOR] = {KEY_ARCHES, KEY_MIN_KERNEL, sizeof(struct selector)},
};

void scb_drop_key(struct object *object, enum key_id key)
{
    memset((char *)object + scb_keys[key].offset, 0, scb_keys[key].size);
    object->given &= ~KEY_BIT(key);
    object->filled &= ~KEY_BIT(key);
}
