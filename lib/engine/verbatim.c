/* Engine libseccomp: hands out libseccomp's own bytes, and says where they contradict the profile.
 */
#include <errno.h>

#include "base/limits.h"
#include "compiler/direct.h"
#include "engine/engine.h"
#include "engine/export.h"
#include "proof/prove.h"

struct warnings {
    struct report *findings;
    const struct abi *target;
    bool warned[TABLE_NAME_COUNT + 1]; /* the last stands for numbers without a name */
};

/* One warning for each syscall, whichever ABIs it is wrong on. */
static int warn(void *data, const struct counterexample *example)
{
    struct warnings *warnings = data;
    const struct scbpf_call *call = &example->call;
    const struct abi *abi = scb_abi_of_call(call->audit_arch, call->number);
    size_t name = TABLE_NAME_COUNT;
    if (scb_syscall_name(abi, call->number)) {
        const struct syscall_table table = table_of(abi);
        name = table.rows[scb_slot_from(table, call->number)].name;
    }
    if (warnings->warned[name])
        return 0;
    warnings->warned[name] = true;
    return scb_report(warnings->findings, CODE_LIBSECCOMP_WRONG, NULL,
                      "in libseccomp's program, %s",
                      scb_counterexample_text(example, warnings->target).chars);
}

/* Recommends the other engines only after trying them. */
static int refuse(const struct policy *policy, enum code code, const char *reason,
                  struct report *findings)
{
    SCOPED_ARENA arena = {0};
    struct report ignored = {.arena = &arena};
    struct program program;
    const int result = scb_generate_direct(policy, &arena, &ignored, &program);
    if (result == -ENOMEM)
        return result;
    return FAIL(findings, code, NULL, "libseccomp cannot be used: %s; %s", reason,
                result == 0 ? "engines checked and direct compile this profile"
                            : "engine direct refuses this profile too");
}

int scb_generate_verbatim(const struct policy *policy, const struct target *target,
                          struct arena *arena, struct report *findings, struct program *program)
{
    if (target->enosys)
        return refuse(policy, CODE_ENGINE_REFUSED, "it has no enosys option", findings);
    if (target->reading == READING_NARROW)
        return refuse(policy, CODE_ENGINE_REFUSED, "it has no narrow option", findings);
    struct text reason = {0};
    int result = scb_libseccomp_export(policy, arena, program, &reason);
    if (result == -EOPNOTSUPP || result == -E2BIG)
        return refuse(policy, result == -E2BIG ? CODE_PROGRAM_TOO_LONG : CODE_ENGINE_REFUSED,
                      reason.chars, findings);
    TRY(result);

    struct warnings warnings = {findings, target->abi, {0}};
    result = scb_find_counterexamples(program, policy, LIMIT_WORK, warn, &warnings);
    if (result == -E2BIG)
        return refuse(policy, CODE_TOO_COMPLEX,
                      "its program is too complex to check within the work limit", findings);
    return result;
}
