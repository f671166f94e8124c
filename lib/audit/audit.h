/* Looks for the ways in which a filter does not do what its author wanted. */
#pragma once

#include "profile/profile.h"
#include "software/software.h"
#include "stack/stack.h"

/* `profile` is the one that the stack was compiled from, or NULL. `runtime` may be NULL too. The
 * findings go to the report, the worst first. */
int scb_audit(struct stack *stack, const struct profile *profile, const struct software *runtime,
              struct report *report);
