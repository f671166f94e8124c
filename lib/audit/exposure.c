/* What the filter leaves open: exposure, unfiltered-call and kill-thread. */
#include "audit/auditor.h"

/* A syscall; or, if there is a label, its calls with `value` in these bits of argument 0. */
struct danger {
    uint16_t name;
    bool present;
    char label[33];
    uint32_t mask, value;
};

enum { DANGER_LIMIT = 9, NEW_USER_NAMESPACE = 0x10000000, NO_RANDOM_ADDRESSES = 0x40000 };

/* clang-format off */
#define CALL(call) {.name = NAME_##call, .present = true}
#define FLAG(call, flag, bit) {NAME_##call, true, #call "(" flag ")", bit, bit}
#define FAMILY(family, number) {NAME_socket, true, "socket(" family ")", UINT32_MAX, number}

/* The worst first. */
static const struct group {
    char why[104];
    struct danger dangers[DANGER_LIMIT];
} groups[] = {
    {"a user namespace gives any process the capabilities that unlock much of the kernel",
     {FLAG(unshare, "CLONE_NEWUSER", NEW_USER_NAMESPACE),
      FLAG(clone, "CLONE_NEWUSER", NEW_USER_NAMESPACE), CALL(clone3)}},
    {"io_uring makes calls that no filter sees, and has had many exploitable bugs",
     {CALL(io_uring_setup)}},
    {"these large parts of the kernel may need no capability, and exploits often use them",
     {CALL(bpf), CALL(perf_event_open), CALL(userfaultfd), CALL(keyctl), CALL(add_key),
      CALL(request_key), FAMILY("AF_ALG", 38)}},
    {"with a capability, these run code in the kernel or drive the hardware",
     {CALL(init_module), CALL(finit_module), CALL(delete_module), CALL(kexec_load),
      CALL(kexec_file_load), CALL(iopl), CALL(ioperm)}},
    {"with a capability, these reach files and namespaces outside the container",
     {CALL(mount), CALL(fsopen), CALL(fsmount), CALL(move_mount), CALL(open_tree),
      CALL(pivot_root), CALL(setns), CALL(open_by_handle_at)}},
    {"no network namespace need confine this family, which reaches the hypervisor",
     {FAMILY("AF_VSOCK", 40)}},
    {"these read or control other processes of the same user",
     {CALL(ptrace), CALL(process_vm_readv), CALL(process_vm_writev), CALL(pidfd_getfd)}},
    {"with a capability, these change or read the state of the whole machine",
     {CALL(reboot), CALL(swapon), CALL(swapoff), CALL(settimeofday), CALL(clock_settime),
      CALL(acct), CALL(quotactl), CALL(syslog)}},
    {"this turns off address randomisation, which makes exploits easier",
     /* With all bits set, the call only asks. */
     {{NAME_personality, true, "personality(ADDR_NO_RANDOMIZE)", 0x80000000 | NO_RANDOM_ADDRESSES,
       NO_RANDOM_ADDRESSES}}},
};
/* clang-format on */

struct danger_test {
    const struct danger *danger;
    const struct summary *summary;
    bool allowed;
    struct sample call;
};

static int test_danger(struct auditor *auditor, void *data)
{
    struct danger_test *test = data;
    const struct summary *summary = test->summary;
    struct sets *sets = &auditor->sets;
    const unsigned argument = argument_position(summary, 0);
    /* What only ignored bits let through is a finding of its own. */
    const uint64_t mask = test->danger->mask | ~(uint64_t)UINT32_MAX;
    const bdd calls = set_and(sets, scb_calls_of(auditor, summary, runs),
                              calls_with(sets, argument, mask, test->danger->value));
    test->call = scb_sample(auditor, summary, calls);
    test->allowed = calls != BDD_NONE && !sets->bdds.error;
    return 0;
}

static int note_group(struct auditor *auditor, const struct group *group)
{
    struct name_list names = {0};
    struct place first = {0};
    for (const struct danger *danger = group->dangers;
         danger < group->dangers + DANGER_LIMIT && danger->present; danger++) {
        const struct summary *summary = scb_summary_of(auditor, target_of(auditor), danger->name);
        if (!summary || !summary->may_run)
            continue;
        struct danger_test test = {danger, summary, !danger->mask, summary->running};
        if (danger->mask)
            TRY(scb_run_step(auditor, summary, test_danger, &test));
        if (!test.allowed)
            continue;
        if (!names.count)
            first = scb_place_of(auditor, summary, test.call.args);
        scb_list_add(&names, danger->mask ? danger->label : summary->name);
    }
    if (!names.count)
        return 0;
    return scb_add_finding(auditor, (struct finding){CODE_EXPOSURE, SCBPF_NOTE, first, "", &names},
                           "%s %s allowed: %s", scb_list_text(&names, LIST_LIMIT).chars,
                           names.count == 1 ? "is" : "are", group->why);
}

