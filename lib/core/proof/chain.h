/*
 * Proves a chain link by link, so that no diagram holds more than one link's rules.
 *
 * A diagram may end in a stop, which stands for whatever the program does from that instruction
 * on. The claim about a link is: for the calls that meet the assumed conditions, the code from
 * there gives the verdict of the first matching rule among its own and those of the later links,
 * and otherwise goes where the chain ends. If the link's code equals its own rules, with a stop
 * at the next link where none matches, that claim follows from the same claim about the next.
 */
#pragma once

#include "bpf/outline.h"
#include "policy/narrow.h"
#include "proof/machine.h"

/* The stops for a machine: every link. NULL when memory runs out. */
bool *scb_outline_stops(const struct outline *outline, size_t length, struct arena *arena);

/* Puts a syscall's rules in the chain's order, which may only rearrange neighbours that have one
 * verdict. -ENOLINK if it does anything else. */
int scb_chain_arrange(const struct chain *chain, struct rule_list *rules, struct arena *arena);

/* Whether the stages are well formed, and lie within so many rules. */
bool scb_chain_fits(const struct chain *chain, size_t rule_count);

/* Whether the code at the first link of a chain that fits does what its stages say. `otherwise`
 * must be an end. The machine must serve no other purpose. */
bool scb_chain_holds(struct machine *machine, const struct chain *chain, struct rule_list rules,
                     struct callee callee, bdd otherwise);
