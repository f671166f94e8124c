/* A filter context: the rules as they were added. The policy is made only when it is needed. */
#pragma once

#include "dropin/interface.h"
#include "policy/policy.h"

struct added_rule {
    uint32_t verdict;
    uint32_t abis; /* a bit for each abi_id that it applies to */
    /* A name's index in the table; or, if `is_number`, a native number that the table lacks. */
    uint32_t syscall;
    uint8_t condition_count;
    bool is_number;
};

/* What a transaction can take back. */
struct contents {
    uint32_t abis;
    VECTOR(struct added_rule) rules;
    VECTOR(struct condition) conditions; /* of one rule after another */
};

struct filter {
    uint32_t attributes[ATTRIBUTE_END];
    bool notifies; /* it was ever given NOTIFY, so its caller expects a listener */
    bool loaded;
    struct filter *next_retired;
    struct arena arena;
    struct contents contents;
    struct transaction *transaction; /* the innermost, or NULL */
    struct sock_fprog program;       /* from malloc; empty until it is made, and after a change */
};

static inline uint32_t abi_bit(const struct abi *abi)
{
    return 1U << abi->id;
}

/* A filter without architectures can only be given one, reset or released. */
static inline bool is_usable(const struct filter *filter)
{
    return filter && filter->contents.abis;
}

/* The kernel cannot always report both a listener and a thread that failed to sync. */
bool scb_filter_takes(const struct filter *filter, uint32_t action);

void scb_filter_changed(struct filter *filter);

/* Appends the rules of `from`, or nothing if memory runs out. */
int scb_contents_append(struct contents *contents, const struct contents *from,
                        struct arena *arena);

/* What since_2_6.c exports under libseccomp's names. */
int scb_transaction_start(struct filter *filter);
int scb_transaction_commit(struct filter *filter);
void scb_transaction_reject(struct filter *filter);
int scb_filter_precompute(struct filter *filter);
int scb_filter_export(struct filter *filter, void *buffer, size_t *size);

/* Drops the innermost transaction, and keeps its changes. */
void scb_transaction_end(struct filter *filter);

/* Allocates from the report's arena, and points into the filter. */
int scb_filter_policy(const struct filter *filter, enum reading reading, struct policy *policy,
                      struct report *report);

/* What a caller is told when a syscall has failed with this negative errno. */
int scb_filter_system_error(const struct filter *filter, int error);

/* The same for the result of compiling. */
static inline int compile_error(int result)
{
    if (result == 0 || result == -ENOMEM)
        return result;
    return result == -E2BIG ? -EINVAL : -EFAULT;
}
