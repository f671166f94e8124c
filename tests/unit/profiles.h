/* Shorthand for writing profiles in tests; pass the result through json(). */
#pragma once

#include "support/harness.h"

#define PROFILE(action, rules) "{'defaultAction':'SCMP_ACT_" #action "','syscalls':[" rules "]}"
#define PROFILE_WITH(action, members, rules)                                                       \
    "{'defaultAction':'SCMP_ACT_" #action "'," members "'syscalls':[" rules "]}"
#define RULE(name, action) "{'names':['" #name "'],'action':'SCMP_ACT_" #action "'}"
#define RULE_WITH(name, action, members)                                                           \
    "{'names':['" #name "'],'action':'SCMP_ACT_" #action "'" members "}"
#define ERRNO_RET(number) ",'errnoRet':" #number
#define IF(conditions) ",'args':[" conditions "]"
#define ARG(index, op, value) "{'index':" #index ",'op':'SCMP_CMP_" #op "','value':" #value "}"
#define MASKED(index, mask, bits)                                                                  \
    "{'index':" #index ",'op':'SCMP_CMP_MASKED_EQ','value':" #mask ",'valueTwo':" #bits "}"
#define X86_FAMILY "'architectures':['SCMP_ARCH_X86_64','SCMP_ARCH_X86','SCMP_ARCH_X32'],"
#define X86_64 TARGET(.abi = "x86_64")
#define KILL_IF(action, conditions)                                                                \
    "{'names':['kill'],'action':'SCMP_ACT_" #action "'" IF(conditions) "}"

/* Two syscalls with rules in common, and each with one of its own on a later argument. */
#define COMMON_RULES(name)                                                                         \
    RULE_WITH(name, ALLOW, IF(ARG(0, EQ, 1) "," ARG(1, EQ, 3)))                                    \
    "," RULE_WITH(name, ALLOW, IF(ARG(1, EQ, 5) "," ARG(2, EQ, 7)))
#define WITH_OWN_RULE(name, value)                                                                 \
    COMMON_RULES(name) "," RULE_WITH(name, ALLOW, IF(ARG(4, EQ, value)))
#define SHARED_END PROFILE(ERRNO, WITH_OWN_RULE(ioctl, 9) "," WITH_OWN_RULE(prctl, 11))
