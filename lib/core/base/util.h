/* Small helpers that every stage uses. */
#pragma once

#include <errno.h>
#include <stddef.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* Keeps a function's large variables out of its caller's frame: a thread may have little stack. */
#define OWN_FRAME __attribute__((noinline))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* Returns a negative result to the caller. Cleanup is scoped, so nothing is skipped. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const int try_result = (call);                                                             \
        if (try_result < 0)                                                                        \
            return try_result;                                                                     \
    } while (0)

/* -1, 0 or 1, for qsort. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Bytes that someone else owns. */
struct span {
    const void *data;
    size_t size;
};

/* For interfaces that take a writable pointer and only read through it. */
static inline void *unconst(const void *pointer)
{
    return (union {
               const void *in;
               void *out;
           }){pointer}
        .out;
}

static inline void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Moves a descriptor out of a SCOPED_FD variable. */
static inline int take_fd(int *fd)
{
    const int taken = *fd;
    *fd = -1;
    return taken;
}

#define SCOPED_FD __attribute__((cleanup(close_fd))) int
