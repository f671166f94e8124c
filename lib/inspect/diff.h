/* Compares two programs that come from anywhere. */
#pragma once

#include "base/report.h"
#include "names/abi.h"

int scb_diff(const struct abi *abi, const struct span bytes[2],
             void (*each)(void *data, const struct scbpf_difference *difference), void *data,
             struct report *report);
