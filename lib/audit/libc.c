/* Denials that break a C library: startup-call, no-fallback and rare-call. */
#include "audit/auditor.h"
#include "audit/libc_table.h"
#include "names/errnos.h"

static bool may_run(const struct auditor *auditor, const struct abi *abi, uint32_t name)
{
    const struct summary *summary = scb_summary_of(auditor, abi, name);
    return summary && summary->may_run;
}

/* The same once the remedy of missing-successor is applied, so that one round of edits will do. */
static bool will_run(const struct auditor *auditor, const struct abi *abi, uint32_t name)
{
    return may_run(auditor, abi, name) || (auditor->is_urged[name] && abi == target_of(auditor));
}

/* musl's programs start without the first two calls, and Go's without any of the four. */
enum libc scb_likely_libc(const struct auditor *auditor)
{
    const struct abi *target = target_of(auditor);
    if (may_run(auditor, target, NAME_set_robust_list) || may_run(auditor, target, NAME_rseq))
        return GLIBC;
    if (may_run(auditor, target, NAME_set_tid_address))
        return MUSL;
    return may_run(auditor, target, NAME_brk) ? GLIBC : NO_LIBC;
}

const char *scb_dated_name(const struct auditor *auditor, uint32_t name, unsigned glibc)
{
    const char *text = scb_table_name(name);
    return glibc ? scb_format(auditor->arena, "%s (since 2.%u)", text, glibc) : text;
}

static bool is_fatal(const struct auditor *auditor, const struct startup_call *call)
{
    const struct summary *summary = scb_summary_of(auditor, target_of(auditor), call->name);
    if (!starts_with(call, target_of(auditor)) || !always_denied(summary))
        return false;
    if (call->survives == SURVIVES_ERRNO)
        return action_of(summary->denied.verdict) != SECCOMP_RET_ERRNO;
    return call->survives == SURVIVES_NOTHING ||
           !scb_is_enosys(summary->abi, summary->denied.verdict);
}

bool scb_stops_startup(const struct auditor *auditor, uint32_t name)
{
    for (size_t i = 0; i < scb_startup_call_count; i++)
        if (scb_startup_calls[i].name == name && is_fatal(auditor, &scb_startup_calls[i]))
            return true;
    return false;
}

int scb_check_startup_calls(struct auditor *auditor)
{
    const struct abi *target = target_of(auditor);
    const struct summary *first = NULL;
    struct name_list names = {0};
    struct name_list dated = {0};
    struct name_list optional = {0};
    struct name_list in_musl = {0};
    for (const struct startup_call *call = scb_startup_calls;
         call < scb_startup_calls + scb_startup_call_count; call++) {
        const enum advice advice = auditor->advice[call->name];
        if (!is_fatal(auditor, call) || advice == ALLOW_WITH_CONDITIONS || advice == ALLOW_OUTRIGHT)
            continue;
        const struct summary *summary = scb_summary_of(auditor, target, call->name);
        const char *label = scb_dated_name(auditor, call->name, call->glibc);
        if (!label)
            return -ENOMEM;
        scb_list_add(&dated, label);
        scb_list_add(&names, summary->name);
        if (call->survives == SURVIVES_ERRNO && advice == NO_ADVICE)
            scb_list_add(&optional, summary->name);
        if (call->in_musl)
            scb_list_add(&in_musl, summary->name);
        first = first ? first : summary;
    }
    if (!first)
        return 0;
    struct text remedy = scb_allow_remedy(auditor, &names);
    if (optional.count)
        scb_append(&remedy, "; for %s, ENOSYS will do", scb_list_text(&optional, LIST_LIMIT).chars);
    const enum libc libc = scb_likely_libc(auditor);
    const bool is_sure = libc == GLIBC || (libc == MUSL && in_musl.count);
    return scb_add_finding(
        auditor,
        (struct finding){CODE_STARTUP_CALL, is_sure ? SCBPF_WARNING : SCBPF_NOTE,
                         scb_place_of(auditor, first, NULL), remedy.chars, &names},
        "a dynamic program of glibc starts with %s%s%s: %s",
        scb_list_text(&dated, LIST_LIMIT).chars, in_musl.count ? ", and one of musl with " : "",
        scb_list_text(&in_musl, LIST_LIMIT).chars,
        scb_sample_text(auditor, first, &first->denied).chars);
}

/* Many a profile lists a 32-bit ABI and allows too little for any of its programs. */
static bool is_in_use(const struct auditor *auditor, const struct abi *abi)
{
    return abi == target_of(auditor) ||
           may_run(auditor, abi, slot_of_index(abi, NAME_mmap2) < 0 ? NAME_mmap : NAME_mmap2);
}

