#include "base/codec.h"

#include <errno.h>
#include <string.h>

static bool make_room(struct writer *writer, size_t size)
{
    if (!writer->failed && RESERVE(writer->arena, &writer->bytes, size) < 0)
        writer->failed = true;
    return !writer->failed;
}

void scb_put_number(struct writer *writer, uint64_t number)
{
    if (writer->bytes.capacity - writer->bytes.count < 10 && !make_room(writer, 10))
        return;
    uint8_t *out = writer->bytes.items + writer->bytes.count;
    for (; number > 0x7f; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    writer->bytes.count = (size_t)(out - writer->bytes.items);
}

void scb_put_bytes(struct writer *writer, struct span bytes)
{
    scb_put_number(writer, bytes.size);
    if (!bytes.size || !make_room(writer, bytes.size))
        return;
    memcpy(writer->bytes.items + writer->bytes.count, bytes.data, bytes.size);
    writer->bytes.count += bytes.size;
}

void scb_put_text(struct writer *writer, const char *text)
{
    scb_put_bytes(writer, (struct span){text, text ? strlen(text) + 1 : 0});
}

int scb_written(const struct writer *writer, struct span *bytes)
{
    *bytes = (struct span){writer->bytes.items, writer->bytes.count};
    return writer->failed ? -ENOMEM : 0;
}

static const uint8_t *advance(struct reader *reader, size_t size)
{
    const uint8_t *start = reader->rest.data;
    reader->rest = (struct span){start + size, reader->rest.size - size};
    return start;
}

uint64_t scb_get_number(struct reader *reader, uint64_t most)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && reader->rest.size; shift += 7) {
        const uint8_t byte = *advance(reader, 1);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        if (number <= most)
            return number;
        break;
    }
    reader->failed = true;
    return 0;
}

struct span scb_get_bytes(struct reader *reader)
{
    const size_t size = (size_t)scb_get_number(reader, SIZE_MAX);
    if (size > reader->rest.size)
        reader->failed = true;
    if (reader->failed)
        return (struct span){"", 0};
    return (struct span){advance(reader, size), size};
}

const char *scb_get_text(struct reader *reader)
{
    const struct span bytes = scb_get_bytes(reader);
    if (!bytes.size)
        return NULL;
    if (strnlen(bytes.data, bytes.size) == bytes.size - 1)
        return bytes.data;
    reader->failed = true;
    return NULL;
}

bool scb_same_bytes(struct span a, struct span b)
{
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}
