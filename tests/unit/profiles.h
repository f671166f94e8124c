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
