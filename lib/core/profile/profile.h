/* A profile that has been checked and resolved for one target, still in its author's order. */
#pragma once

#include "base/report.h"
#include "names/arguments.h"

enum { ARG_COUNT = 6 };

enum op { OP_NE, OP_LT, OP_LE, OP_EQ, OP_GE, OP_GT, OP_MASKED_EQ };

struct condition {
    uint64_t value;    /* for OP_MASKED_EQ, the mask */
    uint64_t expected; /* for OP_MASKED_EQ, within the mask; otherwise 0 */
    uint8_t index;
    uint8_t op;
    bool inherited; /* a multiplexer's masked test of the call's number, from rule 7 */
    uint8_t bits;   /* how many of the argument's it compares; 0 unless it has been narrowed */
};

static inline uint64_t compared_bits(const struct condition *condition)
{
    return condition->bits ? UINT64_MAX >> (64 - condition->bits) : UINT64_MAX;
}

struct name {
    const char *text; /* NULL where the JSON has null */
    int index;        /* in the table of names; -1 if no ABI has it */
};

/* What an "includes" or "excludes" asks of the container and the kernel. */
struct gate {
    uint64_t capabilities;
    uint32_t kernel; /* 0 if it asks nothing */
};

struct gates {
    struct gate includes, excludes;
    bool never; /* on this architecture, neither of those can select the rule */
};

/* An element of "syscalls". */
struct entry {
    struct name *names;
    struct condition *conditions; /* sorted by index, unless any_of */
    const char *left_out;         /* why a template does not select it, or NULL */
    const struct gates *gates;    /* NULL if it is for every target */
    const struct node *node;      /* NULL unless it was read from a text */
    struct node *const *name_nodes;
    uint32_t name_count;
    uint32_t condition_count;
    uint32_t verdict;
    bool any_of;   /* an index is repeated, so each condition stands alone */
    bool singular; /* the last name came from "name" */
};

static inline const struct gates *gates_of(const struct entry *entry)
{
    static const struct gates none;
    return entry->gates ? entry->gates : &none;
}

/* What loading needs beside the program. No part of the key. */
struct loading {
    uint32_t flags;
    const char *listener_path;
    const char *listener_metadata;
};

struct profile {
    const struct path *root;
    const struct abi *target;
    uint32_t abis; /* a bit for each abi_id that the filter covers */
    /* Each abi_id that the profile lists, once and in its order; those of other kernels too. */
    uint8_t listed[ABI_COUNT];
    uint8_t listed_count;
    uint32_t default_verdict;
    struct entry *entries;
    uint32_t entry_count;
    struct loading loading;
    uint64_t capabilities; /* that selected a template's rules */
    uint32_t min_kernel;   /* the newest that a template mentions */
    enum reading reading;  /* the target's */
    bool in_config;        /* read from a bundle's config.json */
    bool no_new_privs;     /* which sets noNewPrivileges */
};

/* Allocates from the report's arena, and keeps no pointer into the input. */
int scb_read_structs(struct profile *profile, const struct scbpf_profile *given,
                     const struct abi *target, enum reading reading, struct report *report);

/* The ABIs that the filter covers, the target first. Returns how many. */
size_t scb_covered_abis(const struct profile *profile, const struct abi *abis[FAMILY_LIMIT]);

/* As a profile spells them. A bit that no profile can ask for has no name: NULL. */
const char *scb_flag_name(uint32_t bit);
const char *scb_operator_name(enum op op);
int scb_operator_find(const char *name); /* an enum op, or -1 */

#define ENTRY_PATH(profile, index)                                                                 \
    ELEMENT_AT(MEMBER((profile)->root, "syscalls"), index, (profile)->entries[index].node)

static inline const struct node *name_node(const struct entry *entry, size_t name)
{
    return entry->name_nodes ? entry->name_nodes[name] : NULL;
}

/* The path of an entry's name. */
#define NAME_PATH(profile, entry, name)                                                            \
    ((profile)->entries[entry].singular && (name) + 1 == (profile)->entries[entry].name_count      \
         ? MEMBER(ENTRY_PATH(profile, entry), "name")                                              \
         : ELEMENT_AT(MEMBER(ENTRY_PATH(profile, entry), "names"), name,                           \
                      name_node(&(profile)->entries[entry], name)))
