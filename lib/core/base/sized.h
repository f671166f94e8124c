/* Reading a caller's struct that begins with its size, and may come from another release. */
#pragma once

#include <errno.h>
#include <string.h>

/* Fills `ours` from `theirs`, which may be NULL. A size of 0 means the first release's. Members
 * that this release does not know must be zero: ignoring one could give a wrong filter. */
static inline int read_sized(void *ours, size_t our_size, size_t first_size, const void *theirs)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return 0;
    size_t size;
    memcpy(&size, theirs, sizeof size);
    if (size == 0)
        size = first_size;
    if (size < first_size || size > 4096)
        return -EINVAL;
    for (size_t i = our_size; i < size; i++)
        if (((const char *)theirs)[i])
            return -EINVAL;
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return 0;
}

/* `last` is the last member that the struct had in the first release. */
#define READ_SIZED(ours, last, theirs)                                                             \
    read_sized(ours, sizeof *(ours), (size_t)((char *)(&(ours)->last + 1) - (char *)(ours)), theirs)
