#include "diff/diff.h"

#include "base/limits.h"
#include "diff/alike.h"
#include "diff/terms.h"
#include "names/syscalls.h"

struct differ {
    struct bdds bdds;
    struct culprit culprit; /* of reaching the work limit */
    bool wants_sets;
    size_t set_budget;
    void (*each)(void *data, const struct scbpf_difference *difference);
    void *data;
};

/* Cuts a range of numbers into single syscalls and the gaps between them. */
static void report_by_name(const struct differ *differ, struct scbpf_difference difference)
{
    const uint32_t arch = difference.example.audit_arch;
    const uint32_t last = difference.last_number;
    for (;; difference.example.number = difference.last_number + 1) {
        const uint32_t number = difference.example.number;
        const bool one_arch = arch == difference.last_audit_arch;
        const struct abi *abi = one_arch ? scb_abi_of_call(arch, number) : NULL;
        difference.abi = abi ? &abi->public : NULL;
        difference.syscall = scb_syscall_name(abi, number);
        difference.last_number = difference.syscall ? number : last;
        if (abi && !difference.syscall) {
            const struct syscall_table table = table_of(abi);
            const uint32_t next = scb_slot_from(table, number);
            if (next < table.count)
                narrow(&difference.last_number, table.rows[next].number - 1);
            if (abi->id == ABI_X86_64 && number < X32_BIT)
                narrow(&difference.last_number, X32_BIT - 1);
        }
        differ->each(differ->data, &difference);
        if (difference.last_number == last)
            return;
    }
}

static int report_pair(struct differ *differ, const struct disagreement *found, struct pairs *pairs,
                       const struct verdict_pair *pair)
{
    struct scbpf_difference difference = {
        .example = {found->arch, found->number, {0}, pair->operands[OPERAND_COUNT - 1]},
        .last_audit_arch = found->last_arch,
        .last_number = found->last_number,
        .verdicts = {pair->verdicts[0], pair->verdicts[1]},
        .for_all_args = scb_bdd_is_end(&differ->bdds, found->verdicts[0]) &&
                        scb_bdd_is_end(&differ->bdds, found->verdicts[1])};
    memcpy(difference.example.args, pair->operands, sizeof difference.example.args);
    SCOPED_ARENA arena = {0};
    if (differ->wants_sets && !difference.for_all_args)
        TRY(scb_describe_pair(&difference, pairs, pair, differ->bdds.order, &differ->set_budget,
                              &arena));
    report_by_name(differ, difference);
    return 0;
}

static int report_pairs(void *data, const struct disagreement *found)
{
    struct differ *differ = data;
    differ->culprit = (struct culprit){scb_abi_of_call(found->arch, found->number), found->number};
    SCOPED_ARENA arena = {0};
    struct pairs pairs;
    TRY(scb_differing_pairs(&pairs, &differ->bdds, found->verdicts, &arena));
    for (size_t i = 0; i < pairs.found.count; i++)
        TRY(report_pair(differ, found, &pairs, &pairs.found.items[i]));
    return 0;
}

/* A subject that is silent on the architectures that a kernel cannot run. */
struct runnable {
    struct subject whole;
    const struct abi *target;
};

static struct region ask_runnable(void *self, uint32_t arch, uint32_t number)
{
    const struct runnable *runnable = self;
    struct region region = {UINT32_MAX, UINT32_MAX, BDD_NONE};
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++) {
        if (abi->family != runnable->target->family || abi->public.audit_arch < arch)
            continue;
        if (abi->public.audit_arch == arch) {
            region = runnable->whole.ask(runnable->whole.self, arch, number);
            region.last_arch = arch;
            return region;
        }
        narrow(&region.last_arch, abi->public.audit_arch - 1);
    }
    return region;
}

int scb_diff(const struct scbpf_stack *const given[2], uint32_t flags,
             void (*each)(void *data, const struct scbpf_difference *difference), void *data,
             struct report *report)
{
    if (!each)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "each must not be NULL");
    if (flags & ~(SCBPF_DIFF_RUNNABLE | SCBPF_DIFF_SETS))
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "flags has a bit that is not SCBPF_DIFF_*");
    struct differ differ = {.wants_sets = flags & SCBPF_DIFF_SETS,
                            .set_budget = LIMIT_SETS_WORK,
                            .each = each,
                            .data = data};
    SCOPED_ARENA arena = {0};
    struct stack stacks[2];
    size_t masks[OPERAND_COUNT] = {0};
    for (size_t i = 0; i < 2; i++) {
        TRY(scb_stack_open(&stacks[i], given[i], report));
        TRY(scb_stack_analysable(&stacks[i], i ? "the second program" : "the first program",
                                 report));
        scb_stack_count_masks(&stacks[i], masks);
    }
    TRY(scb_bdds_init(&differ.bdds, LIMIT_WORK, &arena));
    scb_bdds_order(&differ.bdds, masks);
    struct subject subjects[2];
    struct runnable runnable[2];
    for (size_t i = 0; i < 2; i++)
        TRY(scb_stack_subject(&stacks[i], &differ.bdds, &subjects[i]));
    TRY(scb_skip_alike(stacks, &differ.bdds, subjects));
    for (size_t i = 0; i < 2 && flags & SCBPF_DIFF_RUNNABLE; i++) {
        runnable[i] = (struct runnable){subjects[i], stacks[0].abi};
        subjects[i] = (struct subject){ask_runnable, &runnable[i]};
    }
    const int result = scb_sweep(&differ.bdds, subjects, report_pairs, &differ, &differ.culprit);
    if (result == -E2BIG)
        return FAIL(report, CODE_TOO_COMPLEX, NULL,
                    "the programs are too complex to compare within the work limit, at %s",
                    scb_culprit_text(differ.culprit).chars);
    return result;
}
