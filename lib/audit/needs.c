/* Denials that break what the author meant to run: cannot-start and no-fallback. */
#include "audit/auditor.h"
#include "names/errnos.h"

static struct text allow_remedy(const struct auditor *auditor, const struct name_list *names)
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
    const struct standing *standing = scb_standing(auditor, target_of(auditor), name);
    if (!always_denied(standing))
        return 0;
    const struct text remedy = allow_remedy(auditor, &(struct name_list){{standing->name}, 1});
    return scb_find(auditor,
                    (struct finding){CODE_CANNOT_START, SCBPF_WARNING,
                                     scb_blame(auditor, standing, NULL), remedy.chars},
                    "%s: %s", consequence,
                    scb_sample_text(auditor, standing, &standing->denied).chars);
}

/* A 32-bit ABI has calls such as setuid32 and fstat64, which programs make in place of the old. */
static const struct standing *standing_of(const struct auditor *auditor, const char *syscall)
{
    static const char suffixes[][3] = {"32", "64", ""};
    const struct standing *standing = NULL;
    for (size_t i = 0; !standing && i < COUNT_OF(suffixes); i++) {
        struct text name = {0};
        scb_append(&name, "%s%s", syscall, suffixes[i]);
        const int index = scb_name_find(name.chars);
        if (index >= 0)
            standing = scb_standing(auditor, target_of(auditor), (uint32_t)index);
    }
    return standing;
}

static bool has_way_round(const struct auditor *auditor, const struct need *need)
{
    for (size_t i = 0; i < COUNT_OF(need->instead) && need->instead[i][0]; i++) {
        const struct standing *other = standing_of(auditor, need->instead[i]);
        if (other && other->may_run)
            return true;
    }
    return !need->instead[0][0];
}

static bool is_tolerated(const struct auditor *auditor, const struct need *need,
                         const struct standing *standing)
{
    const uint32_t verdict = standing->denied.verdict;
    if (need->tolerance == ANY_ERRNO)
        return action_of(verdict) == SECCOMP_RET_ERRNO && has_way_round(auditor, need);
    return need->tolerance == ONLY_ENOSYS && scb_is_enosys(standing->abi, verdict);
}

static int check_runtime(struct auditor *auditor, enum occasion occasion)
{
    const struct software *runtime = auditor->runtime;
    const struct standing *first = NULL;
    struct name_list missing = {0};
    for (const struct need *need = runtime->needs;
         need < runtime->needs + NEED_LIMIT && need->syscall[0]; need++) {
        const struct standing *standing = standing_of(auditor, need->syscall);
        if (need->occasion != occasion || !always_denied(standing) ||
            is_tolerated(auditor, need, standing))
            continue;
        scb_list_add(&missing, standing->name);
        first = first ? first : standing;
    }
    if (!first)
        return 0;
    struct text remedy = allow_remedy(auditor, &missing);
    if (occasion == WITHOUT_NO_NEW_PRIVS)
        scb_append(&remedy, "; or set noNewPrivileges");
    return scb_find(auditor,
                    (struct finding){CODE_CANNOT_START, SCBPF_WARNING,
                                     scb_blame(auditor, first, NULL), remedy.chars},
                    "%s%s calls %s after it loads the filter, so the start can fail: %s",
                    occasion == WITHOUT_NO_NEW_PRIVS ? "without no_new_privs, " : "", runtime->name,
                    scb_list_text(&missing, LIST_LIMIT).chars,
                    scb_sample_text(auditor, first, &first->denied).chars);
}

static bool denies_everything(const struct survey *survey)
{
    for (uint32_t slot = 0; slot < survey->count; slot++)
        if (!always_denied(&survey->standings[slot]))
            return false;
    return true;
}

int scb_check_start(struct auditor *auditor)
{
    const struct abi *target = target_of(auditor);
    const struct standing *execve = scb_standing(auditor, target, NAME_execve);
    if (!auditor->profile && denies_everything(&auditor->surveys[0]))
        return scb_find(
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

/* glibc makes the newer call first, and the older one only after ENOSYS. */
static const struct fallback {
    uint16_t newer, older;
    char casualty[20]; /* what fails otherwise */
} fallbacks[] = {
    {NAME_clone3, NAME_clone, "pthread_create()"},    /* since glibc 2.34, on x86 */
    {NAME_faccessat2, NAME_faccessat, "faccessat()"}, /* 2.33 */
    {NAME_fchmodat2, NAME_fchmodat, "lchmod()"},      /* 2.39 */
    /* These pairs exist on 32-bit ABIs alone. */
    {NAME_statx, NAME_fstatat64, "32-bit stat()"},               /* 2.33 */
    {NAME_clock_gettime64, NAME_clock_gettime, "32-bit clocks"}, /* 2.31 */
};

bool scb_has_fallback(uint32_t name)
{
    for (size_t i = 0; i < COUNT_OF(fallbacks); i++)
        if (fallbacks[i].newer == name)
            return true;
    return false;
}

/* The newer call, on the first ABI where its denial keeps the C library from the older; or NULL. */
static const struct standing *blocks_fallback(const struct auditor *auditor,
                                              const struct fallback *fallback)
{
    for (size_t i = 0; i < auditor->survey_count; i++) {
        const struct abi *abi = auditor->surveys[i].abi;
        const struct standing *newer = scb_standing(auditor, abi, fallback->newer);
        const struct standing *older = scb_standing(auditor, abi, fallback->older);
        if (always_denied(newer) && !scb_is_enosys(abi, newer->denied.verdict) && older &&
            older->may_run)
            return newer;
    }
    return NULL;
}

/* An allow-list that is older than these calls lacks several, so they share one finding. */
int scb_check_fallbacks(struct auditor *auditor)
{
    const struct standing *first = NULL;
    struct name_list names = {0};
    struct name_list casualties = {0};
    for (size_t i = 0; i < COUNT_OF(fallbacks); i++) {
        const struct standing *newer = blocks_fallback(auditor, &fallbacks[i]);
        if (!newer)
            continue;
        scb_list_add(&names, newer->name);
        scb_list_add(&casualties, fallbacks[i].casualty);
        first = first ? first : newer;
    }
    if (!first)
        return 0;
    const struct text list = scb_list_text(&names, LIST_LIMIT);
    struct text remedy = {0};
    scb_append(&remedy,
               "give %s one rule, with SCMP_ACT_ERRNO and errnoRet %u (ENOSYS); if the runtime's "
               "libseccomp lacks a name, make that errno the default",
               list.chars, scb_enosys(first->abi));
    return scb_find(
        auditor,
        (struct finding){CODE_NO_FALLBACK, SCBPF_WARNING, scb_blame(auditor, first, NULL),
                         remedy.chars},
        "a recent glibc tries %s first and falls back only after ENOSYS, so %s can fail: %s",
        list.chars, scb_list_text(&casualties, LIST_LIMIT).chars,
        scb_sample_text(auditor, first, &first->denied).chars);
}
