/*
 * Checks a plan against the rule that a call is judged twice. Written apart from graph/stages.c.
 *
 * In each reading, a call's first match lies in one run of rules of a kind, or it has none. The
 * plan holds if, for every pair of such outcomes that a call can have, its stages come to the
 * verdict of the stricter kind, and between two of a kind to that on the registers.
 */
#pragma once

#include "bpf/outline.h"
#include "policy/narrow.h"

struct run_of_rules {
    uint32_t first, end;
    uint32_t verdict; /* the first rule's */
    bool has_one_verdict;
    /* By reading: a call that matches one of these rules in it does so in the other too. */
    bool carries_over[2];
};

struct outcomes {
    struct rule_list list;
    struct run_of_rules runs[ACTION_KINDS + 1]; /* the last stands for no match */
    size_t count;                               /* 0 if there are too many */
};

void scb_outcomes_of(struct outcomes *outcomes, struct rule_list list, struct callee callee,
                     uint32_t otherwise);

bool scb_stages_hold(const struct outcomes *outcomes, const struct stage *stages, size_t count);
