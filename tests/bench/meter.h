/* What the probe measures: meter_time.c gives nanoseconds, and meter_heap.c peak bytes. */
#pragma once

void meter_start(void);
double meter_stop(void);
