/* Names for the values of the arguments that profiles commonly test. */
#pragma once

#include "base/text.h"
#include "names/abi.h"

struct argument {
    const struct abi *abi;
    const char *syscall; /* NULL for a number without a name */
    unsigned index;
};

/* Such as "AF_VSOCK" or "CLONE_VM|CLONE_FS|0x11"; empty if no part of the value has a name. */
struct text scb_constant_text(struct argument argument, uint64_t value);

/* -ENOENT for a name that nothing has, and -EDOM for one of another argument. */
int scb_constant_find(struct argument argument, const char *name, uint64_t *value);
