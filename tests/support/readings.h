/* The two readings of a condition, apart from the library's, for the tests' models. */
#pragma once

#include <scbpf.h>

/* In libseccomp's order, less one. */
enum model_op { NE, LT, LE, EQ, GE, GT, MASKED_EQ };

struct model_condition {
    unsigned index;
    enum model_op op;
    uint64_t value, value_two;
};

/* How conditions see one syscall's arguments. */
struct view {
    unsigned abi_bits;
    unsigned read_bits[6]; /* all 0 for the registers */
};

struct view on_registers(const struct scbpf_abi *abi);

/* The widths are those of gperf/arguments.csv. The syscall may be NULL. */
struct view as_kernel_reads(const struct scbpf_abi *abi, const char *syscall);

bool condition_holds(struct model_condition condition, const uint64_t args[6], struct view view);

static inline int32_t rank(uint32_t verdict)
{
    return (int32_t)verdict >> 16;
}

static inline uint32_t judged_twice(uint32_t first, uint32_t second)
{
    return rank(second) < rank(first) ? second : first;
}
