#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>

#include "bpf/program.h"
#include "cli/json.h"
#include "cli/terminal.h"
#include "filter/subject.h"

/* What is known at an instruction, on every way that leads there. */
struct place {
    bool reached;
    bool labelled;
    enum { HOLDS_OTHER, HOLDS_ARCH, HOLDS_NUMBER, HOLDS_NUMBER_BUT_X32 } holds;
    uint32_t arch; /* 0 if unknown */
};

struct line {
    char text[64];
    char comment[SCBPF_VERDICT_SIZE + 16];
};

static void arrive(struct place *place, struct place from, bool by_jump)
{
    if (place->reached && place->holds != from.holds)
        from.holds = HOLDS_OTHER;
    if (place->reached && place->arch != from.arch)
        from.arch = 0;
    *place = (struct place){true, place->labelled || by_jump, from.holds, from.arch};
}

/* Carries what is known from an instruction to those that can follow it. */
static void follow(struct place *here, struct sock_filter step)
{
    struct place next = *here;
    if (BPF_CLASS(step.code) == BPF_RET)
        return;
    if (step.code == (BPF_JMP | BPF_JA)) {
        arrive(here + 1 + step.k, next, true);
        return;
    }
    if (BPF_CLASS(step.code) == BPF_JMP) {
        arrive(here + 1 + step.jf, next, step.jf);
        if (here->holds == HOLDS_ARCH && step.code == (BPF_JMP | BPF_JEQ))
            next.arch = step.k;
        arrive(here + 1 + step.jt, next, step.jt);
        return;
    }
    if (step.code == (BPF_LD | BPF_ABS) &&
        step.k < offsetof(struct seccomp_data, instruction_pointer))
        next.holds = step.k == offsetof(struct seccomp_data, nr) ? HOLDS_NUMBER : HOLDS_ARCH;
    else if (step.code == (BPF_ALU | BPF_AND) && here->holds == HOLDS_NUMBER && ~step.k == X32_BIT)
        next.holds = HOLDS_NUMBER_BUT_X32;
    else if (BPF_CLASS(step.code) == BPF_LD || BPF_CLASS(step.code) == BPF_ALU ||
             step.code == (BPF_MISC | BPF_TXA))
        next.holds = HOLDS_OTHER;
    arrive(here + 1, next, false);
}

#define FORMAT(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

static void describe_load(struct line *line, struct sock_filter step, const struct scbpf_abi *abi)
{
    const char *name = BPF_CLASS(step.code) == BPF_LD ? "ld  " : "ldx ";
    const char *half = (step.k % 8 == 0) == abi->big_endian ? "high" : "low";
    if (BPF_MODE(step.code) == BPF_IMM)
        FORMAT(line->text, "%s %#x", name, step.k);
    else if (BPF_MODE(step.code) == BPF_MEM)
        FORMAT(line->text, "%s M[%u]", name, step.k);
    else if (BPF_MODE(step.code) == BPF_LEN)
        FORMAT(line->text, "%s len", name);
    else if (step.k < offsetof(struct seccomp_data, instruction_pointer))
        FORMAT(line->text, "%s %s", name, step.k ? "arch" : "nr");
    else if (step.k < offsetof(struct seccomp_data, args))
        FORMAT(line->text, "%s ip.%s", name, half);
    else
        FORMAT(line->text, "%s arg%u.%s", name, step.k / 8 - 2, half);
}

static void name_constant(struct line *line, struct sock_filter step, const struct place *place)
{
    const struct scbpf_abi *abi = scbpf_abi_of_call(
        place->holds == HOLDS_ARCH ? step.k : place->arch, place->holds == HOLDS_ARCH ? 0 : step.k);
    if (!abi || place->holds == HOLDS_OTHER)
        return;
    const char *name = place->holds == HOLDS_ARCH ? abi->name : scbpf_syscall_name(abi, step.k);
    if (!name && place->holds == HOLDS_NUMBER_BUT_X32) {
        abi = scbpf_abi_of_call(place->arch, step.k | X32_BIT);
        name = scbpf_syscall_name(abi, step.k | X32_BIT);
    }
    if (place->holds == HOLDS_ARCH)
        FORMAT(line->comment, "%s", name);
    else if (step.k == X32_BIT && name)
        FORMAT(line->comment, "%s", BPF_OP(step.code) == BPF_JEQ ? "read on x32" : "x32");
    else if (name && BPF_OP(step.code) != BPF_JSET)
        FORMAT(line->comment, "%s on %s", name, abi->name);
}

static void describe_jump(struct line *line, struct sock_filter step, size_t pc,
                          const struct place *place)
{
    static const char *const names[] = {"ja", "jeq", "jgt", "jge", "jset"};
    if (step.code == (BPF_JMP | BPF_JA)) {
        FORMAT(line->text, "ja   L%zu", pc + 1 + step.k);
        return;
    }
    char operand[16] = "x";
    char targets[2][16] = {"next", "next"};
    if (BPF_SRC(step.code) == BPF_K) {
        FORMAT(operand, step.k < 8192 && BPF_OP(step.code) != BPF_JSET ? "%u" : "%#x", step.k);
        name_constant(line, step, place);
    }
    if (step.jt)
        FORMAT(targets[0], "L%u", (unsigned)pc + 1 + step.jt);
    if (step.jf)
        FORMAT(targets[1], "L%u", (unsigned)pc + 1 + step.jf);
    FORMAT(line->text, "%-4s %s ? %s : %s", names[BPF_OP(step.code) >> 4], operand, targets[0],
           targets[1]);
}

