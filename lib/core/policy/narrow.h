/* The option `narrow`: conditions compare only the bits of an argument that the kernel reads. */
#pragma once

#include "policy/rule.h"

/* Rewrites a rule for the syscall whose arguments it tests, which may be a multiplexer. Every
 * value then fits its condition's bits. */
int scb_rule_narrow(struct rule *rule, const struct abi *abi, uint32_t name, struct arena *arena);
