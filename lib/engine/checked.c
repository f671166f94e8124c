/* Engine checked: direct's program, or libseccomp's if direct has none and the proof accepts it. */
#include <errno.h>

#include "compiler/direct.h"
#include "engine/engine.h"
#include "engine/export.h"
#include "engine/libseccomp.h"
#include "proof/prove.h"

/* -EOPNOTSUPP, with a reason, unless libseccomp has a program that the proof accepts. */
static int export_proved(const struct policy *policy, struct arena *arena, struct program *program,
                         struct text *reason)
{
    int result = scb_libseccomp_export(policy, arena, program, reason);
    if (result < 0)
        return result == -E2BIG ? -EOPNOTSUPP : result;
    struct report proof = {.arena = arena};
    result = scb_prove(program, NULL, policy, &proof);
    if (result != -EPROTO && result != -E2BIG)
        return result;
    scb_append(reason, "%s", proof.last->message);
    return -EOPNOTSUPP;
}

/* `refusal` holds direct's error, which stands if libseccomp does no better. */
static int fall_back(const struct policy *policy, struct arena *arena, struct report *refusal,
                     struct report *findings, struct program *program)
{
    struct text reason = {0};
    const int result = export_proved(policy, arena, program, &reason);
    if (result == -EOPNOTSUPP) {
        TRY(scb_report(findings, CODE_LIBSECCOMP_UNUSED, NULL,
                       "libseccomp is of no use as a fall-back: %s", reason.chars));
        scb_report_move(findings, refusal);
        return -E2BIG;
    }
    TRY(result);
    return scb_report(findings, CODE_LIBSECCOMP_FALLBACK, NULL,
                      "this is the program of libseccomp %s, proved; engine direct has none: %s",
                      scb_libseccomp_version_text(scb_libseccomp_version()).chars,
                      refusal->last->message);
}

int scb_generate_checked(const struct policy *policy, struct arena *arena, struct report *findings,
                         struct program *program)
{
    struct report own = {.arena = findings->arena};
    const int result = scb_generate_direct(policy, arena, &own, program);
    if (result == -E2BIG)
        return fall_back(policy, arena, &own, findings, program);
    scb_report_move(findings, &own);
    return result;
}