/* The instruction is valid. */
static struct line describe(struct sock_filter step, size_t pc, const struct place *place,
                            const struct scbpf_abi *abi)
{
    static const char *const operations[] = {"add", "sub", "mul", "div", "or", "and",
                                             "lsh", "rsh", "neg", "mod", "xor"};
    struct line line = {0};
    char verdict[SCBPF_VERDICT_SIZE];
    switch (BPF_CLASS(step.code)) {
    case BPF_LD:
    case BPF_LDX:
        describe_load(&line, step, abi);
        break;
    case BPF_ST:
    case BPF_STX:
        FORMAT(line.text, "%-4s M[%u]", step.code == BPF_ST ? "st" : "stx", step.k);
        break;
    case BPF_ALU:
        if (BPF_OP(step.code) == BPF_NEG)
            FORMAT(line.text, "neg");
        else if (BPF_SRC(step.code) == BPF_X)
            FORMAT(line.text, "%-4s x", operations[BPF_OP(step.code) >> 4]);
        else
            FORMAT(line.text, "%-4s %#x", operations[BPF_OP(step.code) >> 4], step.k);
        if (place[1].holds == HOLDS_NUMBER_BUT_X32)
            FORMAT(line.comment, "x32 shares the tests that follow");
        break;
    case BPF_JMP:
        describe_jump(&line, step, pc, place);
        break;
    case BPF_RET:
        FORMAT(line.text, "ret  %s",
               BPF_RVAL(step.code) == BPF_A ? "a" : scbpf_verdict_text(abi, step.k, verdict));
        break;
    default:
        FORMAT(line.text, "%s", BPF_MISCOP(step.code) == BPF_TAX ? "tax" : "txa");
    }
    return line;
}

static void print_line(const struct line *line, size_t pc, bool labelled)
{
    if (labelled)
        printf("%*s", 7 - show(stdout, BOLD, "L%zu:", pc), "");
    else
        printf("%7s", "");
    printf("%-*s", *line->comment ? 34 : 0, line->text);
    if (*line->comment)
        show(stdout, CYAN, "; %s", line->comment);
    putchar('\n');
}

static void put_line(json_object *list, const struct line *line, struct sock_filter step)
{
    json_object *object = append(list, new_object());
    put_number(object, "code", step.code);
    put_number(object, "jt", step.jt);
    put_number(object, "jf", step.jf);
    put_number(object, "k", step.k);
    put_text(object, "text", line->text);
    put_text(object, "comment", line->comment);
}

/* Into `list`, or as text if that is NULL. */
static void list_program(const struct scbpf_program *program, const struct scbpf_abi *abi,
                         json_object *list)
{
    const size_t length = program->size / sizeof(struct sock_filter);
    struct place *places = need(calloc(length, sizeof *places));
    for (size_t pc = 0; pc < length; pc++) {
        const struct sock_filter step =
            instruction_at(&(struct program){program->code, length, abi_of(abi)}, pc);
        follow(&places[pc], step);
        const struct line line = describe(step, pc, &places[pc], abi);
        if (list)
            put_line(list, &line, step);
        else
            print_line(&line, pc, places[pc].labelled);
    }
    free(places);
}

static void print_stack(const struct subject *subject)
{
    const struct scbpf_stack *stack = &subject->stack;
    for (size_t i = 0; i < stack->count; i++) {
        if (stack->count > 1) {
            show(stdout, BOLD, "; filter %zu of %zu%s", i + 1, stack->count,
                 i ? "" : ", the oldest");
            putchar('\n');
        }
        list_program(&stack->programs[i], stack->abi, NULL);
    }
}

static json_object *stack_json(const struct subject *subject)
{
    const struct scbpf_stack *stack = &subject->stack;
    json_object *result = new_object();
    json_object *filters =
        subject->input.kind == INPUT_PROCESS ? put(result, "filters", new_array()) : NULL;
    for (size_t i = 0; i < stack->count; i++) {
        json_object *filter = filters ? append(filters, new_object()) : result;
        list_program(&stack->programs[i], stack->abi, put(filter, "instructions", new_array()));
    }
    return result;
}

static int disasm(const struct arguments *arguments)
{
    SCOPED_SETUP setup;
    const int status = open_setup(&setup, arguments);
    SCOPED_SUBJECT subject = {0};
    if (status || !read_subject(&setup, arguments->operands.items[0], SCBPF_ERROR, &subject))
        return status ? status : EXIT_FAILURE;
    json_object *json = given(arguments, OPT_JSON) ? stack_json(&subject) : NULL;
    const struct text origin = filter_origin(&setup, &subject.input, json);
    if (json) {
        print_json(json);
        return EXIT_SUCCESS;
    }
    if (origin.length)
        printf("; %s\n", origin.chars);
    print_stack(&subject);
    return EXIT_SUCCESS;
}

const struct command disasm_command = {
    .name = "disasm",
    .operands = "PROFILE|PROGRAM|pid:N",
    .summary = "List a filter's instructions",
    .details =
        "A raw program is read in the byte order of --arch. A label is an instruction's index.\n",
    .example = "scbpf disasm filter.bpf",
    .options = WITH_ONE_PROFILE | WITH_TARGET | WITH(LIBSECCOMP) | WITH(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = disasm,
};
