/* A profile, plus or minus a few calls. */
#pragma once

#include "author/publish.h"
#include "names/syscalls.h"

enum wish { NO_WISH, WISH_ALLOW, WISH_DENY };

/* Each name with a wish leaves every rule, for whatever target, and gets one without conditions.
 * Complains when it returns false. */
bool adjust(struct document *document, enum wish wishes[TABLE_NAME_COUNT],
            struct publisher *publisher, struct arena *arena);
