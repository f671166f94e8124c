/* It has the shape of runc's, so that it is as long. runc orders the architectures at random. */
#include "stock/stub.h"

#include "bpf/program.h"
#include "names/errnos.h"
#include "names/verdict.h"

/* Written from its end backwards, so that every jump knows its distance. */
struct stub {
    struct sock_filter reversed[STUB_LIMIT];
    uint8_t length;
    uint32_t enosys;
};

static void prepend(struct stub *stub, uint16_t code, uint32_t k, unsigned jt, unsigned jf)
{
    stub->reversed[stub->length++] = (struct sock_filter){code, (uint8_t)jt, (uint8_t)jf, k};
}

/* Every name counts, even in a rule that is skipped. 0 if there is none. */
static uint32_t last_number(const struct stock *stock, const struct profile *profile,
                            const struct abi *abi)
{
    int last = 0;
    for (uint32_t i = 0; i < profile->entry_count; i++) {
        const struct entry *entry = &profile->entries[i];
        for (uint32_t j = 0; j < entry->name_count && !entry->left_out; j++) {
            const char *name = entry->names[j].text;
            const int number = name ? stock_number(stock, abi, name) : 0;
            last = number > last ? number : last;
        }
    }
    return (uint32_t)last;
}

/* x86_64 and x32 share a section. The last instruction of the stub returns ENOSYS. */
static void prepend_section(struct stub *stub, const struct abi *abi, uint32_t last,
                            uint32_t last_x32)
{
    prepend(stub, JA, stub->length, 0, 0);
    prepend(stub, JGT, last_x32 ? last_x32 : last, stub->length - 1U, 0);
    if (last && last_x32) {
        prepend(stub, JGT, last, stub->length - 1U, 1);
        prepend(stub, JSET, X32_BIT, 1, 0);
    } else if (abi->id == ABI_X86_64) {
        prepend(stub, JSET, X32_BIT, last != 0, last_x32 != 0);
    } else if (abi->family == ABI_S390) {
        /* Numbers that the kernel does not know arrive as syscall 0. */
        prepend(stub, RET, stub->enosys, 0, 0);
        prepend(stub, JEQ, 0, 0, 1);
    }
    prepend(stub, LD, offsetof(struct seccomp_data, nr), 0, 0);
}

static void write_stub(struct stub *stub, const struct stock *stock, const struct profile *profile)
{
    uint32_t abis = stock->runtime.stub_has_native ? 1U << profile->target->id : 0;
    for (size_t i = 0; i < profile->listed_count; i++)
        abis |= 1U << profile->listed[i];
    uint32_t last[ABI_COUNT];
    for (unsigned id = 0; id < ABI_COUNT; id++)
        last[id] = abis >> id & 1 ? last_number(stock, profile, &scb_abis[id]) : 0;
    if (abis >> ABI_X32 & 1)
        abis = (abis & ~(1U << ABI_X32)) | 1U << ABI_X86_64;

    uint8_t starts[ABI_COUNT] = {0}; /* from the end; without a section, the filter itself */
    prepend(stub, RET, stub->enosys, 0, 0);
    prepend(stub, JA, 1, 0, 0);
    for (unsigned id = 0; id < ABI_COUNT; id++) {
        const uint32_t last_x32 = id == ABI_X86_64 ? last[ABI_X32] : 0;
        if (abis >> id & 1 && (last[id] || last_x32)) {
            prepend_section(stub, &scb_abis[id], last[id], last_x32);
            starts[id] = stub->length;
        }
    }
    prepend(stub, JA, stub->length, 0, 0);
    for (unsigned id = 0; id < ABI_COUNT; id++)
        if (abis >> id & 1)
            prepend(stub, JEQ, scb_abis[id].public.audit_arch, stub->length - starts[id], 0);
    prepend(stub, LD, offsetof(struct seccomp_data, arch), 0, 0);
}

size_t make_stub(const struct stock *stock, const struct profile *profile,
                 struct sock_filter stub[STUB_LIMIT])
{
    if (!stock->runtime.adds_stub ||
        leniency(profile->default_verdict) >= leniency(SECCOMP_RET_TRACE))
        return 0;
    struct stub written = {.enosys = SECCOMP_RET_ERRNO | scb_enosys(profile->target)};
    write_stub(&written, stock, profile);
    for (size_t i = 0; i < written.length; i++)
        stub[i] = in_order_of(profile->target, written.reversed[written.length - 1 - i]);
    return written.length;
}
