/* The syscalls that a profile names, each with what the linter keeps for it. */
#pragma once

#include "policy/rulebook.h"
#include "proof/bdd.h"

struct syscall {
    const struct abi *abi; /* the first covered one that has it */
    struct ruling ruling;
    bool has_ruling;
    uint32_t first_verdict;
    bool mixed_verdicts; /* among all the rules that bear on it, whether they count or not */
    bool any_of;

    /* For the linter's use. */
    bool analysed;
    bool noted;
    bdd verdicts;
};

struct syscall_index {
    const struct profile *profile;
    struct rulebook book;
    const struct abi *abis[FAMILY_LIMIT];
    size_t abi_count;
    struct syscall **by_name;
};

int scb_index_syscalls(struct syscall_index *index, const struct profile *profile,
                       struct arena *arena);

/* Gives NULL if no covered ABI has the name, or no selected entry gives it. */
int scb_index_find(const struct syscall_index *index, int name, struct syscall **syscall);

/* The first covered ABI on which a call also goes through a multiplexer, or NULL. */
const struct abi *scb_index_multiplexing(const struct syscall_index *index,
                                         const struct multiplexed *call);
