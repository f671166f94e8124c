/* A syscall's arguments as the kernel declares them. `name` is an index in the table of names. */
#pragma once

#include "names/abi.h"

enum { SYSCALL_ARGUMENTS = 6 };

/* What conditions compare. docs/meaning.md has the rule for both. */
enum reading {
    READING_REGISTERS, /* as libseccomp does */
    READING_NARROW,    /* only the bits that the kernel reads */
    READING_BOTH,      /* the stricter kind of action wins; else the verdict on the registers */
};

struct declared_argument {
    const char *name; /* the kernel's; NULL if unknown or absent */
    unsigned bits;    /* how many the kernel reads; all of the ABI's if unknown or absent */
    bool is_signed;
};

struct declared_argument scb_declared_argument(const struct abi *abi, int name, unsigned index);

/* How many the syscall takes. That is SYSCALL_ARGUMENTS, too, if it is not known. */
unsigned scb_argument_count(const struct abi *abi, int name);

/* Where an ABI has the argument that x86_64 has at `index`; `index` itself if names do not tell. */
unsigned scb_argument_position(const struct abi *abi, int name, unsigned index);
