#include <time.h>

#include "bench/meter.h"

#ifndef METER_CLOCK
#define METER_CLOCK CLOCK_MONOTONIC
#endif

static struct timespec started;

void meter_start(void)
{
    /* The first call pays for binding and for mapping the clock. */
    clock_gettime(METER_CLOCK, &started);
    clock_gettime(METER_CLOCK, &started);
}

double meter_stop(void)
{
    struct timespec now;
    clock_gettime(METER_CLOCK, &now);
    return (double)(now.tv_sec - started.tv_sec) * 1e9 + (double)(now.tv_nsec - started.tv_nsec);
}
