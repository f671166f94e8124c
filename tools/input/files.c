#include "input/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "cli/terminal.h"

const char *name_of_file(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static char *read_stream(struct arena *arena, FILE *stream, size_t limit, size_t *size)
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
    char *data = ferror(stream) ? NULL : need(scb_copy_text(arena, buffer, *size));
    free(buffer);
    errno = error;
    return data;
}

char *load_file(struct arena *arena, const char *path, size_t limit, size_t *size)
{
    const bool piped = strcmp(path, "-") == 0;
    FILE *stream = piped ? stdin : fopen(path, "rbe");
    if (stream)
        protect_input(stream, name_of_file(path));
    char *data = stream ? read_stream(arena, stream, limit, size) : NULL;
    if (!data)
        complain("cannot read %s: %s", name_of_file(path), strerror(errno));
    if (stream && !piped)
        fclose(stream);
    return data;
}

bool names_process(const char *operand)
{
    return strncmp(operand, PROCESS_PREFIX, strlen(PROCESS_PREFIX)) == 0;
}
