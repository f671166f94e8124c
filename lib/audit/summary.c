/* What the filter does with each syscall of the target's family. */
#include "audit/auditor.h"
#include "audit/libc_table.h"
#include "names/errnos.h"

const struct summary *scb_summary_of(const struct auditor *auditor, const struct abi *abi,
                                     uint32_t name)
{
    const int slot = slot_of_index(abi, (int)name);
    for (size_t i = 0; slot >= 0 && i < auditor->abi_count; i++)
        if (auditor->abis[i].abi == abi && auditor->abis[i].syscalls[slot].known)
            return &auditor->abis[i].syscalls[slot];
    return NULL;
}

bool scb_is_enosys(const struct abi *abi, uint32_t verdict)
{
    return verdict == (SECCOMP_RET_ERRNO | scb_enosys(abi));
}

bool scb_singled_out(const struct auditor *auditor, const struct summary *summary)
{
    if (!summary || !summary->may_be_denied)
        return false;
    if (summary->read)
        return true;
    /* ENOSYS asks the caller to use another call, unless it is a deny-list's way to deny. */
    const uint32_t verdict = summary->denied.verdict;
    if (scb_is_enosys(summary->abi, verdict) &&
        (!runs(auditor->default_verdict) || scb_has_fallback(summary->index)))
        return false;
    return verdict != auditor->default_verdict ||
           (auditor->profile && auditor->denials[summary->index].kind != AT_ROOT);
}

static int summarise(struct auditor *auditor, void *data)
{
    struct summary *summary = data;
    struct sets *sets = &auditor->sets;
    const bdd verdicts = scb_verdicts_at(auditor, summary->abi, summary->number);
    const bdd running = scb_calls_where(sets, verdicts, runs, &summary->read);
    const bdd denied = scb_calls_where(sets, verdicts, denies, NULL);
    TRY(sets->bdds.error);
    summary->may_run = running != BDD_NONE;
    summary->may_be_denied = denied != BDD_NONE;
    summary->may_be_stopped = running != BDD_ALL;
    scb_bdd_example(&sets->bdds, running, summary->running.args);
    scb_bdd_example(&sets->bdds, denied, summary->denied.args);
    summary->running.verdict = scb_bdd_evaluate(&sets->bdds, verdicts, summary->running.args);
    summary->denied.verdict = scb_bdd_evaluate(&sets->bdds, verdicts, summary->denied.args);
    summary->known = true;
    return 0;
}

static bool too_complex_on_target(const struct auditor *auditor, uint32_t name)
{
    const struct abi *target = target_of(auditor);
    return auditor->abi_count && slot_of_index(target, (int)name) >= 0 &&
           !scb_summary_of(auditor, target, name);
}

static int summarise_abi(struct auditor *auditor, const struct abi *abi)
{
    const struct syscall_table numbers = table_of(abi);
    struct summary *syscalls = NEW(auditor->arena, struct summary, numbers.count);
    if (!syscalls)
        return -ENOMEM;
    bool anything_runs = false;
    for (uint32_t slot = 0; slot < numbers.count; slot++) {
        struct summary *summary = &syscalls[slot];
        *summary = (struct summary){.abi = abi,
                                    .name = name_of_slot(abi, slot),
                                    .index = numbers.rows[slot].name,
                                    .number = numbers.rows[slot].number};
        if (!too_complex_on_target(auditor, summary->index))
            TRY(scb_run_step(auditor, summary, summarise, summary));
        anything_runs |= summary->may_run;
    }
    if (anything_runs || abi == target_of(auditor))
        auditor->abis[auditor->abi_count++] = (struct abi_summary){abi, syscalls, numbers.count};
    return 0;
}

static bool is_plainly_denied(const struct summary *summary)
{
    return summary->may_be_denied && !summary->read;
}

static uint32_t commonest_denial(const struct summary *syscalls, uint32_t count)
{
    uint32_t commonest = SECCOMP_RET_KILL_THREAD;
    size_t most = 0;
    for (const struct summary *a = syscalls; a < syscalls + count; a++) {
        size_t same = 0;
        for (const struct summary *b = a; is_plainly_denied(a) && b < syscalls + count; b++)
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
    const struct abi_summary *all = &auditor->abis[0];
    const struct summary *syscalls = all->syscalls;
    uint32_t count = all->count;
    while (count && is_plainly_denied(&syscalls[count - 1]) &&
           scb_is_enosys(all->abi, syscalls[count - 1].denied.verdict))
        count--;
    for (uint32_t slot = 0; slot + 1 < count; slot++) {
        const uint32_t next = syscalls[slot].number + 1;
        if (next == syscalls[slot + 1].number)
            continue;
        const bdd verdicts = scb_verdicts_at(auditor, all->abi, next);
        auditor->default_verdict =
            scb_bdd_evaluate(&auditor->sets.bdds, verdicts, (const uint64_t[OPERAND_COUNT]){0});
        return 0;
    }
    auditor->default_verdict = commonest_denial(syscalls, count);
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

int scb_summarise(struct auditor *auditor)
{
    const struct abi *target = target_of(auditor);
    if (auditor->profile)
        TRY(read_profile(auditor));
    TRY(summarise_abi(auditor, target));
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (abi->family == target->family && abi != target)
            TRY(summarise_abi(auditor, abi));
    if (auditor->profile)
        return 0;
    return scb_run_step(auditor, auditor->abis[0].syscalls, infer_default, NULL);
}
