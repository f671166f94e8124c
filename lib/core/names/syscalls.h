/* Syscall names and numbers. A slot is the rank of a number on its ABI; -1 means none. */
#pragma once

#include <string.h>

#include "base/text.h"
#include "names/abi.h"

struct syscall_table {
    const struct table_row *rows; /* by slot */
    uint32_t count;
};

static inline struct syscall_table table_of(const struct abi *abi)
{
    struct syscall_table table;
    table.rows = scb_table_rows(abi->column, &table.count);
    return table;
}

/* `name` is an index in the table of names, or -1. */
static inline int slot_of_index(const struct abi *abi, int name)
{
    return name < 0 ? -1 : scb_table_slots(abi->column)[name];
}

static inline int slot_of_name(const struct abi *abi, const char *name)
{
    return slot_of_index(abi, scb_table_find(abi->column, name, strlen(name)));
}

static inline const char *name_of_slot(const struct abi *abi, uint32_t slot)
{
    return scb_table_name(table_of(abi).rows[slot].name);
}

/* The first slot whose number is at least this one, or the table's count. */
uint32_t scb_slot_from(struct syscall_table table, uint32_t number);

/* The index of a number's name, or -1. */
static inline int name_of_number(struct syscall_table table, uint32_t number)
{
    /* Numbers mostly run on without gaps. */
    uint32_t slot = number - table.rows->number;
    if (slot >= table.count || table.rows[slot].number != number)
        slot = scb_slot_from(table, number);
    return slot < table.count && table.rows[slot].number == number ? table.rows[slot].name : -1;
}

/* NULL if the ABI is, or has no such number. */
const char *scb_syscall_name(const struct abi *abi, uint32_t number);

/* The name on any ABI that is nearest to a misspelt one, or NULL. */
const char *scb_syscall_nearest(const char *name);

/* The syscall that a message blames. The ABI is NULL if there is none. */
struct culprit {
    const struct abi *abi;
    uint32_t number;
};

/* Such as "ioctl on x86_64". */
struct text scb_culprit_text(struct culprit culprit);

/* The index of a name that any ABI has, or -1. */
int scb_name_find(const char *name);

/* The same, and quick for the names that this ABI's hash has. One look-up serves every ABI: a fresh
 * process pays for each hash table that it touches. */
static inline int scb_name_index(const struct abi *abi, const char *name)
{
    const int index = scb_table_find(abi->column, name, strlen(name));
    return index < 0 ? scb_name_find(name) : index;
}

/* A call that some ABIs also make through socketcall or ipc. */
enum { MULTIPLEXED_COUNT = 32 };

struct multiplexed {
    uint16_t name, multiplexer; /* indexes in the table of names */
    uint8_t call;               /* the multiplexer's argument 0 */
};

extern const struct multiplexed scb_multiplexed[MULTIPLEXED_COUNT];

const struct multiplexed *scb_multiplexed_find(int name);

static inline bool is_multiplexer(uint32_t name)
{
    return name == NAME_socketcall || name == NAME_ipc;
}
