#pragma once

#include <stddef.h>

/* Like qsort, for items of at most SORT_ITEM_LIMIT bytes. glibc's may call sysinfo, which a filter
 * that is already loaded need not allow. */
enum { SORT_ITEM_LIMIT = 32 };
void scb_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#define SORT(items, count, compare)                                                                \
    do {                                                                                           \
        _Static_assert(sizeof *(items) <= SORT_ITEM_LIMIT, "too large to sort");                   \
        scb_sort(items, count, sizeof *(items), compare);                                          \
    } while (0)
