/* Denials that break what the author meant to run: cannot-start. */
#include "audit/auditor.h"

struct text scb_allow_remedy(const struct auditor *auditor, const struct name_list *names)
{
    struct text remedy = {0};
    if (runs(auditor->default_verdict))
        scb_append(&remedy, "take %s out of the rules that deny",
                   scb_list_text(names, LIST_LIMIT).chars);
    else
        scb_append(&remedy, "allow %s, in place of any rule that denies",
                   scb_list_text(names, LIST_LIMIT).chars);
    scb_append(&remedy, " %s", names->count == 1 ? "it" : "them");
    return remedy;
}

static int check_basic(struct auditor *auditor, uint32_t name, const char *consequence)
{
    const struct summary *summary = scb_summary_of(auditor, target_of(auditor), name);
    if (!always_denied(summary))
        return 0;
    const struct text remedy =
        scb_allow_remedy(auditor, &(struct name_list){.names = {summary->name}, .count = 1});
    return scb_add_finding(
        auditor,
        (struct finding){CODE_CANNOT_START, SCBPF_WARNING, scb_place_of(auditor, summary, NULL),
                         remedy.chars, NULL},
        "%s: %s", consequence, scb_sample_text(auditor, summary, &summary->denied).chars);
}

/* A 32-bit ABI has calls such as setuid32 and fstat64, which programs make in place of the old. */
static const struct summary *summary_of_need(const struct auditor *auditor, const char *syscall)
{
    static const char suffixes[][3] = {"32", "64", ""};
    const struct summary *summary = NULL;
    for (size_t i = 0; !summary && i < COUNT_OF(suffixes); i++) {
        struct text name = {0};
        scb_append(&name, "%s%s", syscall, suffixes[i]);
        const int index = scb_name_find(name.chars);
        if (index >= 0)
            summary = scb_summary_of(auditor, target_of(auditor), (uint32_t)index);
    }
    return summary;
}

static bool has_way_round(const struct auditor *auditor, const struct need *need)
{
    for (size_t i = 0; i < COUNT_OF(need->instead) && need->instead[i][0]; i++) {
        const struct summary *other = summary_of_need(auditor, need->instead[i]);
        if (other && other->may_run)
            return true;
    }
    return !need->instead[0][0];
}

static bool is_tolerated(const struct auditor *auditor, const struct need *need,
                         const struct summary *summary)
{
    const uint32_t verdict = summary->denied.verdict;
    if (need->tolerance == ANY_ERRNO)
        return action_of(verdict) == SECCOMP_RET_ERRNO && has_way_round(auditor, need);
    return need->tolerance == ONLY_ENOSYS && scb_is_enosys(summary->abi, verdict);
}

static int check_runtime(struct auditor *auditor, enum occasion occasion)
{
    const struct software *runtime = auditor->runtime;
    const struct summary *first = NULL;
    struct name_list missing = {0};
    for (const struct need *need = runtime->needs;
         need < runtime->needs + NEED_LIMIT && need->syscall[0]; need++) {
        const struct summary *summary = summary_of_need(auditor, need->syscall);
        if (need->occasion != occasion || !always_denied(summary) ||
            is_tolerated(auditor, need, summary))
            continue;
        scb_list_add(&missing, summary->name);
        first = first ? first : summary;
    }
    if (!first)
        return 0;
    struct text remedy = scb_allow_remedy(auditor, &missing);
    if (occasion == WITHOUT_NO_NEW_PRIVS)
        scb_append(&remedy, "; or set noNewPrivileges");
    return scb_add_finding(auditor,
                           (struct finding){CODE_CANNOT_START, SCBPF_WARNING,
                                            scb_place_of(auditor, first, NULL), remedy.chars,
                                            &missing},
                           "%s%s calls %s after it loads the filter, so the start can fail: %s",
                           occasion == WITHOUT_NO_NEW_PRIVS ? "without no_new_privs, " : "",
                           runtime->name, scb_list_text(&missing, LIST_LIMIT).chars,
                           scb_sample_text(auditor, first, &first->denied).chars);
}

static bool denies_everything(const struct abi_summary *all)
{
    for (uint32_t slot = 0; slot < all->count; slot++)
        if (!always_denied(&all->syscalls[slot]))
            return false;
    return true;
}

int scb_check_start(struct auditor *auditor)
{
    const struct abi *target = target_of(auditor);
    const struct summary *execve = scb_summary_of(auditor, target, NAME_execve);
    if (!auditor->profile && denies_everything(&auditor->abis[0]))
        return scb_add_finding(
            auditor,
            (struct finding){CODE_CANNOT_START, SCBPF_WARNING,
                             .remedy = "if the program is for another architecture, name that "
                                       "one as the target; otherwise allow execve and exit_group"},
            "every call of %s is denied: %s", target->public.name,
            scb_sample_text(auditor, execve, &execve->denied).chars);
    TRY(check_basic(auditor, NAME_execve, "no program can start under this filter"));
    TRY(check_basic(auditor, NAME_exit_group, "a program cannot end all its threads by exiting"));
    if (!auditor->runtime)
        return 0;
    TRY(check_runtime(auditor, ALWAYS));
    if (auditor->profile && auditor->profile->no_new_privs)
        return 0;
    return check_runtime(auditor, WITHOUT_NO_NEW_PRIVS);
}
