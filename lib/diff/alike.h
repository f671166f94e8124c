/*
 * Two programs that make the same tests of a call's arguments, in the same order and to the same
 * ends, agree on it. Seeing that takes no diagram, which for a long chain may be out of reach.
 */
#pragma once

#include "stack/stack.h"

/* Replaces the subjects of two stacks with ones that are both silent wherever the code is alike.
 * Nothing changes unless each stack is one program. */
int scb_skip_alike(const struct stack stacks[2], struct bdds *bdds, struct subject subjects[2]);
