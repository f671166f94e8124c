/* Values by name. It exits if memory runs out. */
#pragma once

/* Start it as {0}. */
struct table {
    void *root;
};

#define SCOPED_TABLE __attribute__((cleanup(free_table))) struct table

/* The place of a name's value, which is NULL at first. */
void **slot_of(struct table *table, const char *name);
void free_table(struct table *table);
