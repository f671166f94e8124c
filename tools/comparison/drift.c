#include "comparison/drift.h"

#include <errno.h>
#include <linux/seccomp.h>

#include "cli/terminal.h"

/* Runtimes answer ENOSYS from some number on, so that reaches numbers without a syscall. */
struct tally {
    bool any, other_than_enosys, unassigned;
};

static void count_difference(void *data, const struct scbpf_difference *difference)
{
    struct tally *tally = data;
    tally->any = true;
    tally->other_than_enosys |= difference->verdicts[1] != (SECCOMP_RET_ERRNO | ENOSYS);
    tally->unassigned |= !difference->syscall;
}

static struct tally compare_as(const struct setup *setup, const struct scbpf_target *target,
                               const struct subject *profile, const struct subject *process)
{
    const struct tally unknown = {.any = true, .other_than_enosys = true};
    SCOPED_FILTER filter = try_compile(setup, &profile->input, target);
    if (!filter)
        return unknown;
    const struct scbpf_program program = {scbpf_filter_program(filter)->filter,
                                          size_of_program(filter)};
    const struct scbpf_stack stack = {setup->abi, &program, 1};
    struct tally tally = {0};
    const int result = scbpf_stack_diff(setup->context, &stack, &process->stack,
                                        SCBPF_DIFF_RUNNABLE, count_difference, &tally);
    return result < 0 ? unknown : tally;
}

void mention_runtime(const struct setup *setup, const struct subject *profile,
                     const struct subject *process)
{
    struct scbpf_target target = setup->target;
    target.enosys = true;
    target.engine = SCBPF_ENGINE_DIRECT;
    if (!compare_as(setup, &target, profile, process).any) {
        complain("%s does run this profile, with runc's ENOSYS for newer syscalls; add --enosys",
                 process->name);
        return;
    }
    target.enosys = false;
    target.engine = SCBPF_ENGINE_LIBSECCOMP;
    const struct tally tally = compare_as(setup, &target, profile, process);
    if (!tally.any)
        complain("%s does run this profile, as this machine's libseccomp compiles it; see "
                 "--engine libseccomp",
                 process->name);
    else if (tally.unassigned && !tally.other_than_enosys)
        complain("%s runs this profile as this machine's libseccomp compiles it, except that more "
                 "calls get ENOSYS, as newer ones do under runc",
                 process->name);
}
