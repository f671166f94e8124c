#include "cli/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int out_of_memory_status = EXIT_FAILURE;

void give_up(const char *cause)
{
    fprintf(stderr, "scbpf: %s\n", cause);
    exit(out_of_memory_status);
}

void out_of_memory(void)
{
    give_up("out of memory");
}

void *need(void *pointer)
{
    if (!pointer)
        out_of_memory();
    return pointer;
}

void free_pointer(void *variable)
{
    void *pointer;
    memcpy(&pointer, variable, sizeof pointer);
    free(pointer);
}

int must(int result)
{
    if (result == -ENOMEM)
        out_of_memory();
    return result;
}

char *vtext_of(const char *format, va_list values)
{
    char *text;
    return need(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *text_of(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = vtext_of(format, values);
    va_end(values);
    return text;
}
