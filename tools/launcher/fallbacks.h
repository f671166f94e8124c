/* The log of the times that a launcher ran the stock runtime. It lies where a reboot clears it. */
#pragma once

#include <time.h>

#include "base/text.h"

/* Never fails, allocates or waits. The reason is one line. */
void log_fallback(const char *runtime, const char *reason);

struct fallbacks {
    size_t count;
    time_t last_time;
    struct text last_reason;
};

/* Those in root's log and the caller's own. */
struct fallbacks fallbacks_since(const char *runtime, struct timespec start);
