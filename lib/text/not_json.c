/* Says why a text is no JSON. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "text/json.h"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Without its mark, UTF-16 shows by a zero in every other byte. A program has more in a row. */
static bool is_utf16(const struct source *source)
{
    enum { SAMPLE = 8 };
    const char *text = source->text;
    size_t alternating = 1;
    while (alternating < source->size && alternating < SAMPLE &&
           !text[alternating] != !text[alternating - 1])
        alternating++;
    return alternating == SAMPLE || starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff");
}

/* Every opcode has a zero byte. */
bool scb_looks_like_program(const struct source *source)
{
    return source->size >= 2 && memchr(source->text, 0, 2) && !source->has_mark &&
           !is_utf16(source);
}

/* What the whole text is if it is plainly something else, and the remedy; otherwise NULL. */
static const char *other_format(const struct source *source, const char **remedy)
{
    const char *opening = scb_skip_space(source->text);
    const struct {
        bool matches;
        const char *what, *remedy;
    } formats[] = {
        {opening == source->text + source->size, "empty", "check what should have written it"},
        {is_utf16(source), "UTF-16, which no runtime reads", "save it as UTF-8"},
        {scb_looks_like_program(source), "a raw BPF program",
         "give the profile that it was compiled from; scbpf disasm, explain, diff and audit read a "
         "program"},
        {starts_with(opening, "\177ELF"), "an ELF file",
         "give a profile; for the filter of a running program, give pid:N to scbpf explain, diff, "
         "disasm or audit"},
        {starts_with(opening, "\x1f\x8b"), "compressed with gzip", "unpack it first"},
        {starts_with(opening, "{{"), "a template", "render it first"},
        {starts_with(opening, "```"), "Markdown", "remove the fence around the text"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        *remedy = formats[i].remedy;
        if (formats[i].matches)
            return formats[i].what;
    }
    return NULL;
}

/* Empty if the code's own remedy fits. */
static struct text remedy_at(const struct source *source, size_t offset)
{
    const char *at = source->text + offset;
    char *end;
    errno = 0;
    const uint64_t number = strtoull(at, &end, 0);
    struct text remedy = {0};
    if (offset == source->size)
        scb_append(&remedy,
                   "the text is cut short, or a closing brace, bracket or quote is missing");
    else if (!*at)
        scb_append(&remedy, "this has zero bytes, so it is no text: give a profile, as UTF-8");
    else if (*at == '0' && end > at + 1 && !errno)
        scb_append(&remedy, "JSON has only decimal numbers: for %.*s, write %" PRIu64,
                   (int)(end - at), at, number);
    else if (!strspn(scb_skip_space(source->text), "{[/"))
        scb_append(&remedy, "JSON starts with the opening brace: remove what stands before it, or "
                            "turn YAML into JSON with scbpf flatten");
    return remedy;
}

/* What stands at the error, and a comma before it, since that is the usual cause. */
static struct text surroundings(const struct source *source, size_t offset)
{
    char found[9] = {0};
    const size_t length = strcspn(source->text + offset, " \t\r\n");
    memcpy(found, source->text + offset, length < sizeof found ? length : sizeof found - 1);
    struct text where = {0};
    if (offset == source->size)
        scb_append(&where, " at the end of data");
    else if (*found)
        scb_append(&where, " at %s", scb_quote(found).chars);
    while (offset && strchr(" \t\r\n", source->text[offset - 1]))
        offset--;
    if (offset && source->text[offset - 1] == ',')
        scb_append(&where, ", after a comma");
    return where;
}

int scb_json_refuse(struct source *source, size_t offset, const char *problem,
                    struct report *report)
{
    const char *remedy;
    const char *format = other_format(source, &remedy);
    const struct node *place = scb_node_new(source, NODE_NULL, format ? 0 : offset, report->arena);
    if (!place)
        return -ENOMEM;
    if (format)
        return scb_advise(
            report, FAIL(report, CODE_NOT_JSON, AT_NODE(place), "not JSON: this is %s", format),
            remedy);
    return scb_advise(report,
                      FAIL(report, CODE_NOT_JSON, AT_NODE(place), "not JSON: %s%s", problem,
                           surroundings(source, offset).chars),
                      remedy_at(source, offset).chars);
}
