/* Remedies that depend on what was written. */
#pragma once

#include "json/value.h"

/* What a text is that is plainly something else than JSON, and what to do; NULL otherwise. */
struct foreign {
    const char *what, *remedy;
};
const struct foreign *scb_json_foreign(struct span text);

/* These amend the error that was just reported, and return it, or -ENOMEM. The first is for JSON
 * that breaks at this offset. */
int scb_advise_on_syntax(struct span text, size_t offset, int error, struct report *report);

/* For a condition's value that was refused, in case it is negative. */
int scb_advise_on_value(const struct value *value, const char *op, int error,
                        struct report *report);
