/* What a policy says, as diagrams. Written apart from lib/graph, so that each checks the other. */
#pragma once

#include "policy/policy.h"
#include "proof/region.h"

/* The calls that a rule matches. */
bdd scb_rule_calls(struct bdds *bdds, const struct rule *rule, const struct abi *abi);

/* The verdict of the first rule that matches, or `otherwise`. */
bdd scb_rules_verdicts(struct bdds *bdds, struct rule_list list, const struct abi *abi,
                       uint32_t otherwise);

struct meaning {
    struct bdds *bdds;
    const struct policy *policy;
};

/* The `ask` of a subject. */
struct region scb_meaning_ask(void *self, uint32_t arch, uint32_t number);
