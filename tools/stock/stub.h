/* The instructions that runc puts before libseccomp's program: ENOSYS for every number above the
 * highest that the profile names. */
#pragma once

#include <linux/filter.h>

#include "stock/calls.h"

enum { STUB_LIMIT = 4 + 6 * ABI_COUNT };

/* In the target's byte order. Returns the length, which is 0 if the runtime adds none. */
size_t make_stub(const struct stock *stock, const struct profile *profile,
                 struct sock_filter stub[STUB_LIMIT]);
