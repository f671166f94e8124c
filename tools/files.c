#include "files.h"

#include <errno.h>
#include <scbpf.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"
#include "terminal.h"

const char *name_of_file(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static char *read_stream(struct pool *pool, FILE *stream, size_t limit, size_t *size)
{
    char *buffer = NULL;
    size_t room = 0;
    for (*size = 0; *size == room && room <= limit;) {
        room = 4 * room + 32768;
        room = room > limit ? limit + 1 : room;
        buffer = need(realloc(buffer, room));
        *size += fread(buffer + *size, 1, room - *size, stream);
    }
    const int error = errno;
    char *data = ferror(stream) ? NULL : take_copy(pool, buffer, *size);
    free(buffer);
    errno = error;
    return data;
}

char *read_file(struct pool *pool, const char *path, size_t limit, size_t *size)
{
    const bool piped = strcmp(path, "-") == 0;
    FILE *stream = piped ? stdin : fopen(path, "rbe");
    if (stream)
        protect_input(stream, name_of_file(path));
    char *data = stream ? read_stream(pool, stream, limit, size) : NULL;
    if (!data)
        complain("cannot read %s: %s", name_of_file(path), strerror(errno));
    if (stream && !piped)
        fclose(stream);
    return data;
}

void free_input(struct input *input)
{
    if (input->pool)
        free_pool(input->pool);
    free(input->pool);
    *input = (struct input){0};
}

bool names_process(const char *operand)
{
    return strncmp(operand, PROCESS_PREFIX, strlen(PROCESS_PREFIX)) == 0;
}

bool is_raw_program(const struct input *input)
{
    return input->size >= 2 && (!input->data[0] || !input->data[1]);
}

char *to_base64(const void *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    char *text = need(calloc(size / 3 * 4 + 5, 1));
    char *out = text;
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (i + j < size ? bytes[i + j] : 0U);
        for (size_t j = 0; j < 4; j++)
            *out++ = (char)(i + j <= size ? digits[group >> (18 - 6 * j) & 63] : '=');
    }
    return text;
}
