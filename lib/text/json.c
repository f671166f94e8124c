/* Beyond the standard this takes what crun once took, and notes the first such place. */
#include "text/json.h"

#include <string.h>

#include "base/limits.h"

#define DIGITS "0123456789"

struct parser {
    struct source *source;
    const char *at;
    node_list open;       /* the items of the containers that have not ended */
    struct arena scratch; /* holds that list */
    struct report *report;
};

static size_t offset_of(const struct parser *parser, const char *at)
{
    return (size_t)(at - parser->source->text);
}

static int refuse(const struct parser *parser, const char *problem)
{
    return scb_json_refuse(parser->source, offset_of(parser, parser->at), problem, parser->report);
}

static void note_laxity(const struct parser *parser, const char *at, const char *what)
{
    if (parser->source->laxity)
        return;
    parser->source->laxity = what;
    parser->source->laxity_offset = offset_of(parser, at);
}

static bool accept(struct parser *parser, char wanted)
{
    parser->at = scb_skip_space(parser->at);
    const bool found = *parser->at == wanted;
    parser->at += found;
    return found;
}

/* Takes the text from the parser's place up to `end` as the node's, less any quotes. */
static int take_text(struct parser *parser, struct node *node, const char *end)
{
    const size_t quote = node->kind == NODE_STRING;
    node->size = (uint32_t)((size_t)(end - parser->at) - 2 * quote);
    node->text = scb_copy_text(parser->report->arena, parser->at + quote, node->size);
    node->end = (uint32_t)offset_of(parser, end);
    parser->at = end;
    return node->text ? 0 : -ENOMEM;
}

static int parse_string(struct parser *parser, struct node *node)
{
    const char *end = parser->at + 1;
    bool has_escape = false;
    for (; *end && *end != *parser->at; end++) {
        if ((unsigned char)*end < ' ')
            note_laxity(parser, end, "a control character in a string");
        has_escape |= *end == '\\';
        end += *end == '\\' && end[1];
    }
    if (!*end) {
        parser->at = end;
        return refuse(parser, "expected a closing quote");
    }
    node->kind = NODE_STRING;
    TRY(take_text(parser, node, end + 1));
    size_t fault = 0;
    const int result = has_escape ? scb_json_unescape(node, &fault, parser->report->arena) : 0;
    if (result == -EINVAL)
        return scb_json_refuse(parser->source, fault, "a bad escape", parser->report);
    return result;
}

/* Gives the end of the exponent that may start here, or NULL if it has no digit. */
static const char *skip_exponent(const char *at)
{
    if (*at != 'e' && *at != 'E')
        return at;
    at += 1 + (at[1] == '+' || at[1] == '-');
    return strspn(at, DIGITS) ? at + strspn(at, DIGITS) : NULL;
}

static int parse_number(struct parser *parser, struct node *node)
{
    const char *start = parser->at + (*parser->at == '-');
    const size_t whole = strspn(start, DIGITS);
    const bool has_point = start[whole] == '.';
    const size_t fraction = has_point ? strspn(start + whole + 1, DIGITS) : 0;
    const char *end = skip_exponent(start + whole + has_point + fraction);
    const bool seems_octal =
        *parser->at == '0' && end == start + whole && strspn(start, "0") < whole;
    if (!end || !(whole + fraction) || seems_octal || strspn(end, ".xX"))
        return refuse(parser, "a malformed number");
    if (has_point && !(whole && fraction))
        note_laxity(parser, start + whole, "a number without a digit on each side of its point");
    if (*start == '0' && whole > 1)
        note_laxity(parser, start, "a number with a leading zero");
    node->kind = NODE_NUMBER;
    return take_text(parser, node, end);
}

static int parse_literal(struct parser *parser, struct node *node)
{
    static const struct {
        char text[10];
        uint8_t kind;
    } words[] = {{"null", NODE_NULL},  {"true", NODE_BOOLEAN},    {"false", NODE_BOOLEAN},
                 {"NaN", NODE_NUMBER}, {"Infinity", NODE_NUMBER}, {"-Infinity", NODE_NUMBER}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncmp(parser->at, words[i].text, strlen(words[i].text)) != 0)
            continue;
        node->kind = words[i].kind;
        if (node->kind == NODE_NUMBER)
            note_laxity(parser, parser->at, "NaN and Infinity");
        return take_text(parser, node, parser->at + strlen(words[i].text));
    }
    return strspn(parser->at, "-" DIGITS) ? parse_number(parser, node)
                                          : refuse(parser, "expected a value");
}

/* Adds a node for whatever comes next. */
static int begin_value(struct parser *parser, struct node **node)
{
    parser->at = scb_skip_space(parser->at);
    *node = scb_node_new(parser->source, NODE_NULL, offset_of(parser, parser->at),
                         parser->report->arena);
    if (!*node)
        return -ENOMEM;
    if (++parser->source->values > LIMIT_VALUES)
        return FAIL(parser->report, CODE_LIMIT_EXCEEDED, AT_NODE(*node),
                    "the JSON has more keys and values than the limit of %d", LIMIT_VALUES);
    return PUSH(&parser->scratch, &parser->open, *node);
}

static int parse_key(struct parser *parser)
{
    struct node *key;
    TRY(begin_value(parser, &key));
    if (*parser->at == '\'')
        note_laxity(parser, parser->at, "a key in single quotes");
    else if (*parser->at != '"')
        return refuse(parser, "expected a key");
    TRY(parse_string(parser, key));
    return accept(parser, ':') ? 0 : refuse(parser, "expected a colon");
}

static int parse_value(struct parser *parser, int depth)
{
    struct node *node;
    TRY(begin_value(parser, &node));
    const bool is_object = *parser->at == '{';
    if (!is_object && *parser->at != '[')
        return *parser->at == '"' ? parse_string(parser, node) : parse_literal(parser, node);
    if (depth == LIMIT_NESTING)
        return FAIL(parser->report, CODE_LIMIT_EXCEEDED, AT_NODE(node),
                    "the JSON nests deeper than the limit of %d", LIMIT_NESTING);

    const size_t first = parser->open.count;
    for (parser->at++; !accept(parser, is_object ? '}' : ']');) {
        if (parser->open.count > first && !accept(parser, ','))
            return refuse(parser, "expected a comma");
        if (is_object)
            TRY(parse_key(parser));
        TRY(parse_value(parser, depth + 1));
    }
    node->kind = is_object ? NODE_OBJECT : NODE_ARRAY;
    node->end = (uint32_t)offset_of(parser, parser->at);
    return scb_node_take_items(node, &parser->open, first, parser->report->arena);
}

static int parse_document(struct parser *parser, size_t *offset, struct node **root)
{
    TRY(parse_value(parser, 0));
    parser->at = scb_skip_space(parser->at);
    const bool may_go_on = offset && strspn(parser->at, "{[");
    if (!may_go_on && offset_of(parser, parser->at) < parser->source->size)
        return refuse(parser, "expected the end of the text");
    if (offset)
        *offset = offset_of(parser, parser->at);
    *root = parser->open.items[0];
    (*root)->is_root = true;
    return 0;
}

int scb_json_parse(struct source *source, size_t *offset, struct report *report, struct node **root)
{
    struct parser parser = {source, source->text + (offset ? *offset : 0), .report = report};
    const int result = parse_document(&parser, offset, root);
    scb_arena_free(&parser.scratch);
    return result;
}
