/* Where a stock runtime's filter differs from the profile, and why. */
#pragma once

#include "stock/stock.h"

enum faults {
    ALL_FAULTS,
    LOST_RULES, /* only what is looser, and not for bits that the kernel ignores */
};

/* Compares the filter exactly with the profile, judged on its registers alone. Adds the warning
 * `runtime-looser` and the note `runtime-stricter`. This replaces the context's diagnostics. */
void find_stock_faults(struct scbpf_context *context, const struct stock *stock,
                       const struct profile *profile, const struct stock_filter *filter,
                       enum faults wanted, struct report *report);