/* The newer call, on the first ABI where its denial keeps the C library from the older; or NULL. */
static const struct summary *blocks_fallback(const struct auditor *auditor,
                                             const struct successor *row)
{
    for (size_t i = 0; i < auditor->abi_count && !auditor->advice[row->newer]; i++) {
        const struct abi *abi = auditor->abis[i].abi;
        const struct summary *newer = scb_summary_of(auditor, abi, row->newer);
        if (always_denied(newer) && !scb_is_enosys(abi, newer->denied.verdict) &&
            will_run(auditor, abi, row->older) && is_in_use(auditor, abi))
            return newer;
    }
    return NULL;
}

/* An allow-list that is older than these calls lacks several, so those that share a remedy share a
 * finding. */
static int check_fallbacks(struct auditor *auditor, bool enosys_will_do)
{
    const uint32_t enosys = SECCOMP_RET_ERRNO | scb_enosys(target_of(auditor));
    const struct summary *first = NULL;
    struct name_list names = {0};
    struct name_list functions = {0};
    for (const struct successor *row = scb_successors; row < scb_successors + scb_successor_count;
         row++) {
        const struct summary *newer =
            row->fallback == TRIED_FIRST ? blocks_fallback(auditor, row) : NULL;
        if (!newer || enosys_will_do != !scb_runtime_that_needs(auditor, row->newer, enosys))
            continue;
        scb_list_add(&names, newer->name);
        scb_list_add(&functions, row->function);
        first = first ? first : newer;
    }
    if (!first)
        return 0;
    const struct text list = scb_list_text(&names, LIST_LIMIT);
    struct text remedy = enosys_will_do ? (struct text){0} : scb_allow_remedy(auditor, &names);
    if (!enosys_will_do)
        scb_append(&remedy, "; ENOSYS would do for glibc, but not for every version of %s",
                   scb_runtime_that_needs(auditor, first->index, enosys));
    else
        scb_append(
            &remedy,
            "give %s one rule, with SCMP_ACT_ERRNO and errnoRet %u (ENOSYS); if the runtime's "
            "libseccomp lacks a name, make that errno the default",
            list.chars, scb_enosys(first->abi));
    return scb_add_finding(
        auditor,
        (struct finding){CODE_NO_FALLBACK, SCBPF_WARNING, scb_place_of(auditor, first, NULL),
                         remedy.chars, &names},
        "a recent glibc tries %s first and falls back only after ENOSYS, so %s can fail: %s",
        list.chars, scb_list_text(&functions, LIST_LIMIT).chars,
        scb_sample_text(auditor, first, &first->denied).chars);
}

int scb_check_fallbacks(struct auditor *auditor)
{
    TRY(check_fallbacks(auditor, true));
    return check_fallbacks(auditor, false);
}

static bool is_triggered(const struct auditor *auditor, const struct rare_call *call)
{
    /* ppc64 has a number for it, but no such handlers. */
    const struct abi *target = target_of(auditor);
    if (call->name == NAME_sigreturn && (target->id == ABI_PPC64 || target->id == ABI_PPC64LE))
        return false;
    for (size_t i = 0; i < call->trigger_count; i++)
        if (will_run(auditor, target, call->triggers[i]))
            return true;
    return false;
}

static int check_rare_calls(struct auditor *auditor, bool vital)
{
    const struct summary *first = NULL;
    struct name_list names = {0};
    struct name_list reasons = {0};
    for (const struct rare_call *call = scb_rare_calls; call < scb_rare_calls + scb_rare_call_count;
         call++) {
        const struct summary *summary = scb_summary_of(auditor, target_of(auditor), call->name);
        if (call->is_vital != vital || !always_denied(summary) || !is_triggered(auditor, call) ||
            (!vital && scb_singled_out(auditor, summary)))
            continue;
        scb_list_add(&names, summary->name);
        scb_list_add(&reasons, call->when);
        first = first ? first : summary;
    }
    if (!first)
        return 0;
    struct text when = {0};
    for (size_t i = 0; i < reasons.count; i++)
        scb_append(&when, "%swhen %s",
                   !i                      ? ""
                   : i + 1 < reasons.count ? ", "
                                           : ", or ",
                   reasons.names[i]);
    const struct text remedy = scb_allow_remedy(auditor, &names);
    return scb_add_finding(auditor,
                           (struct finding){CODE_RARE_CALL, vital ? SCBPF_WARNING : SCBPF_NOTE,
                                            scb_place_of(auditor, first, NULL), remedy.chars,
                                            &names},
                           "a test run may not show %s, which a program needs %s: %s",
                           scb_list_text(&names, LIST_LIMIT).chars, when.chars,
                           scb_sample_text(auditor, first, &first->denied).chars);
}

int scb_check_rare_calls(struct auditor *auditor)
{
    TRY(check_rare_calls(auditor, true));
    return check_rare_calls(auditor, false);
}
