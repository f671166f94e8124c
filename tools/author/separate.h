/* From a list in which the first match wins, to rules whose order does not matter. */
#pragma once

#include "author/conditions.h"

/* Leaves out the rules that decide no call otherwise than the rest, or `otherwise`, would. If all
 * calls get one verdict, a rule without conditions is left. A rule may test an argument twice. */
struct rule_list without_idle_rules(struct rule_list list, uint32_t otherwise, struct arena *arena);

enum separation {
    ALL_APART,
    VERDICTS_APART, /* rules of one verdict may overlap, which takes far fewer */
};

/* Rules for the calls that do not get `otherwise`. Calls that have no spelling, or would need too
 * many rules, are left to that. */
struct rule_list separate(struct rule_list list, uint32_t otherwise, enum separation separation,
                          struct arena *arena);
