#include "files.h"

#include <errno.h>
#include <scbpf.h>
#include <stdlib.h>
#include <string.h>

#include "terminal.h"

bool read_input(struct input *input, const char *path)
{
    const bool piped = strcmp(path, "-") == 0;
    *input = (struct input){piped ? "<stdin>" : path, need(malloc(SCBPF_JSON_LIMIT + 1)), 0};
    FILE *stream = piped ? stdin : fopen(path, "rbe");
    if (stream)
        input->size = fread(input->data, 1, SCBPF_JSON_LIMIT + 1, stream);
    const bool read = stream && !ferror(stream);
    if (!read)
        complain("cannot read %s: %s", input->name, strerror(errno));
    if (stream && !piped)
        fclose(stream);
    return read;
}

void free_input(struct input *input)
{
    free(input->data);
    input->data = NULL;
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
