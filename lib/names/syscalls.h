/* Syscall names and numbers. A slot is the rank of a number on its ABI; -1 means none. */
#pragma once

#include <string.h>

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

static inline int slot_of_name(const struct abi *abi, const char *name)
{
    const int index = scb_table_find(abi->column, name, strlen(name));
    return index < 0 ? -1 : scb_table_slots(abi->column)[index];
}

static inline const char *name_of_slot(const struct abi *abi, uint32_t slot)
{
    return scb_table_name(table_of(abi).rows[slot].name);
}

/* The first slot whose number is at least this one, or the table's count. */
uint32_t scb_slot_from(struct syscall_table table, uint32_t number);

bool scb_syscall_exists(const char *name); /* on any ABI */

/* A call that some ABIs also make through socketcall or ipc. */
enum multiplexer { MUX_SOCKETCALL, MUX_IPC, MUX_COUNT };
enum { MULTIPLEXED_COUNT = 32 };

struct multiplexed {
    char name[12];
    uint8_t multiplexer;
    uint8_t call; /* the multiplexer's argument 0 */
};

extern const struct multiplexed scb_multiplexed[MULTIPLEXED_COUNT];

const struct multiplexed *scb_multiplexed_find(const char *name);

static inline const char *multiplexer_name(unsigned multiplexer)
{
    return multiplexer == MUX_IPC ? "ipc" : "socketcall";
}
