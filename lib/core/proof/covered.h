/*
 * Takes out the rules that others cover, which need no code and can make diagrams explode. A rule
 * goes only once diagrams have shown that the rest give every call the same verdict, so a program
 * that is proved against the result is proved against the policy.
 */
#pragma once

#include "policy/policy.h"

/* Leaves `*policy` as it is, or points it to a copy with fewer rules. */
int scb_drop_covered_rules(const struct policy **policy, struct arena *arena);
