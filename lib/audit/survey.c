/* What the filter does with each syscall of the target's family. */
#include "audit/auditor.h"
#include "names/errnos.h"

const struct standing *scb_standing(const struct auditor *auditor, const struct abi *abi,
                                    uint32_t name)
{
    const int slot = slot_of_index(abi, (int)name);
    for (size_t i = 0; slot >= 0 && i < auditor->survey_count; i++)
        if (auditor->surveys[i].abi == abi && auditor->surveys[i].standings[slot].known)
            return &auditor->surveys[i].standings[slot];
    return NULL;
}

bool scb_is_enosys(const struct abi *abi, uint32_t verdict)
{
    return verdict == (SECCOMP_RET_ERRNO | scb_enosys(abi));
}

bool scb_singled_out(const struct auditor *auditor, const struct standing *standing)
{
    if (!standing || !standing->may_be_denied)
        return false;
    if (standing->read)
        return true;
    /* ENOSYS asks the caller to use another call, unless it is a deny-list's way to deny. */
    const uint32_t verdict = standing->denied.verdict;
    if (scb_is_enosys(standing->abi, verdict) &&
        (!runs(auditor->default_verdict) || scb_has_fallback(standing->index)))
        return false;
    return verdict != auditor->default_verdict ||
           (auditor->profile && auditor->denials[standing->index].kind != AT_ROOT);
}

static int take_standing(struct auditor *auditor, void *data)
{
    struct standing *standing = data;
    struct sets *sets = &auditor->sets;
    const bdd verdicts = scb_verdicts_at(auditor, standing->abi, standing->number);
    const bdd running = scb_calls_where(sets, verdicts, runs, &standing->read);
    const bdd denied = scb_calls_where(sets, verdicts, denies, NULL);
    TRY(sets->bdds.error);
    standing->may_run = running != BDD_NONE;
    standing->may_be_denied = denied != BDD_NONE;
    standing->may_be_stopped = running != BDD_ALL;
    scb_bdd_example(&sets->bdds, running, standing->running.args);
    scb_bdd_example(&sets->bdds, denied, standing->denied.args);
    standing->running.verdict = scb_bdd_evaluate(&sets->bdds, verdicts, standing->running.args);
    standing->denied.verdict = scb_bdd_evaluate(&sets->bdds, verdicts, standing->denied.args);
    standing->known = true;
    return 0;
}

static bool too_complex_on_target(const struct auditor *auditor, uint32_t name)
{
    const struct abi *target = target_of(auditor);
    return auditor->survey_count && slot_of_index(target, (int)name) >= 0 &&
           !scb_standing(auditor, target, name);
}

static int survey_abi(struct auditor *auditor, const struct abi *abi)
{
    const struct syscall_table table = table_of(abi);
    struct standing *standings = NEW(auditor->arena, struct standing, table.count);
    if (!standings)
        return -ENOMEM;
    bool anything_runs = false;
    for (uint32_t slot = 0; slot < table.count; slot++) {
        struct standing *standing = &standings[slot];
        *standing = (struct standing){.abi = abi,
                                      .name = name_of_slot(abi, slot),
                                      .index = table.rows[slot].name,
                                      .number = table.rows[slot].number};
        if (!too_complex_on_target(auditor, standing->index))
            TRY(scb_attempt(auditor, standing, take_standing, standing));
        anything_runs |= standing->may_run;
    }
    if (anything_runs || abi == target_of(auditor))
        auditor->surveys[auditor->survey_count++] = (struct survey){abi, standings, table.count};
    return 0;
}

static bool is_plainly_denied(const struct standing *standing)
{
    return standing->may_be_denied && !standing->read;
}

static uint32_t commonest_denial(const struct standing *standings, uint32_t count)
{
    uint32_t commonest = SECCOMP_RET_KILL_THREAD;
    size_t most = 0;
    for (const struct standing *a = standings; a < standings + count; a++) {
        size_t same = 0;
        for (const struct standing *b = a; is_plainly_denied(a) && b < standings + count; b++)
            same += is_plainly_denied(b) && b->denied.verdict == a->denied.verdict;
        if (same > most) {
            most = same;
            commonest = a->denied.verdict;
        }
    }
    return commonest;
}

/* A number between two syscalls shows a program's default, unless it lies among the high ones to
 * which runc's stub gives ENOSYS. */
static int infer_default(struct auditor *auditor, void *unused)
{
    (void)unused;
    const struct survey *survey = &auditor->surveys[0];
    const struct standing *standings = survey->standings;
    uint32_t count = survey->count;
    while (count && is_plainly_denied(&standings[count - 1]) &&
           scb_is_enosys(survey->abi, standings[count - 1].denied.verdict))
        count--;
    for (uint32_t slot = 0; slot + 1 < count; slot++) {
        const uint32_t next = standings[slot].number + 1;
        if (next == standings[slot + 1].number)
            continue;
        const bdd verdicts = scb_verdicts_at(auditor, survey->abi, next);
        auditor->default_verdict =
            scb_bdd_evaluate(&auditor->sets.bdds, verdicts, (const uint64_t[OPERAND_COUNT]){0});
        return 0;
    }
    auditor->default_verdict = commonest_denial(standings, count);
    return 0;
}

static int read_profile(struct auditor *auditor)
{
    const struct profile *profile = auditor->profile;
    auditor->default_verdict = profile->default_verdict;
    auditor->denials = NEW(auditor->arena, struct place, TABLE_NAME_COUNT);
    if (!auditor->denials)
        return -ENOMEM;
    for (uint32_t number = profile->entry_count; number-- > 0;) {
        const struct entry *entry = &profile->entries[number];
        if (entry->left_out || !denies(entry->verdict))
            continue;
        for (uint32_t i = entry->name_count; i-- > 0;) {
            const int name = entry->names[i].text ? scb_name_find(entry->names[i].text) : -1;
            if (name >= 0)
                auditor->denials[name] =
                    (struct place){.kind = AT_NAME, .entry = number, .name = i};
        }
    }
    return scb_rulebook_of(&auditor->book, profile, profile->reading, auditor->arena);
}

int scb_survey(struct auditor *auditor)
{
    const struct abi *target = target_of(auditor);
    if (auditor->profile)
        TRY(read_profile(auditor));
    TRY(survey_abi(auditor, target));
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (abi->family == target->family && abi != target)
            TRY(survey_abi(auditor, abi));
    if (auditor->profile)
        return 0;
    return scb_attempt(auditor, auditor->surveys[0].standings, infer_default, NULL);
}
