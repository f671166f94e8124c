/* The diagrams of an audit, and the limits on its work. */
#include "audit/auditor.h"
#include "base/limits.h"

/* Past this many nodes, the next step starts afresh. */
enum { NODES_KEPT = 1 << 16 };

int scb_open_diagrams(struct auditor *auditor)
{
    auditor->work += auditor->sets.bdds.steps;
    scb_arena_free(auditor->diagram_arena);
    auditor->sets = (struct sets){0};
    struct bdds *bdds = &auditor->sets.bdds;
    size_t masks[OPERAND_COUNT] = {0};
    scb_stack_count_masks(auditor->stack, masks);
    TRY(scb_bdds_init(bdds, LIMIT_AUDIT_STEP, auditor->diagram_arena));
    scb_bdds_order(bdds, masks);
    return scb_stack_subject(auditor->stack, bdds, &auditor->subject);
}

static int give_up_on(struct auditor *auditor, const struct summary *about)
{
    if (auditor->given_up[about->index])
        return 0;
    auditor->given_up[about->index] = true;
    return scb_add_finding(
        auditor,
        (struct finding){CODE_CHECK_INCOMPLETE, SCBPF_WARNING, scb_place_of(auditor, about, NULL),
                         "use fewer different masks and fewer overlapping conditions on it", NULL},
        "the conditions on %s are too complex to audit in full; the other syscalls are audited",
        about->name);
}

int scb_run_step(struct auditor *auditor, const struct summary *about,
                 int (*step)(struct auditor *auditor, void *data), void *data)
{
    struct bdds *bdds = &auditor->sets.bdds;
    if (auditor->work + bdds->steps > LIMIT_WORK || auditor->incomplete.count > LIMIT_AUDIT_GAPS)
        return FAIL(auditor->report, CODE_TOO_COMPLEX, NULL,
                    "the filter is too complex to audit within the work limit, at %s",
                    scb_culprit_text((struct culprit){about->abi, about->number}).chars);
    /* After one failure, less: a filter that is complex throughout is then soon refused. */
    const size_t steps = auditor->incomplete.count ? LIMIT_AUDIT_STEP / 4 : LIMIT_AUDIT_STEP;
    bdds->step_limit = bdds->steps + steps;
    int result = step(auditor, data);
    if (result == 0)
        result = bdds->error;
    if (result == -E2BIG)
        result = give_up_on(auditor, about);
    TRY(result);
    return bdds->error || bdds->nodes.count > NODES_KEPT ? scb_open_diagrams(auditor) : 0;
}

bdd scb_verdicts_at(struct auditor *auditor, const struct abi *abi, uint32_t number)
{
    return auditor->subject.ask(auditor->subject.self, abi->public.audit_arch, number).verdicts;
}

bdd scb_calls_of(struct auditor *auditor, const struct summary *summary,
                 bool (*test)(uint32_t verdict))
{
    return scb_calls_where(&auditor->sets, scb_verdicts_at(auditor, summary->abi, summary->number),
                           test, NULL);
}

struct sample scb_sample_at(struct auditor *auditor, const struct summary *summary,
                            struct sample call)
{
    const bdd verdicts = scb_verdicts_at(auditor, summary->abi, summary->number);
    if (!auditor->sets.bdds.error)
        call.verdict = scb_bdd_evaluate(&auditor->sets.bdds, verdicts, call.args);
    return call;
}

struct sample scb_sample(struct auditor *auditor, const struct summary *summary, bdd set)
{
    struct sample call = {0};
    if (!auditor->sets.bdds.error)
        scb_bdd_example(&auditor->sets.bdds, set, call.args);
    return scb_sample_at(auditor, summary, call);
}
