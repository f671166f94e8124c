#include "input/content.h"

#include <ctype.h>
#include <endian.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* No profile is shorter. */
enum { SHORTEST_ENCODING = 32 };

static void set_decoded(struct content *content, const void *data, size_t size)
{
    content->text = (struct span){data, size};
    content->origin.is_encoded = true;
}

static void decode_url(struct content *content)
{
    const char *at = strchr(content->text.data, ',');
    if (strncmp(content->text.data, "data:", strlen("data:")) != 0 || !at)
        return;
    char *decoded = TAKE(content->origin.arena, char, content->text.size);
    size_t size = 0;
    for (at++; *at; at++) {
        const bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        decoded[size++] = (char)(is_escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    set_decoded(content, decoded, size);
}

static bool decode_base64(struct content *content)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/= \r\n";
    const struct span text = content->text;
    if (text.size < SHORTEST_ENCODING || strspn(text.data, alphabet) != text.size)
        return false;
    uint8_t *decoded = TAKE(content->origin.arena, uint8_t, BASE64_DECODE_LENGTH(text.size) + 1);
    struct base64_decode_ctx decoder;
    size_t size;
    base64_decode_init(&decoder);
    if (!base64_decode_update(&decoder, &size, decoded, text.size, text.data))
        return false;
    set_decoded(content, decoded, size);
    return true;
}

static bool unpack_gzip(struct content *content, size_t *room)
{
    enum { WITH_GZIP_HEADER = 16 };
    const struct span text = content->text;
    if (text.size < SHORTEST_ENCODING || memcmp(text.data, "\x1f\x8b\x08", 3) != 0)
        return false;
    /* gzip ends with the size of what it holds. */
    uint32_t size;
    memcpy(&size, (const char *)text.data + text.size - sizeof size, sizeof size);
    size = le32toh(size);
    content->is_packed = true;
    if (size > *room)
        return false;
    *room -= size;
    Bytef *unpacked = TAKE(content->origin.arena, Bytef, (size_t)size + 1);
    z_stream stream = {
        .next_in = text.data, .avail_in = (uInt)text.size, .next_out = unpacked, .avail_out = size};
    if (inflateInit2(&stream, WITH_GZIP_HEADER + MAX_WBITS) != Z_OK)
        out_of_memory();
    content->is_packed = inflate(&stream, Z_FINISH) != Z_STREAM_END || stream.avail_in;
    inflateEnd(&stream);
    if (!content->is_packed)
        set_decoded(content, unpacked, size);
    return !content->is_packed;
}

struct content content_of(const struct node *string, size_t *room)
{
    enum { OPTION_SIZE = sizeof "seccomp=" - 1 };
    const struct origin *outer = string->source->origin;
    struct content content = {{string->text, string->size},
                              {outer->arena, outer->file, .string = string},
                              .is_option = strncmp(string->text, "seccomp=", OPTION_SIZE) == 0 ||
                                           strncmp(string->text, "seccomp:", OPTION_SIZE) == 0};
    if (content.is_option) {
        content.text = (struct span){string->text + OPTION_SIZE, string->size - OPTION_SIZE};
        content.origin.skipped = OPTION_SIZE;
        return content;
    }
    decode_url(&content);
    while (decode_base64(&content) || unpack_gzip(&content, room))
        continue;
    return content;
}
