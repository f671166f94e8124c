/* Names of ABIs, syscalls, verdicts and diagnostics. */
#include <stdio.h>

#include "base/report.h"
#include "explain/constants.h"
#include "names/syscalls.h"
#include "names/verdict.h"

static const struct scbpf_abi *public_of(const struct abi *abi)
{
    return abi ? &abi->public : NULL;
}

const char *scbpf_diagnostic_code(size_t index)
{
    return scb_code_at(index);
}

const struct scbpf_abi *scbpf_abi_find(const char *name)
{
    return public_of(scb_abi_find(name));
}

const struct scbpf_abi *scbpf_abi_at(size_t index)
{
    return index < ABI_COUNT ? &scb_abis[index].public : NULL;
}

const struct scbpf_abi *scbpf_abi_of_call(uint32_t audit_arch, uint32_t number)
{
    return public_of(scb_abi_of_call(audit_arch, number));
}

bool scbpf_abi_related(const struct scbpf_abi *a, const struct scbpf_abi *b)
{
    return a && b && abi_of(a)->family == abi_of(b)->family;
}

int scbpf_syscall_number(const struct scbpf_abi *abi, const char *name, uint32_t *number)
{
    if (!abi || !name || !number)
        return -EINVAL;
    const int slot = slot_of_name(abi_of(abi), name);
    if (slot < 0)
        return -ENOENT;
    *number = table_of(abi_of(abi)).rows[slot].number;
    return 0;
}

const char *scbpf_syscall_name(const struct scbpf_abi *abi, uint32_t number)
{
    return scb_syscall_name(abi_of(abi), number);
}

const char *scbpf_syscall_nearest(const char *name)
{
    return name ? scb_syscall_nearest(name) : NULL;
}

static struct argument argument_of(const struct scbpf_abi *abi, uint32_t number, unsigned index)
{
    return (struct argument){abi_of(abi), scbpf_syscall_name(abi, number), index};
}

int scbpf_argument_value(const struct scbpf_abi *abi, uint32_t number, unsigned index,
                         const char *name, uint64_t *value)
{
    if (!abi || !name || !value)
        return -EINVAL;
    return scb_constant_find(argument_of(abi, number, index), name, value);
}

const char *scbpf_argument_text(const struct scbpf_abi *abi, uint32_t number, unsigned index,
                                uint64_t value, char text[SCBPF_ARGUMENT_SIZE])
{
    snprintf(text, SCBPF_ARGUMENT_SIZE, "%.*s", SCBPF_ARGUMENT_SIZE - 1,
             scb_constant_text(argument_of(abi, number, index), value).chars);
    return text;
}

const char *scbpf_verdict_text(const struct scbpf_abi *abi, uint32_t verdict,
                               char text[SCBPF_VERDICT_SIZE])
{
    snprintf(text, SCBPF_VERDICT_SIZE, "%.*s", SCBPF_VERDICT_SIZE - 1,
             scb_verdict_text(abi_or_native(abi), verdict).chars);
    return text;
}
