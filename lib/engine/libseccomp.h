/* Everything that calls libseccomp. */
#pragma once

#include "bpf/program.h"
#include "policy/policy.h"

/* Why a syscall's rules were not given to libseccomp. */
enum withheld {
    GIVEN,
    WITHHELD_UNKNOWN, /* it does not know the name */
    WITHHELD_SHAPE,   /* it may never return, or corrupt its heap */
    WITHHELD_REFUSED, /* it returned an error */
};

struct export
{
    uint8_t *withheld[FAMILY_LIMIT]; /* an enum withheld, by slot */
    struct program program;
    struct text trouble; /* why there is no program */
    bool by_mishap;      /* the cause lies in this process, not in the policy */
};

/* Compiles `count` of the policy's ABIs, from `first`, into one program. At most `conditions` go
 * to each ABI. -EOPNOTSUPP, with `trouble`, if libseccomp fails. */
int scb_libseccomp_export(const struct policy *policy, size_t first, size_t count,
                          size_t conditions, struct arena *arena, struct export *export);

/* major << 16 | minor << 8 | micro */
uint32_t scb_libseccomp_version(void);
struct text scb_libseccomp_version_text(uint32_t version);

/* A bit for each name in the table that libseccomp knows. Distributions add some. */
enum { KNOWN_NAMES_SIZE = (TABLE_NAME_COUNT + 7) / 8 };
void scb_libseccomp_known_names(uint8_t bits[KNOWN_NAMES_SIZE]);
