/* Engine checked: direct's program, or libseccomp's if direct has none and the proof accepts it. */
#include <errno.h>

#include "compiler/direct.h"
#include "engine/engine.h"
#include "engine/whole.h"
#include "proof/prove.h"

/* More than a comparison gets, since the alternative is no filter at all. */
#define FALL_BACK_TIME MILLISECONDS(2000)

/* -EOPNOTSUPP, with the reason in export->trouble, unless libseccomp has a proved program. */
static int export_proved(const struct policy *policy, struct arena *arena, struct export *export)
{
    int result = scb_export_whole(policy, FALL_BACK_TIME, arena, export);
    if (result < 0)
        return result == -E2BIG ? -EOPNOTSUPP : result;
    struct report proof = {.arena = arena};
    result = scb_prove(&export->program, NULL, policy, &proof);
    if (result != -EPROTO && result != -E2BIG)
        return result;
    scb_append(&export->trouble, "%s", proof.last->message);
    return -EOPNOTSUPP;
}

/* `refusal` holds direct's error, which stands if libseccomp does no better. */
static int fall_back(const struct policy *policy, struct arena *arena, struct report *refusal,
                     struct report *findings, struct program *program)
{
    struct export export;
    const int result = export_proved(policy, arena, &export);
    if (result == -EOPNOTSUPP) {
        TRY(scb_report(findings, CODE_LIBSECCOMP_UNUSED, NULL,
                       "libseccomp is of no use as a fall-back: %s", export.trouble.chars));
        scb_report_move(findings, refusal);
        return -E2BIG;
    }
    TRY(result);
    *program = export.program;
    return scb_report(findings, CODE_LIBSECCOMP_FALLBACK, NULL,
                      "this is the program of libseccomp %s, proved; engine direct has none: %s",
                      scb_libseccomp_version_text(scb_libseccomp_version()).chars,
                      refusal->last->message);
}

int scb_generate_checked(const struct policy *policy, const struct target *target,
                         struct arena *arena, struct report *findings, struct report *mishaps,
                         struct program *program)
{
    struct report own = {.arena = findings->arena};
    const int result = scb_generate_direct(policy, arena, &own, program);
    if (result == -E2BIG)
        return fall_back(policy, arena, &own, findings, program);
    scb_report_move(findings, &own);
    TRY(result);
    return target->notes_unread ? 0 : scb_compare_with_libseccomp(policy, findings, mishaps);
}