int scb_note_exposure(struct auditor *auditor)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        TRY(note_group(auditor, &groups[i]));
    return 0;
}

/* Linux lets these past every filter, on x86_64 alone: its probes make them in any process. See
 * seccomp_uprobe_exception(). uretprobe came in 6.11, and was filtered at first. */
static bool is_unfiltered(const struct summary *summary)
{
    return summary->abi->id == ABI_X86_64 &&
           (summary->index == NAME_uprobe || summary->index == NAME_uretprobe);
}

int scb_note_unfiltered(struct auditor *auditor)
{
    const struct abi_summary *all = &auditor->abis[0];
    for (const struct summary *each = all->syscalls; each < all->syscalls + all->count; each++)
        if (is_unfiltered(each) && scb_singled_out(auditor, each))
            TRY(scb_add_finding(
                auditor,
                (struct finding){CODE_UNFILTERED_CALL, SCBPF_NOTE,
                                 scb_place_of(auditor, each, each->denied.args), "", NULL},
                "%s is denied in vain: recent kernels let it past every filter", each->name));
    return 0;
}

static bool kills_thread(uint32_t verdict)
{
    return action_of(verdict) == SECCOMP_RET_KILL_THREAD;
}

/* The first call that kills a thread. */
struct thread_kill {
    const struct summary *candidate, *found;
    struct sample call;
};

static int find_thread_kill(struct auditor *auditor, void *data)
{
    struct thread_kill *kill = data;
    const bdd calls = scb_calls_of(auditor, kill->candidate, kills_thread);
    if (calls != BDD_NONE && !auditor->sets.bdds.error) {
        kill->found = kill->candidate;
        kill->call = scb_sample(auditor, kill->found, calls);
    }
    return 0;
}

int scb_note_thread_kills(struct auditor *auditor)
{
    const struct abi_summary *all = &auditor->abis[0];
    if (always_denied(scb_summary_of(auditor, all->abi, NAME_clone)) &&
        always_denied(scb_summary_of(auditor, all->abi, NAME_clone3)))
        return 0;
    struct thread_kill kill = {0};
    for (uint32_t slot = 0; slot < all->count && !kill.found; slot++) {
        kill.candidate = &all->syscalls[slot];
        if (kill.candidate->may_be_denied &&
            (kill.candidate->read || kills_thread(kill.candidate->denied.verdict)))
            TRY(scb_run_step(auditor, kill.candidate, find_thread_kill, &kill));
    }
    if (!kill.found)
        return 0;
    const struct place place = kills_thread(auditor->default_verdict)
                                   ? (struct place){.kind = AT_DEFAULT}
                                   : scb_place_of(auditor, kill.found, kill.call.args);
    return scb_add_finding(auditor,
                           (struct finding){CODE_KILL_THREAD, SCBPF_NOTE, place,
                                            "use SCMP_ACT_KILL_PROCESS in its place", NULL},
                           "SCMP_ACT_KILL ends one thread, and the process may go on or hang: %s",
                           scb_sample_text(auditor, kill.found, &kill.call).chars);
}

int scb_check_denies_nothing(struct auditor *auditor, bool *found)
{
    const struct abi_summary *all = &auditor->abis[0];
    const struct summary *example = scb_summary_of(auditor, all->abi, NAME_init_module);
    *found = example != NULL;
    for (const struct summary *each = all->syscalls; each < all->syscalls + all->count; each++)
        *found &= is_unfiltered(each) || (each->known && each->may_run && !each->may_be_stopped);
    if (!example || !*found)
        return 0;
    return scb_add_finding(
        auditor,
        (struct finding){CODE_EXPOSURE, SCBPF_WARNING,
                         scb_place_of(auditor, example, example->running.args),
                         "make defaultAction SCMP_ACT_ERRNO, and allow only the calls "
                         "that the workload makes",
                         NULL},
        "the filter denies nothing on %s: even %s", all->abi->public.name,
        scb_sample_text(auditor, example, &example->running).chars);
}
