/* What the filter leaves open: exposure and unfiltered-call. */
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

struct question {
    const struct danger *danger;
    const struct standing *standing;
    bool allowed;
    struct sample call;
};

static int ask(struct auditor *auditor, void *data)
{
    struct question *question = data;
    const struct standing *standing = question->standing;
    struct sets *sets = &auditor->sets;
    const unsigned argument = argument_position(standing, 0);
    /* What only ignored bits let through is a finding of its own. */
    const uint64_t mask = question->danger->mask | ~(uint64_t)UINT32_MAX;
    const bdd calls = set_and(sets, scb_calls_of(auditor, standing, runs),
                              calls_with(sets, argument, mask, question->danger->value));
    question->call = scb_sample(auditor, standing, calls);
    question->allowed = calls != BDD_NONE && !sets->bdds.error;
    return 0;
}

static int note_group(struct auditor *auditor, const struct group *group)
{
    struct name_list names = {0};
    struct place first = {0};
    for (const struct danger *danger = group->dangers;
         danger < group->dangers + DANGER_LIMIT && danger->present; danger++) {
        const struct standing *standing = scb_standing(auditor, target_of(auditor), danger->name);
        if (!standing || !standing->may_run)
            continue;
        struct question question = {danger, standing, !danger->mask, standing->running};
        if (danger->mask)
            TRY(scb_attempt(auditor, standing, ask, &question));
        if (!question.allowed)
            continue;
        if (!names.count)
            first = scb_blame(auditor, standing, question.call.args);
        scb_list_add(&names, danger->mask ? danger->label : standing->name);
    }
    if (!names.count)
        return 0;
    return scb_find(auditor, (struct finding){CODE_EXPOSURE, SCBPF_NOTE, first, ""},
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
static bool is_unfiltered(const struct standing *standing)
{
    return standing->abi->id == ABI_X86_64 &&
           (standing->index == NAME_uprobe || standing->index == NAME_uretprobe);
}

int scb_note_unfiltered(struct auditor *auditor)
{
    const struct survey *survey = &auditor->surveys[0];
    for (const struct standing *each = survey->standings; each < survey->standings + survey->count;
         each++)
        if (is_unfiltered(each) && scb_singled_out(auditor, each))
            TRY(scb_find(auditor,
                         (struct finding){CODE_UNFILTERED_CALL, SCBPF_NOTE,
                                          scb_blame(auditor, each, each->denied.args), ""},
                         "%s is denied in vain: recent kernels let it past every filter",
                         each->name));
    return 0;
}

int scb_check_denies_nothing(struct auditor *auditor, bool *found)
{
    const struct survey *survey = &auditor->surveys[0];
    const struct standing *example = scb_standing(auditor, survey->abi, NAME_init_module);
    *found = example != NULL;
    for (const struct standing *each = survey->standings; each < survey->standings + survey->count;
         each++)
        *found &= is_unfiltered(each) || (each->known && each->may_run && !each->may_be_stopped);
    if (!example || !*found)
        return 0;
    return scb_find(auditor,
                    (struct finding){CODE_EXPOSURE, SCBPF_WARNING,
                                     scb_blame(auditor, example, example->running.args),
                                     "make defaultAction SCMP_ACT_ERRNO, and allow only the calls "
                                     "that the workload makes"},
                    "the filter denies nothing on %s: even %s", survey->abi->public.name,
                    scb_sample_text(auditor, example, &example->running).chars);
}
