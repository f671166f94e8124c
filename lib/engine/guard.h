/* Keeps from libseccomp the rules on which it would hang, crash or take minutes. The library may
 * not fork to contain it. */
#pragma once

#include "policy/policy.h"

/* If not, `reason` gets the end of a sentence about libseccomp, which names the syscall. */
bool scb_safe_for_libseccomp(const struct policy *policy, struct text *reason);
