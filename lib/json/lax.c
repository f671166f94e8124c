/* What scbpf's parser takes and another may not. */
#include <inttypes.h>
#include <string.h>

#include "json/reception.h"

struct laxity {
    const char *what; /* NULL if the text is standard JSON */
    size_t offset;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* What is wrong with a byte outside strings, given its neighbours, or NULL. */
static const char *lax_outside_strings(char before, char c, char after)
{
    const bool starts_digits = !is_digit(before) && !strchr(".eE+", before);
    if (c == '\'')
        return "a key in single quotes";
    if (c == 'N' || c == 'I')
        return "NaN and Infinity";
    if (c == '.' && !(is_digit(before) && is_digit(after)))
        return "a number without a digit on each side of its point";
    if (c == '0' && starts_digits && is_digit(after))
        return "a number with a leading zero";
    return NULL;
}

/* Takes a text that json-c has accepted. */
static struct laxity find_laxity(struct span text)
{
    const char *chars = text.data;
    bool in_string = false;
    char before = ' ';
    for (size_t i = 0; i + 1 < text.size; i++) {
        const char c = chars[i];
        const char *what = in_string ? NULL : lax_outside_strings(before, c, chars[i + 1]);
        if (in_string && (unsigned char)c < ' ')
            what = "a control character in a string";
        if (what)
            return (struct laxity){what, i};
        in_string ^= c == '"';
        i += in_string && c == '\\';
        /* An exponent's digits may start with zeros, whatever its sign. */
        if (c != '-')
            before = c;
    }
    return (struct laxity){0};
}

static int refuse_at(struct reception *reception, const char *what, struct position position)
{
    TRY(scb_refuse(reception, scb_reception_parser(reception), NULL, "%s", what));
    reception->report->last->line = position.line;
    reception->report->last->column = position.column;
    return 0;
}

int scb_reception_check_text(struct reception *reception, struct span text)
{
    const struct software *parser = scb_reception_parser(reception);
    const struct span rest = scb_json_without_mark(text);
    if (rest.size < text.size && has_quirk(parser, REFUSES_BYTE_ORDER_MARK))
        TRY(refuse_at(reception, "a byte order mark", (struct position){1, 1}));
    const struct laxity laxity = find_laxity(rest);
    if (!laxity.what)
        return 0;
    const struct position position = scb_json_position(rest, laxity.offset);
    if (has_quirk(parser, REFUSES_LAX_JSON))
        return refuse_at(reception, laxity.what, position);
    if (!has_quirk(parser, ONCE_REFUSED_LAX_JSON))
        return 0;
    return scb_report(reception->report, CODE_OLDER_REFUSES, NULL,
                      "older releases of %s refuse %s, as on line %" PRIu32, parser->name,
                      laxity.what, position.line);
}
