/* Stands in front of glibc's allocator, for every library in the process. */
#include <malloc.h>

#include "bench/meter.h"

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void real_free(void *memory) __asm__("__libc_free");

static size_t held, at_start, peak;

static void *counted(void *memory)
{
    held += malloc_usable_size(memory);
    peak = held > peak ? held : peak;
    return memory;
}

void *malloc(size_t size)
{
    return counted(real_malloc(size));
}

void *calloc(size_t nmemb, size_t size)
{
    return counted(real_calloc(nmemb, size));
}

void *realloc(void *ptr, size_t size)
{
    held -= malloc_usable_size(ptr);
    return counted(real_realloc(ptr, size));
}

void free(void *ptr)
{
    held -= malloc_usable_size(ptr);
    real_free(ptr);
}

void meter_start(void)
{
    at_start = peak = held;
}

double meter_stop(void)
{
    return (double)(peak - at_start);
}
