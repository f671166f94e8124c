/* Hands out libseccomp's own bytes, and says where they contradict the profile. */
#include <errno.h>

#include "base/limits.h"
#include "bpf/validate.h"
#include "engine/engine.h"
#include "engine/libseccomp.h"
#include "proof/prove.h"

/* For each ABI. Few programs with more would fit the kernel, and none with fewer comes near the
 * size at which libseccomp corrupts its heap. */
enum { CONDITION_BUDGET = 2048 };

struct warner {
    struct report *findings;
    const struct abi *target;
    bool warned[TABLE_NAME_COUNT + 1]; /* the last stands for numbers without a name */
};

static int refuse_withheld(const struct policy *policy, const struct export *export,
                           struct report *findings)
{
    for (size_t i = 0; i < policy->abi_count; i++) {
        const struct abi_policy *part = &policy->abis[i];
        for (uint32_t slot = 0; slot < part->table.count; slot++) {
            const uint8_t withheld = export->withheld[i][slot];
            if (withheld == WITHHELD_SHAPE || withheld == WITHHELD_REFUSED)
                return FAIL(findings, CODE_ENGINE_REFUSED, NULL,
                            "libseccomp %s the rules for %s on %s; the default engine, checked, "
                            "compiles them",
                            withheld == WITHHELD_SHAPE ? "may hang or crash on" : "refuses",
                            name_of_slot(part->abi, slot), part->abi->public.name);
        }
    }
    return 0;
}

/* One warning for each syscall, whichever ABIs it is wrong on. */
static int warn(void *data, const struct counterexample *example)
{
    struct warner *warner = data;
    const struct scbpf_call *call = &example->call;
    const struct scbpf_abi *abi = scbpf_abi_of_call(call->audit_arch, call->number);
    size_t name = TABLE_NAME_COUNT;
    if (scbpf_syscall_name(abi, call->number)) {
        const struct syscall_table table = table_of(abi_of(abi));
        name = table.rows[scb_slot_from(table, call->number)].name;
    }
    if (warner->warned[name])
        return 0;
    warner->warned[name] = true;
    return scb_report(warner->findings, CODE_LIBSECCOMP_WRONG, NULL, "in libseccomp's program, %s",
                      scb_counterexample_text(example, warner->target).chars);
}

int scb_generate_verbatim(const struct policy *policy, const struct target *target,
                          struct arena *arena, struct report *findings, struct program *program)
{
    if (target->enosys)
        return FAIL(findings, CODE_ENGINE_REFUSED, NULL,
                    "libseccomp has no enosys option; the default engine, checked, has");
    struct export export;
    int result =
        scb_libseccomp_export(policy, 0, policy->abi_count, CONDITION_BUDGET, arena, &export);
    if (result == -EOPNOTSUPP)
        return FAIL(findings, CODE_ENGINE_REFUSED, NULL,
                    "libseccomp cannot compile this, unlike the default engine, checked: %s",
                    export.trouble.chars);
    TRY(result);
    TRY(refuse_withheld(policy, &export, findings));
    *program = export.program;
    if (!scb_analysable(program, &export.trouble))
        return FAIL(findings,
                    program->length > BPF_MAXINSNS ? CODE_PROGRAM_TOO_LONG : CODE_ENGINE_REFUSED,
                    NULL, "libseccomp's program is unusable: %s; try the default engine, checked",
                    export.trouble.chars);

    struct warner warner = {findings, target->abi, {0}};
    result = scb_find_counterexamples(program, policy, LIMIT_WORK, warn, &warner);
    if (result == -E2BIG)
        return FAIL(findings, CODE_TOO_COMPLEX, NULL,
                    "libseccomp's program is too complex to check within the work limit; try the "
                    "default engine, checked");
    return result;
}
