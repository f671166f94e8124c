/* The second reading: conditions compare only the bits of an argument that the kernel reads. */
#pragma once

#include "policy/rule.h"

/* The syscall whose arguments some rules test, which may be a multiplexer. */
struct callee {
    const struct abi *abi;
    uint32_t name;
};

/* Whether a condition's value is the zero- or sign-extension of one that fits the bits `read`, to
 * 64 bits or to the ABI's. */
bool scb_value_fits(const struct condition *condition, uint64_t read, const struct abi *abi);

/* The result's value fits its bits: it is the low part of the original's, or else the result holds
 * for every call or for none. */
struct condition scb_condition_narrow(struct condition condition, struct callee callee);

/* Whether the condition plainly means the same in both readings. The proof checks each yes. */
bool scb_reads_alike(const struct condition *condition, struct callee callee);

/* These rewrite copies of the conditions. The rules of a list keep their positions. */
int scb_rule_narrow(struct rule *rule, const struct abi *abi, uint32_t name, struct arena *arena);
int scb_list_narrow(struct rule_list *list, struct callee callee, struct arena *arena);

/* Leaves out of a copy of the list the rules whose conditions all read alike. */
int scb_list_drop_alike(struct rule_list *list, struct callee callee,
                        bool (*reads_alike)(const struct condition *condition,
                                            struct callee callee),
                        struct arena *arena);

/* The first rule that matches a call in each reading, or NULL. */
struct judgement {
    const struct rule *on_registers, *as_read;
    bool second_decides; /* its kind of action is the stricter */
};

struct judgement scb_judge(struct rule_list list, struct callee callee, uint32_t otherwise,
                           const uint64_t args[ARG_COUNT]);
