#include "audit/audit.h"

#include "audit/auditor.h"

static int find_faults(struct auditor *auditor)
{
    TRY(scb_check_start(auditor));
    TRY(scb_check_other_abis(auditor));
    TRY(scb_check_wrong_arguments(auditor));
    TRY(scb_check_wide_arguments(auditor));
    TRY(scb_check_siblings(auditor));
    TRY(scb_check_io_uring(auditor));
    TRY(scb_check_multiplexers(auditor));
    return scb_check_fallbacks(auditor);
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
                              .arena = &arena,
                              .diagram_arena = &diagram_arena};
    TRY(scb_open_diagrams(&auditor));
    TRY(scb_survey(&auditor));

    bool denies_nothing;
    TRY(scb_check_denies_nothing(&auditor, &denies_nothing));
    TRY(find_faults(&auditor));
    struct report notes = {.arena = report->arena};
    auditor.report = &notes;
    int result = scb_note_missing_names(&auditor);
    if (result == 0)
        result = scb_note_unfiltered(&auditor);
    if (result == 0 && !denies_nothing)
        result = scb_note_exposure(&auditor);
    scb_report_move(report, &auditor.incomplete);
    scb_report_move(report, &notes);
    return result;
}
