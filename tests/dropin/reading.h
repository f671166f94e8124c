/* A plain reading of what a filter was given, apart from the library's. */
#pragma once

#include <scbpf.h>
#include <seccomp.h>

enum { MOST_RULES = 40 };

struct written_rule {
    const char *name; /* or NULL for a bare number */
    int number;
    uint32_t action;
    unsigned count;
    struct scmp_arg_cmp args[3];
    uint32_t abis;
};

/* A set of ABIs has a bit for each index of scbpf_abi_at(). No two actions may be of one kind. */
struct reading {
    uint32_t default_action, foreign_action, abis;
    int rule_count;
    struct written_rule rules[MOST_RULES];
};

/* The syscalls that it knows how to read. */
extern const char *const reading_names[9];

size_t abi_count(void);
struct reading new_reading(uint32_t default_action);
void set_covered(struct reading *reading, size_t abi, bool covered);
void write_rule(struct reading *reading, struct written_rule rule);
void merge_readings(struct reading *reading, const struct reading *other);

bool meets_in_a_multiplexer(const char *name);

/* Whether an earlier rule with another action bears on the same syscall. */
bool may_overlap(const struct reading *reading, const struct written_rule *rule);

/* Judged twice, or else on the registers alone. */
uint32_t read_verdict(const struct reading *reading, const struct scbpf_call *call, bool twice);
