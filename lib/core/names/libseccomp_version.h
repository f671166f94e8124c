/* How one libseccomp is told from another. */
#pragma once

#include "base/text.h"
#include "syscall_table.h"

/* A bit for each name in the table that it knows. Distributions add some. */
enum { KNOWN_NAMES_SIZE = (TABLE_NAME_COUNT + 7) / 8 };

/* No release of libseccomp has a micro number this high, and scbpf's drop-in has none lower. */
enum { DROP_IN_MICRO = 1000 };

/* A version is major << 16 | minor << 8 | micro, or this for any build of the drop-in. */
enum { DROP_IN_VERSION = 0xffffff };

static inline struct text scb_libseccomp_version_text(uint32_t version)
{
    struct text text = {0};
    if (version == DROP_IN_VERSION)
        scb_append(&text, "scbpf-drop-in");
    else
        scb_append(&text, "%u.%u.%u", version >> 16, version >> 8 & 0xff, version & 0xff);
    return text;
}
