/* Conditions that compare only the bits that count. */
#pragma once

#include "author/conditions.h"
#include "policy/narrow.h"

/* Appends rules for a call's rule. A denial then also takes the calls that differ from its own in
 * ignored bits alone; any other rule loses those that differ so from one that it does not match. */
void add_tightened(rule_vector *out, const struct rule *rule, struct callee callee, bool is_denial,
                   struct arena *arena);
