#include "base/limits.h"
#include "names/verdict.h"
#include "stack/stack.h"

static bool kills(const struct bdds *bdds, bdd verdicts)
{
    if (!scb_bdd_is_end(bdds, verdicts))
        return false;
    const uint32_t action =
        action_of(scb_bdd_evaluate(bdds, verdicts, (const uint64_t[OPERAND_COUNT]){0}));
    return action == SECCOMP_RET_KILL_PROCESS || action == SECCOMP_RET_KILL_THREAD;
}

/* Sketches are enough to tell an end, and cost only the program's length. */
static int program_covers(struct bdds *bdds, const struct program *program, const struct abi *abi,
                          bool *covers)
{
    struct machine machine;
    TRY(scb_machine_init(&machine, bdds, program));
    machine.sketches = true;
    const uint32_t last = abi->id == ABI_X86_64 ? X32_BIT - 1 : NO_SYSCALL - 1;
    for (uint32_t number = abi->id == ABI_X32 ? X32_BIT : 0;;) {
        const struct region region = scb_machine_run(&machine, abi->public.audit_arch, number);
        if (!scb_bdds_work(bdds, 1))
            return bdds->error;
        *covers = !kills(bdds, region.verdicts);
        if (*covers || region.last_number >= last)
            return 0;
        number = region.last_number + 1;
    }
}

int scb_stack_covers(const struct scbpf_stack *given, const struct scbpf_abi *abi, bool *covers,
                     struct report *report)
{
    if (!abi || !covers)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "abi and covers must not be NULL");
    struct stack stack;
    TRY(scb_stack_open(&stack, given, report));
    TRY(scb_stack_analysable(&stack, "the program", report));
    SCOPED_ARENA arena = {0};
    struct bdds bdds;
    int result = scb_bdds_init(&bdds, LIMIT_WORK, &arena);
    *covers = true;
    for (size_t i = 0; i < stack.count && *covers && result == 0; i++)
        result = program_covers(&bdds, &stack.programs[i], abi_of(abi), covers);
    if (result == -E2BIG)
        return FAIL(report, CODE_TOO_COMPLEX, NULL,
                    "the program is too complex to analyse within the work limit");
    return result;
}
