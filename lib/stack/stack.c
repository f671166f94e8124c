#include "stack/stack.h"

#include "bpf/validate.h"

/* The kernel's limit on a thread's instructions, in which each earlier filter counts four more. */
enum { STACK_INSTRUCTIONS = 32768, FILTER_PENALTY = 4 };

int scb_stack_open(struct stack *stack, const struct scbpf_stack *given, struct report *report)
{
    if (!given || !given->programs || !given->count)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "a stack needs at least one program");
    *stack = (struct stack){.abi = abi_or_native(given->abi)};
    VECTOR(struct program) programs = {0};
    size_t total = 0;
    for (size_t i = 0; i < given->count; i++) {
        const struct span bytes = {given->programs[i].code, given->programs[i].size};
        struct program program;
        TRY(scb_program_open(&program, stack->abi, bytes, report));
        total += program.length + (i ? FILTER_PENALTY : 0);
        if (total > STACK_INSTRUCTIONS)
            return FAIL(report, CODE_BAD_PROGRAM, NULL,
                        "the stack is longer than the kernel's limit of %d instructions",
                        STACK_INSTRUCTIONS);
        TRY(PUSH(report->arena, &programs, program));
    }
    stack->programs = programs.items;
    stack->count = programs.count;
    return 0;
}

int scb_stack_analysable(const struct stack *stack, const char *name, struct report *report)
{
    for (size_t i = 0; i < stack->count; i++) {
        struct text problem = {0};
        if (stack->count > 1)
            scb_append(&problem, "in filter %zu of %zu, ", i + 1, stack->count);
        if (!scb_analysable(&stack->programs[i], &problem))
            return FAIL(report, CODE_UNSUPPORTED_PROGRAM, NULL, "%s cannot be analysed: %s", name,
                        problem.chars);
    }
    return 0;
}

void scb_stack_count_masks(const struct stack *stack, size_t masks[OPERAND_COUNT])
{
    for (size_t i = 0; i < stack->count; i++)
        scb_count_masks(&stack->programs[i], masks);
}

/* The strictest action wins, with the data of the newest filter that returns it. */
static struct region ask_stack(void *self, uint32_t arch, uint32_t number)
{
    const struct stack *stack = self;
    struct region whole = scb_machine_run(&stack->machines[0], arch, number);
    for (size_t i = 1; i < stack->count; i++) {
        struct machine *machine = &stack->machines[i];
        const struct region newer = scb_machine_run(machine, arch, number);
        narrow(&whole.last_arch, newer.last_arch);
        narrow(&whole.last_number, newer.last_number);
        whole.verdicts = scb_bdd_stricter(machine->bdds, newer.verdicts, whole.verdicts);
    }
    return whole;
}

int scb_stack_subject(struct stack *stack, struct bdds *bdds, struct subject *subject)
{
    stack->machines = NEW(bdds->arena, struct machine, stack->count);
    if (!stack->machines)
        return -ENOMEM;
    for (size_t i = 0; i < stack->count; i++)
        TRY(scb_machine_init(&stack->machines[i], bdds, &stack->programs[i]));
    *subject = (struct subject){ask_stack, stack};
    return 0;
}
