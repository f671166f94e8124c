#include <stdlib.h>
#include <string.h>

#include "calls.h"
#include "json.h"
#include "setup.h"
#include "terminal.h"

struct explanation {
    const struct scbpf_abi *target;
    struct scbpf_call call;
    size_t arg_count;
    const char *abi;   /* of the call */
    const char *name;  /* NULL for a number without one */
    json_object *json; /* NULL without --json */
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

static void print_heading(const struct explanation *explanation, const struct scbpf_case *first)
{
    const char *name = explanation->name ? explanation->name : "unassigned";
    char *call = call_text(name, explanation->call.args, explanation->arg_count);
    show(stdout, BOLD, "%s", explanation->arg_count ? call : name);
    free(call);
    printf(", number %d on %s: ", (int32_t)explanation->call.number, explanation->abi);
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
        show(stdout, PLAIN, " if %s", item->conditions);
    if (*verbs[item->role])
        printf(": %s", verbs[item->role]);
    if (*item->reason)
        show(stdout, PLAIN, "%s%s", *verbs[item->role] ? ", because " : ": ", item->reason);
    putchar('\n');
}

/* An audit record gives the architecture in hexadecimal, without a prefix. */
static const struct scbpf_abi *find_abi(const char *text)
{
    const struct scbpf_abi *abi = scbpf_abi_find(text);
    char *end;
    const unsigned long long value = strtoull(text, &end, 16);
    return abi || *end || value > UINT32_MAX ? abi : scbpf_abi_of_call((uint32_t)value, 0);
}

static int read_call(const struct setup *setup, struct explanation *explanation)
{
    const struct arguments *arguments = setup->arguments;
    const char *chosen = value_of(arguments, OPT_ABI);
    const struct scbpf_abi *abi = chosen ? find_abi(chosen) : setup->abi;
    if (!abi)
        return misuse(arguments, "there is no ABI \"%s\"", chosen);
    struct scbpf_call *call = &explanation->call;
    for (const char **arg = arguments->operands.items + 2; *arg; arg++)
        if (!parse_number(*arg, &call->args[explanation->arg_count++]))
            return misuse(arguments, "an argument is a number, such as 40 or 0x10, not \"%s\"",
                          *arg);
    const char *syscall = arguments->operands.items[1];
    if (!parse_syscall_number(syscall, &call->number) &&
        scbpf_syscall_number(abi, syscall, &call->number) < 0)
        return complain_of_name(abi, syscall);
    call->audit_arch = abi->audit_arch;
    abi = scbpf_abi_of_call(call->audit_arch, call->number);
    explanation->abi = abi->name;
    explanation->name = scbpf_syscall_name(abi, call->number);
    return 0;
}

static json_object *call_json(const struct explanation *explanation)
{
    json_object *object = new_object();
    put_text(object, "abi", explanation->abi);
    put_text(object, "syscall", explanation->name);
    put_number(object, "number", explanation->call.number);
    if (explanation->arg_count)
        put_args(object, explanation->call.args);
    return object;
}

static int explain(const struct arguments *arguments)
{
    SCOPED_SETUP setup;
    int status = open_setup(&setup, arguments);
    struct explanation explanation = {.target = setup.abi};
    if (status || (status = read_call(&setup, &explanation)))
        return status;
    SCOPED_INPUT input;
    if (!read_input(&input, arguments->operands.items[0]))
        return EXIT_FAILURE;
    /* A profile that gives no filter has no verdicts to explain, and libseccomp's may differ. */
    const bool verbatim = setup.target.engine == SCBPF_ENGINE_LIBSECCOMP;
    SCOPED_FILTER filter = compile_input(&setup, &input, verbatim ? SCBPF_WARNING : SCBPF_ERROR);
    if (!filter)
        return EXIT_FAILURE;

    explanation.json = given(arguments, OPT_JSON) ? call_json(&explanation) : NULL;
    if (scbpf_explain(setup.context, input.data, input.size, &setup.target, &explanation.call,
                      explanation.arg_count > 0, explanation.json ? put_case : print_case,
                      &explanation) < 0) {
        json_object_put(explanation.json);
        report_failure(&setup, input.name);
        return EXIT_FAILURE;
    }
    if (explanation.json)
        print_json(explanation.json);
    return EXIT_SUCCESS;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "PROFILE SYSCALL [ARG...]",
    .summary = "Say what a profile does with a call, and which rule decides",
    .details =
        "SYSCALL is a name or a number. Up to six arguments may follow, and the rest are 0.\n"
        "With none, this lists the cases.\n",
    .example = "scbpf explain profile.json socket 40",
    .options = WITH(ABI) | WITH_TARGET | WITH(JSON),
    .least_operands = 2,
    .most_operands = 8,
    .run = explain,
};
