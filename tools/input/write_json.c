#include <scbpf.h>

#include "input/syntax.h"
#include "terminal.h"

struct writer {
    FILE *stream;
    size_t least_size;
    void (*overridden)(void *data, const struct node *key);
    void *data;
};

static void write_string(FILE *stream, const struct node *node)
{
    putc_unlocked('"', stream);
    for (size_t i = 0; i < node->size; i++) {
        const unsigned char byte = (unsigned char)node->text[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            fprintf(stream, "\\u%04x", byte);
        else
            putc_unlocked(byte, stream);
    }
    putc_unlocked('"', stream);
}

static void write_value(struct writer *writer, const struct node *node);

static void write_items(struct writer *writer, const struct node *node)
{
    const bool is_object = node->kind == NODE_OBJECT;
    const size_t step = is_object ? 2 : 1;
    const char *separator = "";
    putc_unlocked(is_object ? '{' : '[', writer->stream);
    for (size_t i = 0; i < node->size && writer->least_size <= SCBPF_JSON_LIMIT; i += step) {
        if (is_object && node->items[i]->overridden) {
            writer->overridden(writer->data, node->items[i]);
            continue;
        }
        fputs(separator, writer->stream);
        separator = ",";
        if (is_object) {
            writer->least_size += node->items[i]->size;
            write_string(writer->stream, node->items[i]);
            putc_unlocked(':', writer->stream);
        }
        write_value(writer, node->items[i + step - 1]);
    }
    putc_unlocked(is_object ? '}' : ']', writer->stream);
}

static void write_value(struct writer *writer, const struct node *node)
{
    const bool has_items = node->kind == NODE_ARRAY || node->kind == NODE_OBJECT;
    writer->least_size += has_items ? 2 : node->size + 1;
    if (has_items)
        write_items(writer, node);
    else if (node->kind == NODE_STRING)
        write_string(writer->stream, node);
    else
        fputs(node->text, writer->stream);
}

char *write_json(const struct node *root, size_t *size,
                 void (*overridden)(void *data, const struct node *key), void *data)
{
    char *text = NULL;
    struct writer writer = {need(open_memstream(&text, size)), 0, overridden, data};
    write_value(&writer, root);
    const bool failed = ferror(writer.stream);
    return need(fclose(writer.stream) == 0 && !failed ? text : NULL);
}
