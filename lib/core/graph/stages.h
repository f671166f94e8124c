/* Plans how a syscall's rules are tried in both readings, with as few stages as are needed. */
#pragma once

#include "bpf/outline.h"
#include "policy/narrow.h"

/* Fills in all but the stages' links. Most lists get one stage. */
void scb_plan_stages(struct plan *plan, struct rule_list list, struct callee callee,
                     uint32_t otherwise);
