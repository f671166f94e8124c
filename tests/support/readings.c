#include "support/readings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/scratch.h"

struct view on_registers(const struct scbpf_abi *abi)
{
    return (struct view){.abi_bits = abi->bits};
}

/* The table has one name for ABIs that differ only in byte order. */
static const char *column_of(const char *abi)
{
    static const char *const twins[][2] = {{"mipsel", "mips"},
                                           {"mipsel64", "mips64"},
                                           {"mipsel64n32", "mips64n32"},
                                           {"ppc64le", "ppc64"},
                                           {"sheb", "sh"}};
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++)
        if (strcmp(abi, twins[i][0]) == 0)
            return twins[i][1];
    return abi;
}

/* `abis` is at the comma before the last field of a row. */
static bool lists(const char *abis, const char *column)
{
    for (; *abis != '\n'; abis += 1 + strcspn(abis + 1, " \n"))
        if (strcspn(abis + 1, " \n") == strlen(column) &&
            strncmp(abis + 1, column, strlen(column)) == 0)
            return true;
    return false;
}

/* The arguments in the syscall's row, which a comma ends. */
static const char *declaration_of(const struct scbpf_abi *abi, const char *syscall)
{
    static const char *table;
    if (!table)
        table = read_file(ARGUMENTS_TABLE, NULL);
    char start[64];
    snprintf(start, sizeof start, "\n%s,", syscall);
    for (const char *row = table; (row = strstr(row, start));) {
        row += strlen(start);
        if (lists(strchr(row, ','), column_of(abi->name)))
            return row;
    }
    return ",";
}

struct view as_kernel_reads(const struct scbpf_abi *abi, const char *syscall)
{
    struct view view = on_registers(abi);
    const char *at = syscall ? declaration_of(abi, syscall) : ",";
    for (int i = 0; i < 6; i++) {
        at += strcspn(at, ":,");
        const unsigned bits = *at == ':' ? (unsigned)strtoul(++at + 1, NULL, 10) : 64;
        view.read_bits[i] = bits < abi->bits ? bits : abi->bits;
    }
    return view;
}

static uint64_t low_bits(uint64_t value, unsigned bits)
{
    return bits == 64 ? value : value % (UINT64_C(1) << bits);
}

bool condition_holds(struct model_condition condition, const uint64_t args[6], struct view view)
{
    const unsigned read = view.read_bits[condition.index];
    const unsigned bits = read ? read : view.abi_bits;
    uint64_t b =
        condition.op == MASKED_EQ ? condition.value_two & condition.value : condition.value;
    const uint64_t extended = (uint64_t)((int64_t)(b << (64 - bits)) >> (64 - bits));
    if (!read || b == extended || b == low_bits(extended, view.abi_bits))
        b = low_bits(b, bits);
    const uint64_t a = low_bits(args[condition.index], bits);
    const bool results[] = {
        a != b, (a < b), a <= b, a == b, a >= b, (a > b), (a & condition.value) == b};
    return results[condition.op];
}
