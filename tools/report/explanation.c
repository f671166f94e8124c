#include "report/explanation.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "report/calls.h"

struct explanation {
    const struct scbpf_abi *target;
    struct scbpf_call call;
    size_t arg_count;
    const struct scbpf_abi *abi; /* of the call */
    const char *name;            /* NULL for a number without one */
    json_object *json;           /* NULL without --json */
    size_t cases;
    bool listing_others;
};

static const char *const roles[] = {[SCBPF_ROLE_DECIDES] = "decides",
                                    [SCBPF_ROLE_NO_MATCH] = "no-match",
                                    [SCBPF_ROLE_OVERRULED] = "overruled",
                                    [SCBPF_ROLE_DROPPED] = "dropped",
                                    [SCBPF_ROLE_LEFT_OUT] = "left-out"};

static void put_case(void *data, const struct scbpf_case *item)
{
    struct explanation *explanation = data;
    char verdict[SCBPF_VERDICT_SIZE];
    scbpf_verdict_text(explanation->target, item->verdict, verdict);
    if (!explanation->cases++) {
        const bool settled = explanation->arg_count || !*item->conditions;
        put_text(explanation->json, "verdict", settled ? verdict : NULL);
        put_text(explanation->json, "path", settled ? item->path : NULL);
        put(explanation->json, "cases", new_array());
    }
    json_object *object = append(json_object_object_get(explanation->json, "cases"), new_object());
    put_text(object, "role", roles[item->role]);
    put_text(object, "verdict", verdict);
    put_number(object, "value", item->verdict);
    put_text(object, "path", item->path);
    put_text(object, "conditions", item->conditions);
    put_text(object, "reason", item->reason);
}

static void print_call(const struct explanation *explanation)
{
    const char *name = explanation->name ? explanation->name : "unassigned";
    char *call = call_text(name, &explanation->call, explanation->arg_count);
    show(stdout, BOLD, "%s", explanation->arg_count ? call : name);
    free(call);
    printf(", number %d on %s: ", (int32_t)explanation->call.number, explanation->abi->name);
}

static void print_heading(const struct explanation *explanation, const struct scbpf_case *first)
{
    print_call(explanation);
    if (explanation->arg_count || !*first->conditions)
        show_verdict(stdout, explanation->target, first->verdict, 0);
    else
        printf("the first case that matches decides");
    putchar('\n');
}

static void print_case(void *data, const struct scbpf_case *item)
{
    static const char *const verbs[] = {[SCBPF_ROLE_DECIDES] = "",
                                        [SCBPF_ROLE_NO_MATCH] = "does not match",
                                        [SCBPF_ROLE_OVERRULED] = "overruled",
                                        [SCBPF_ROLE_DROPPED] = "dropped",
                                        [SCBPF_ROLE_LEFT_OUT] = "left out"};
    struct explanation *explanation = data;
    if (!explanation->cases++)
        print_heading(explanation, item);
    if (item->role != SCBPF_ROLE_DECIDES && !explanation->listing_others) {
        explanation->listing_others = true;
        puts("Rules that do not decide:");
    }
    show(stdout, CYAN, "  %-17s ", item->path);
    show_verdict(stdout, explanation->target, item->verdict, 0);
    if (*item->conditions)
        show(stdout, PLAIN, " if %s", item->named_conditions);
    if (*verbs[item->role])
        printf(": %s", verbs[item->role]);
    if (*item->reason)
        show(stdout, PLAIN, "%s%s", *verbs[item->role] ? ", because " : ": ", item->reason);
    putchar('\n');
}

static bool is_settled(const struct explanation *explanation, const struct scbpf_outcome *outcome)
{
    return explanation->arg_count || !outcome->args_read;
}

static void put_outcome(const struct explanation *explanation, const struct scbpf_outcome *outcome)
{
    json_object *json = explanation->json;
    char verdict[SCBPF_VERDICT_SIZE];
    scbpf_verdict_text(explanation->target, outcome->verdict, verdict);
    put_text(json, "verdict", is_settled(explanation, outcome) ? verdict : NULL);
    put_text(json, "path", NULL);
    put(json, "cases", new_array());
    json_object *run = put(json, "run", new_object());
    put_text(run, "verdict", verdict);
    put_number(run, "value", outcome->verdict);
    put_number(run, "filter", outcome->program);
    put_number(run, "instruction", outcome->instruction);
    put_number(run, "args_read", outcome->args_read);
    put_flag(run, "read_instruction_pointer", outcome->read_instruction_pointer);
}

static void print_outcome(const struct explanation *explanation,
                          const struct scbpf_outcome *outcome, size_t filters)
{
    print_call(explanation);
    if (!is_settled(explanation, outcome)) {
        printf("the filter reads");
        for (unsigned i = 0; outcome->args_read >> i; i++)
            if (outcome->args_read >> i & 1)
                printf(" arg%u", i);
        printf("; for zeros, ");
    }
    show_verdict(stdout, explanation->target, outcome->verdict, 0);
    printf("\n  decided at instruction %" PRIu32, outcome->instruction);
    if (filters > 1)
        printf(" of filter %" PRIu32 " of %zu", outcome->program + 1, filters);
    putchar('\n');
    if (outcome->read_instruction_pointer)
        printf("  the filter reads the instruction pointer, taken as 0x%" PRIx64 "\n",
               explanation->call.instruction_pointer);
}

