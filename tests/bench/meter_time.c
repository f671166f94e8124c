#include <time.h>

#include "bench/meter.h"

static struct timespec started;

void meter_start(void)
{
    /* The first call pays for binding and for mapping the clock. */
    clock_gettime(CLOCK_MONOTONIC, &started);
    clock_gettime(CLOCK_MONOTONIC, &started);
}

double meter_stop(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)(now.tv_sec - started.tv_sec) * 1e9 + (double)(now.tv_nsec - started.tv_nsec);
}
