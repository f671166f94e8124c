/* Puts rules in canonical order. */
#pragma once

#include "policy/rule.h"

/* Sorts by slot, and within a slot so that the first rule that matches is the one that wins.
 * Duplicates go. The result is the same however rules that cannot conflict were arranged.
 * -E2BIG if that takes too much work. */
int scb_order_rules(struct rule *rules, size_t *count, uint64_t width, struct arena *arena);
