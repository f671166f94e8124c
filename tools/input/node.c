#include "input/node.h"

#include <stdlib.h>
#include <string.h>

#include "terminal.h"

void push_node(struct nodes *nodes, struct node *node)
{
    if (nodes->count == nodes->room) {
        nodes->room = 2 * nodes->room + 16;
        nodes->items = need(reallocarray(nodes->items, nodes->room, sizeof(struct node *)));
    }
    nodes->items[nodes->count++] = node;
}

void free_nodes(struct nodes *nodes)
{
    free(nodes->items);
}

struct node *new_node(struct source *source, enum node_kind kind, size_t offset)
{
    struct node *node = take(source->pool, sizeof *node);
    *node = (struct node){
        .source = source, .text = "", .kind = (uint8_t)kind, .offset = (uint32_t)offset};
    return node;
}

/* By key in any letter case. Of two members with one key the last counts, so it comes first. */
static int compare_members(const void *a, const void *b)
{
    struct node **left = *(struct node * *const *)a;
    struct node **right = *(struct node * *const *)b;
    const int order = strcasecmp(left[0]->text, right[0]->text);
    return order ? order : (left < right) - (left > right);
}

/* Without this, each of thousands of diagnostics would go through all the keys of an object. */
static void sort_members(struct pool *pool, struct node *object)
{
    const size_t count = object->size / 2;
    object->by_key = take(pool, count * sizeof(struct node **));
    for (size_t i = 0; i < count; i++)
        object->by_key[i] = &object->items[2 * i];
    if (count > 1)
        qsort(object->by_key, count, sizeof(struct node **), compare_members);
}

void set_items(struct pool *pool, struct node *node, struct nodes *nodes, size_t first)
{
    node->size = (uint32_t)(nodes->count - first);
    node->items = take(pool, node->size * sizeof(struct node *));
    for (size_t i = 0; i < node->size; i++)
        node->items[i] = nodes->items[first + i];
    nodes->count = first;
    if (node->kind == NODE_OBJECT)
        sort_members(pool, node);
}

static bool is_key(const struct node *node, const char *key)
{
    return strcmp(node->text, key) == 0 && node->size == strlen(key);
}

struct node *with_member(struct pool *pool, const struct node *object, const char *key,
                         struct node *value)
{
    SCOPED_NODES members = {0};
    for (size_t i = 0; i < object->size; i += 2) {
        const bool replaced = is_key(object->items[i], key);
        if (replaced && !value)
            continue;
        push_node(&members, object->items[i]);
        push_node(&members, replaced ? value : object->items[i + 1]);
    }
    if (value && !key_of(object, key)) {
        struct node *added = take(pool, sizeof *added);
        *added = (struct node){.source = value->source,
                               .text = key,
                               .size = (uint32_t)strlen(key),
                               .offset = value->offset,
                               .kind = NODE_STRING};
        push_node(&members, added);
        push_node(&members, value);
    }
    struct node *copy = take_copy(pool, object, sizeof *object);
    set_items(pool, copy, &members, 0);
    return copy;
}

/* Gives the first place in `by_key` whose key is not below the first `length` bytes of this one. */
static size_t lower_bound(const struct node *object, const char *key, size_t length)
{
    size_t low = 0;
    for (size_t high = object->size / 2; low < high;) {
        const size_t middle = (low + high) / 2;
        if (strncasecmp(object->by_key[middle][0]->text, key, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Looks among the members whose keys share `length` bytes with this one, in any letter case. */
static struct node **find_among(const struct node *object, const char *key, size_t length,
                                bool (*matches)(const struct node *node, const char *key))
{
    if (!is_kind(object, NODE_OBJECT))
        return NULL;
    for (size_t i = lower_bound(object, key, length); i < object->size / 2; i++) {
        struct node **member = object->by_key[i];
        if (strncasecmp(member[0]->text, key, length) != 0)
            break;
        if (matches(member[0], key))
            return member;
    }
    return NULL;
}

static struct node **find(const struct node *object, const char *key,
                          bool (*matches)(const struct node *node, const char *key))
{
    return find_among(object, key, strlen(key) + 1, matches);
}

struct node *key_of(const struct node *object, const char *key)
{
    struct node **member = find(object, key, is_key);
    return member ? member[0] : NULL;
}

struct node *member_of(const struct node *object, const char *key)
{
    struct node **member = find(object, key, is_key);
    return member && member[1]->kind != NODE_NULL ? member[1] : NULL;
}

/* A path spells a key as the library does, whatever case the profile has. */
static bool is_key_in_any_case(const struct node *node, const char *key)
{
    return strcasecmp(node->text, key) == 0;
}

static const char ellipsis[] = "...";

/* A path cuts a long key short. Gives how much of it is left, or 0 if it is whole. */
static size_t length_before_cut(const char *key)
{
    const size_t length = strlen(key);
    if (length <= strlen(ellipsis))
        return 0;
    const size_t kept = length - strlen(ellipsis);
    return strcmp(key + kept, ellipsis) == 0 ? kept : 0;
}

static bool starts_like(const struct node *node, const char *key)
{
    return strncmp(node->text, key, length_before_cut(key)) == 0;
}

/* Reads .key or ["key"], and advances. The caller frees the key. */
static char *read_key(const char **path)
{
    const char *at = *path;
    if (*at == '.') {
        *path += 1 + strcspn(at + 1, ".[");
        return need(strndup(at + 1, (size_t)(*path - at - 1)));
    }
    char *key = need(calloc(strlen(at), 1));
    char *out = key;
    for (at += 2; *at && *at != '"'; at++) {
        if (at[0] == '\\' && at[1] == 'x' && at[2] && at[3]) {
            *out++ = (char)strtoul((const char[]){at[2], at[3], 0}, NULL, 16);
            at += 3;
        } else {
            *out++ = *at;
        }
    }
    *path = at + strnlen(at, 2);
    return key;
}

static struct node **follow_key(const struct node *object, const char **path)
{
    char *key = read_key(path);
    struct node **member = find(object, key, is_key);
    if (!member)
        member = find(object, key, is_key_in_any_case);
    if (!member && length_before_cut(key))
        member = find_among(object, key, length_before_cut(key), starts_like);
    free(key);
    return member;
}

const struct node *follow_path(const struct node *root, const char *path)
{
    const struct node *value = root;
    const struct node *shown = root;
    for (path += *path == '$'; *path == '.' || *path == '[';) {
        if (*path == '.' || path[1] == '"') {
            struct node **member = follow_key(value, &path);
            if (!member)
                break;
            shown = member[0];
            value = member[1];
            continue;
        }
        char *end;
        const size_t index = strtoul(path + 1, &end, 10);
        if (*end != ']' || index >= length_of(value))
            break;
        shown = value = value->items[index];
        path = end + 1;
    }
    return shown;
}

struct position position_of(const struct node *node)
{
    return position_at(node->source, node->offset);
}
