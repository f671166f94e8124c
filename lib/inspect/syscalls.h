/* A profile's rules, regrouped by the syscall that they name. */
#pragma once

#include "policy/policy.h"
#include "proof/bdd.h"

struct syscall {
    const struct abi *abi; /* the first covered one that has it */
    struct mention *first, *last;
    const struct entry *unconditional; /* the first, if any survives */
    bool mixed_verdicts;
    bool any_of;

    /* For the linter's use. */
    bool analysed;
    bool noted;
    struct rule_list rules;
    bdd verdicts;
};

struct mention {
    struct mention *next;
    const struct multiplexed *call; /* if a multiplexer inherits the rule from this call */
    uint32_t entry;
};

struct syscall_index {
    const struct profile *profile;
    const struct abi *abis[FAMILY_LIMIT];
    size_t abi_count;
    struct syscall **by_name;
};

int scb_index_syscalls(struct syscall_index *index, const struct profile *profile,
                       struct arena *arena);

/* NULL if no covered ABI has it, or no selected entry names it. */
struct syscall *scb_index_find(const struct syscall_index *index, const struct name *name);

/* NULL also if it has no rule of its own. Without an unconditional one, it inherits mentions. */
struct syscall *scb_index_multiplexer(const struct syscall_index *index,
                                      const struct multiplexed *call);

/* The first covered ABI on which a call also goes through a multiplexer, or NULL. */
const struct abi *scb_index_multiplexing(const struct syscall_index *index,
                                         const struct multiplexed *call);
