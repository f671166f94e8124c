/* Everything that calls libseccomp. */
#pragma once

#include "bpf/program.h"
#include "engine/offer.h"
#include "names/libseccomp_version.h"

struct export
{
    struct program program;
    struct text trouble; /* why there is no program */
    bool by_mishap;      /* the cause lies in this process, not in the policy */
};

/* Compiles the offers for `count` ABIs into one program, and marks in them what libseccomp
 * refuses. -EOPNOTSUPP, with `trouble`, if it makes no program. */
int scb_libseccomp_export(struct offers *abis, size_t count, uint32_t default_verdict,
                          struct arena *arena, struct export *export);

/* Whether it has a number for the syscall on this ABI. */
bool scb_libseccomp_knows(const struct abi *abi, const char *name);

/* Why it is of no use when its version is DROP_IN_VERSION. */
#define ONLY_THE_DROP_IN "the libseccomp that is loaded is scbpf's own drop-in"

uint32_t scb_libseccomp_version(void);
void scb_libseccomp_known_names(uint8_t bits[KNOWN_NAMES_SIZE]);
