#include "names/arguments.h"

#include "argument_table.h"

static const struct table_signature *signature_of(const struct abi *abi, int name)
{
    static const struct table_signature unknown = {.count = -1};
    if (name < 0 || name >= TABLE_NAME_COUNT)
        return &unknown;
    return scb_table_signature(abi->column, (size_t)name);
}

struct declared_argument scb_declared_argument(const struct abi *abi, int name, unsigned index)
{
    const unsigned full = abi->public.bits;
    if (index >= SYSCALL_ARGUMENTS)
        return (struct declared_argument){.bits = full};
    const struct table_argument *argument = &signature_of(abi, name)->arguments[index];
    const bool is_narrow = argument->bits && argument->bits < full;
    return (struct declared_argument){scb_table_argument_name(argument),
                                      is_narrow ? argument->bits : full, argument->is_signed};
}

unsigned scb_argument_count(const struct abi *abi, int name)
{
    const int count = signature_of(abi, name)->count;
    return count < 0 ? SYSCALL_ARGUMENTS : (unsigned)count;
}

unsigned scb_argument_position(const struct abi *abi, int name, unsigned index)
{
    /* Each name is stored once, so equal names are equal pointers. */
    const char *wanted = scb_declared_argument(&scb_abis[ABI_X86_64], name, index).name;
    for (unsigned position = 0; wanted && position < SYSCALL_ARGUMENTS; position++)
        if (scb_declared_argument(abi, name, position).name == wanted)
            return position;
    return index;
}
