#include "cli/table.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cli/memory.h"

struct row {
    const char *name;
    void *value;
};

static int compare_rows(const void *a, const void *b)
{
    return strcmp(((const struct row *)a)->name, ((const struct row *)b)->name);
}

void **slot_of(struct table *table, const char *name)
{
    struct row **found = tfind(&(struct row){name, NULL}, &table->root, compare_rows);
    if (found)
        return &(*found)->value;
    const size_t size = strlen(name) + 1;
    struct row *row = need(malloc(sizeof *row + size));
    *row = (struct row){memcpy(row + 1, name, size), NULL};
    need(tsearch(row, &table->root, compare_rows));
    return &row->value;
}

void free_table(struct table *table)
{
    tdestroy(table->root, free);
    table->root = NULL;
}
