#include "audit/audit.h"

#include "audit/auditor.h"

/* If nothing can, it is idle to list what programs would lack. */
static bool can_start(const struct auditor *auditor)
{
    return !always_denied(scb_summary_of(auditor, target_of(auditor), NAME_execve));
}

static int check_breakage(struct auditor *auditor)
{
    TRY(scb_check_start(auditor));
    return can_start(auditor) ? scb_check_successors(auditor) : 0;
}

static int check_ways_round(struct auditor *auditor)
{
    TRY(scb_check_other_abis(auditor));
    TRY(scb_check_wrong_arguments(auditor));
    TRY(scb_check_ignored_bits(auditor));
    TRY(scb_check_siblings(auditor));
    TRY(scb_check_sibling_values(auditor));
    TRY(scb_check_io_uring(auditor));
    TRY(scb_check_multiplexers(auditor));
    return scb_check_truncated_arguments(auditor);
}

/* The worst first. */
static int check_all(struct auditor *auditor)
{
    bool denies_nothing;
    TRY(scb_check_denies_nothing(auditor, &denies_nothing));
    TRY(check_breakage(auditor));
    TRY(check_ways_round(auditor));
    TRY(scb_check_fallbacks(auditor));
    if (can_start(auditor))
        TRY(scb_check_rare_calls(auditor));
    TRY(scb_note_pointers(auditor));
    TRY(scb_note_thread_kills(auditor));
    TRY(scb_note_missing_names(auditor));
    TRY(scb_note_unfiltered(auditor));
    return denies_nothing ? 0 : scb_note_exposure(auditor);
}

int scb_audit(struct stack *stack, const struct profile *profile, const struct software *runtime,
              struct report *report)
{
    TRY(scb_stack_analysable(stack, "the program", report));
    SCOPED_ARENA arena = {0};
    SCOPED_ARENA diagram_arena = {0};
    struct auditor auditor = {.stack = stack,
                              .profile = profile,
                              .runtime = runtime,
                              .report = report,
                              .incomplete = {.arena = report->arena},
                              .notes = {.arena = report->arena},
                              .arena = &arena,
                              .diagram_arena = &diagram_arena};
    TRY(scb_open_diagrams(&auditor));
    TRY(scb_summarise(&auditor));
    const int result = check_all(&auditor);
    scb_report_move(report, &auditor.incomplete);
    scb_report_move(report, &auditor.notes);
    return result;
}
