/* How one libseccomp is told from another. */
#pragma once

#include "base/text.h"
#include "syscall_table.h"

/* A bit for each name in the table that it knows. Distributions add some. */
enum { KNOWN_NAMES_SIZE = (TABLE_NAME_COUNT + 7) / 8 };

/* A version is major << 16 | minor << 8 | micro. */
static inline struct text scb_libseccomp_version_text(uint32_t version)
{
    struct text text = {0};
    scb_append(&text, "%u.%u.%u", version >> 16, version >> 8 & 0xff, version & 0xff);
    return text;
}
