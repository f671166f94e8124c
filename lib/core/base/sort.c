#include "base/sort.h"

#include <stdalign.h>
#include <string.h>

/* Shellsort. It needs no memory, and with these gaps at most count^1.5 steps. */
void scb_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    char *bytes = items;
    size_t gap = 1;
    while (gap < count / 3)
        gap = 3 * gap + 1;
    for (; gap; gap /= 3) {
        for (size_t i = gap; i < count; i++) {
            alignas(max_align_t) char held[SORT_ITEM_LIMIT];
            memcpy(held, bytes + i * size, size);
            size_t at = i;
            for (; at >= gap && compare(bytes + (at - gap) * size, held) > 0; at -= gap)
                memcpy(bytes + at * size, bytes + (at - gap) * size, size);
            memcpy(bytes + at * size, held, size);
        }
    }
}
