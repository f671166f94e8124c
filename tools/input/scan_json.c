/* json-c keeps no positions, and neither keeps a long number as it is written. */
#include <errno.h>
#include <string.h>

#include "input/bounds.h"
#include "input/syntax.h"
#include "json.h"
#include "terminal.h"

struct scanner {
    struct source *source;
    const char *at;
    struct nodes stack;
    size_t values;
    struct flaw *flaw;
};

static size_t offset_of(const struct scanner *scanner)
{
    return (size_t)(scanner->at - scanner->source->text);
}

static bool refuse(struct scanner *scanner, const char *message)
{
    *scanner->flaw = (struct flaw){message, offset_of(scanner), false};
    return false;
}

static bool refuse_limit(struct scanner *scanner, const char *what, int limit)
{
    refuse(scanner, take_text(scanner->source->pool, "the JSON %s the limit of %d", what, limit));
    scanner->flaw->is_limit = true;
    return false;
}

static bool accept(struct scanner *scanner, char wanted)
{
    scanner->at = opening_of(scanner->at);
    const bool found = *scanner->at == wanted;
    scanner->at += found;
    return found;
}

static struct node *add_node(struct scanner *scanner, enum node_kind kind)
{
    struct node *node = new_node(scanner->source, kind, offset_of(scanner));
    push_node(&scanner->stack, node);
    return node;
}

static void set_text(struct node *node, const char *text, size_t size)
{
    node->text = take_copy(node->source->pool, text, size);
    node->size = (uint32_t)size;
}

static bool unescape(struct node *node, const char *quoted, size_t size)
{
    json_tokener *tokener = need(json_tokener_new());
    errno = 0;
    json_object *string = json_tokener_parse_ex(tokener, quoted, (int)size);
    if (errno == ENOMEM)
        out_of_memory();
    json_tokener_free(tokener);
    if (!string)
        return false;
    set_text(node, json_object_get_string(string), (size_t)json_object_get_string_len(string));
    json_object_put(string);
    return true;
}

static bool scan_string(struct scanner *scanner)
{
    const char *start = scanner->at;
    const char *end = start + 1;
    bool escaped = false;
    for (; *end && *end != *start; end++) {
        escaped |= *end == '\\';
        end += *end == '\\' && end[1];
    }
    if (!*end)
        return refuse(scanner, "this string does not end");
    struct node *node = add_node(scanner, NODE_STRING);
    node->quoting = DOUBLE_QUOTED;
    if (!escaped)
        set_text(node, start + 1, (size_t)(end - start - 1));
    else if (!unescape(node, start, (size_t)(end + 1 - start)))
        return refuse(scanner, "this string has a bad escape");
    scanner->at = end + 1;
    return true;
}

static bool scan_literal(struct scanner *scanner)
{
    static const char *const words[] = {"null", "true", "false", "NaN", "Infinity", "-Infinity"};
    size_t size = strspn(scanner->at, "+-.0123456789eE");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strncasecmp(scanner->at, words[i], strlen(words[i])) == 0)
            size = strlen(words[i]);
    if (!size)
        return refuse(scanner, "expected a value");
    const bool null = strncmp(scanner->at, "null", 4) == 0;
    set_text(add_node(scanner, null ? NODE_NULL : NODE_LITERAL), scanner->at, size);
    scanner->at += size;
    return true;
}

/* json-c also takes a key in single quotes. */
static bool scan_key(struct scanner *scanner)
{
    scanner->values++;
    scanner->at = opening_of(scanner->at);
    if (*scanner->at != '"' && *scanner->at != '\'')
        return refuse(scanner, "expected a key");
    return scan_string(scanner) && (accept(scanner, ':') || refuse(scanner, "expected a colon"));
}

static bool scan_value(struct scanner *scanner, int depth)
{
    scanner->at = opening_of(scanner->at);
    if (++scanner->values > FILE_VALUE_LIMIT)
        return refuse_limit(scanner, "has more keys and values than", FILE_VALUE_LIMIT);
    const bool is_object = *scanner->at == '{';
    if (!is_object && *scanner->at != '[')
        return *scanner->at == '"' ? scan_string(scanner) : scan_literal(scanner);
    if (depth == FILE_NESTING_LIMIT)
        return refuse_limit(scanner, "nests deeper than", FILE_NESTING_LIMIT);

    struct node *node = add_node(scanner, is_object ? NODE_OBJECT : NODE_ARRAY);
    const size_t first = scanner->stack.count;
    scanner->at++;
    while (!accept(scanner, is_object ? '}' : ']')) {
        if (scanner->stack.count > first && !accept(scanner, ','))
            return refuse(scanner, "expected a comma");
        if ((is_object && !scan_key(scanner)) || !scan_value(scanner, depth + 1))
            return false;
    }
    set_items(scanner->source->pool, node, &scanner->stack, first);
    return true;
}

struct node *scan_json(struct source *source, struct flaw *flaw)
{
    struct scanner scanner = {.source = source, .at = source->text, .flaw = flaw};
    bool good = scan_value(&scanner, 0);
    while (good && *(scanner.at = opening_of(scanner.at)) && strchr("{[", *scanner.at))
        good = scan_value(&scanner, 0);
    if (good && offset_of(&scanner) < source->size)
        good = refuse(&scanner, "expected the end of the text");
    struct node *documents = good ? new_node(source, NODE_ARRAY, 0) : NULL;
    if (documents)
        set_items(source->pool, documents, &scanner.stack, 0);
    free_nodes(&scanner.stack);
    return documents;
}