static int explain_stack(const struct setup *setup, const struct scbpf_stack *stack,
                         const struct explanation *explanation)
{
    struct scbpf_outcome outcome;
    const int result = scbpf_stack_run(setup->context, stack, &explanation->call, &outcome);
    if (result < 0)
        return result;
    if (explanation->json)
        put_outcome(explanation, &outcome);
    else
        print_outcome(explanation, &outcome, stack->count);
    return 0;
}

static int explain_rules(const struct setup *setup, const struct input *input,
                         const struct scbpf_target *target, struct explanation *explanation)
{
    const struct request request = request_for(input, target);
    const struct question question = {&explanation->call, explanation->arg_count > 0,
                                      explanation->json ? put_case : print_case, explanation};
    return scb_explain_request(setup->context, &request, &question);
}

/* Whether another filter answers the question as the profile's own does. */
struct agreement {
    const struct scbpf_call *call;
    bool differs;
    struct scbpf_difference difference;
};

static void note_difference(void *data, const struct scbpf_difference *difference)
{
    struct agreement *agreement = data;
    const struct scbpf_call *call = agreement->call;
    const struct scbpf_call *first = &difference->example;
    if (agreement->differs || call->audit_arch < first->audit_arch ||
        call->audit_arch > difference->last_audit_arch || call->number < first->number ||
        call->number > difference->last_number)
        return;
    *agreement = (struct agreement){call, true, *difference};
}

static int compare_answers(const struct setup *setup, const struct scbpf_stack stacks[2],
                           bool with_args, struct agreement *agreement)
{
    if (!with_args)
        return scbpf_stack_diff(setup->context, &stacks[0], &stacks[1], 0, note_difference,
                                agreement);
    struct scbpf_outcome outcomes[2];
    for (size_t i = 0; i < 2; i++)
        TRY(scbpf_stack_run(setup->context, &stacks[i], agreement->call, &outcomes[i]));
    agreement->differs = outcomes[0].verdict != outcomes[1].verdict;
    return 0;
}

static void print_example(const struct explanation *explanation,
                          const struct scbpf_difference *difference)
{
    struct scbpf_call example = explanation->call;
    memcpy(example.args, difference->example.args, sizeof example.args);
    char *call = call_text(explanation->name ? explanation->name : "unassigned", &example, 1);
    show(stdout, PLAIN, "  %s gets ", call);
    free(call);
    show_verdict(stdout, explanation->target, difference->verdicts[1], 0);
    printf(", not ");
    show_verdict(stdout, explanation->target, difference->verdicts[0], 0);
    putchar('\n');
}

/* For a profile whose program libseccomp has made. Its rules explain that only where they agree. */
static int explain_libseccomp(const struct setup *setup, const struct subject *subject,
                              const char *origin, struct explanation *explanation)
{
    struct scbpf_target target = setup->target;
    target.engine = SCBPF_ENGINE_CHECKED;
    SCOPED_FILTER own = try_compile(setup, &subject->input, &target);
    if (!own)
        return -EINVAL;
    const struct scbpf_program program = {scbpf_filter_program(own)->filter, size_of_program(own)};
    const struct scbpf_stack stacks[] = {{setup->abi, &program, 1}, subject->stack};
    struct agreement agreement = {.call = &explanation->call};
    TRY(compare_answers(setup, stacks, explanation->arg_count > 0, &agreement));
    if (!agreement.differs) {
        TRY(explain_rules(setup, &subject->input, &target, explanation));
        if (!explanation->json)
            printf("This holds in %s.\n", origin);
        return 0;
    }
    TRY(explain_stack(setup, &subject->stack, explanation));
    if (explanation->json) {
        explanation->json = put(explanation->json, "profile", new_object());
    } else {
        if (!explanation->arg_count && !agreement.difference.for_all_args)
            print_example(explanation, &agreement.difference);
        printf("That is in %s.\nThe profile itself says otherwise:\n", origin);
    }
    return explain_rules(setup, &subject->input, &target, explanation);
}

bool explain_call(const struct setup *setup, const struct subject *subject,
                  const struct scbpf_call *call, size_t arg_count, json_object *json)
{
    const struct scbpf_abi *abi = scbpf_abi_of_call(call->audit_arch, call->number);
    struct explanation explanation = {.target = setup->abi,
                                      .call = *call,
                                      .arg_count = arg_count,
                                      .abi = abi,
                                      .name = scbpf_syscall_name(abi, call->number),
                                      .json = json};
    if (json) {
        put_text(json, "abi", abi->name);
        put_text(json, "syscall", explanation.name);
        put_number(json, "number", call->number);
        if (arg_count)
            put_args(json, call->args);
    }
    const struct text origin = filter_origin(setup, &subject->input, json);
    int result;
    if (origin.length)
        result = explain_libseccomp(setup, subject, origin.chars, &explanation);
    else if (subject->input.kind == INPUT_PROFILE)
        result = explain_rules(setup, &subject->input, &setup->target, &explanation);
    else
        result = explain_stack(setup, &subject->stack, &explanation);
    if (result < 0)
        report_failure(setup, &subject->input);
    return result == 0;
}
