/* Puts rules in the order in which they are tried. */
#pragma once

#include "policy/narrow.h"

/* Sorts rules by syscall, and lets the rungs of each ladder trade places: tightest bound first. */
int scb_order_ladders(struct rule *rules, size_t count, struct arena *arena);

/* Sorts one syscall's rules so that the first that matches is the one that wins. Duplicates go.
 * The result is the same however rules that cannot conflict were arranged. -E2BIG if that takes
 * too much work. Given `callee`, the order is right for the narrowed rules too. */
int scb_order_rules(struct rule *rules, size_t *count, uint64_t width, const struct callee *callee,
                    struct arena *arena);
