/* Denials that break what the author meant to run: cannot-start. */
#include "software/needs.h"
#include "audit/auditor.h"
#include "names/errnos.h"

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

const char *scb_runtime_that_needs(const struct auditor *auditor, uint32_t name, uint32_t denial)
{
    const struct abi *target = target_of(auditor);
    const struct runtime_needs needs = scb_runtime_needs(target, NULL);
    const char *runtime = NULL;
    for (size_t i = 0; i < needs.count; i++) {
        const struct runtime_need *need = &needs.items[i];
        if (need->name == name && !(need->occasion & IN_EXEC) && !scb_need_survives(need, denial))
            runtime = !runtime || strcmp(runtime, need->runtime) == 0 ? need->runtime : "a runtime";
    }
    return runtime;
}

/* The call, if the filter denies it in a way that the runtime does not survive; or NULL. */
static const struct summary *unmet(const struct auditor *auditor, const struct runtime_need *need)
{
    const struct abi *target = target_of(auditor);
    const struct summary *summary = scb_summary_of(auditor, target, need->name);
    if (!always_denied(summary))
        return NULL;
    const bool has_way_round =
        need->fallback < 0 ||
        !always_denied(scb_summary_of(auditor, target, (uint32_t)need->fallback));
    return has_way_round && scb_need_survives(need, summary->denied.verdict) ? NULL : summary;
}

/* The calls that are missing on one occasion, in groups by the versions that make them. */
struct shortfall {
    const struct summary *first;
    struct name_list all, group;
    const char *versions; /* of that group */
    struct prose text;
    uint32_t highest; /* of their numbers */
};

static void end_group(struct shortfall *shortfall)
{
    if (!shortfall->group.count)
        return;
    scb_add_words(&shortfall->text, "%s%s", is_empty(&shortfall->text) ? "" : ", and ",
                  scb_list_text(&shortfall->group, LIST_LIMIT).chars);
    if (*shortfall->versions)
        scb_add_words(&shortfall->text, " (%s)", shortfall->versions);
    shortfall->group = (struct name_list){0};
}

static void add_missing(struct shortfall *shortfall, const struct runtime_need *need,
                        const struct summary *summary)
{
    if (need->versions != shortfall->versions)
        end_group(shortfall);
    shortfall->versions = need->versions;
    scb_list_add(&shortfall->group, summary->name);
    scb_list_add(&shortfall->all, summary->name);
    shortfall->first = shortfall->first ? shortfall->first : summary;
    if (summary->number > shortfall->highest)
        shortfall->highest = summary->number;
}

/* runc gives ENOSYS to all numbers above the profile's highest, and glibc's threads depend on that
 * for clone3. Allowing a higher number would end it. */
static void keep_enosys_of_clone3(const struct auditor *auditor, uint32_t highest,
                                  struct text *remedy)
{
    const struct abi *target = target_of(auditor);
    const struct summary *clone3 = scb_summary_of(auditor, target, NAME_clone3);
    if (auditor->runtime->adds_enosys && always_denied(clone3) && clone3->number < highest &&
        scb_is_enosys(target, clone3->denied.verdict) &&
        !scb_is_enosys(target, auditor->default_verdict) && auditor->profile &&
        auditor->denials[NAME_clone3].kind == AT_ROOT)
        scb_append(remedy,
                   "; give clone3 errnoRet %u (ENOSYS), which it gets now only for being "
                   "newer than the profile",
                   scb_enosys(target));
}

/* A container starts without what only `exec` needs, so that is a note. */
static int check_runtime(struct auditor *auditor, const struct runtime_needs *needs,
                         unsigned occasion)
{
    const bool in_exec = occasion & IN_EXEC;
    const bool is_early = occasion & WITHOUT_NO_NEW_PRIVS;
    if (is_early && auditor->profile && auditor->profile->no_new_privs)
        return 0;
    struct shortfall shortfall = {.text = new_prose(auditor)};
    for (size_t i = 0; i < needs->count; i++) {
        const struct runtime_need *need = &needs->items[i];
        const struct summary *summary = need->occasion == occasion ? unmet(auditor, need) : NULL;
        if (!summary || scb_listed(&shortfall.all, summary->name) ||
            (in_exec && auditor->advice[need->name]))
            continue;
        add_missing(&shortfall, need, summary);
        /* So that no later finding gives other advice on it. */
        if (!in_exec) {
            auditor->advice[need->name] = ALLOW_FOR_RUNTIME;
            auditor->is_urged[need->name] = true;
        }
    }
    end_group(&shortfall);
    const struct summary *first = shortfall.first;
    if (!first || !shortfall.text.chars)
        return first ? -ENOMEM : 0;
    struct text remedy = scb_allow_remedy(auditor, &shortfall.all);
    keep_enosys_of_clone3(auditor, shortfall.highest, &remedy);
    if (is_early)
        scb_append(&remedy, "; or set noNewPrivileges");
    return scb_add_finding(auditor,
                           (struct finding){CODE_CANNOT_START, in_exec ? SCBPF_NOTE : SCBPF_WARNING,
                                            scb_place_of(auditor, first, NULL), remedy.chars,
                                            &shortfall.all},
                           "%s%s calls %s after it loads the filter, so %s can fail: %s",
                           is_early ? "without no_new_privs, " : "", auditor->runtime->name,
                           shortfall.text.chars, in_exec ? "an exec in the container" : "the start",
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
    const struct runtime_needs needs = scb_runtime_needs(target, auditor->runtime->name);
    for (unsigned occasion = ALWAYS; occasion <= (IN_EXEC | WITHOUT_NO_NEW_PRIVS); occasion++)
        TRY(check_runtime(auditor, &needs, occasion));
    return 0;
}
