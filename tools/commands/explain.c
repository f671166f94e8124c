#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "input/log_tally.h"
#include "report/calls.h"
#include "report/explanation.h"

static void hint_at_arch(const struct setup *setup, const struct scbpf_abi *abi)
{
    if (!scbpf_abi_related(abi, setup->abi))
        complain("the target is %s, whose kernel runs no calls of %s; did you mean --arch %s?",
                 setup->abi->name, abi->name, abi->name);
}

/* Numbers and names, joined by |. */
static int read_argument(const struct arguments *arguments, const char *text, unsigned index,
                         struct scbpf_call *call)
{
    const struct scbpf_abi *abi = scbpf_abi_of_call(call->audit_arch, call->number);
    char *copy = need(strdup(text));
    int result = 0;
    for (char *rest = copy; rest && result == 0;) {
        const char *part = strsep(&rest, "|");
        uint64_t value = 0;
        if (!parse_number(part, &value))
            result = scbpf_argument_value(abi, call->number, index, part, &value);
        call->args[index] |= value;
    }
    free(copy);
    if (result == -EDOM)
        return misuse(arguments, "%s is no value for arg%u of %s on %s", text, index,
                      arguments->operands.items[1], abi->name);
    if (result < 0)
        return misuse(arguments,
                      "an argument is a number or a name, such as 40, 0x10 or AF_VSOCK, not \"%s\"",
                      text);
    return 0;
}

static int read_call(const struct setup *setup, struct scbpf_call *call)
{
    const struct arguments *arguments = setup->arguments;
    const char *chosen = value_of(arguments, OPT_ABI);
    const struct scbpf_abi *abi = chosen ? find_abi(chosen) : setup->abi;
    if (!abi)
        return misuse(arguments, "there is no ABI \"%s\"", chosen);
    const char *syscall = arguments->operands.items[1];
    if (!parse_syscall_number(syscall, &call->number) &&
        scbpf_syscall_number(abi, syscall, &call->number) < 0)
        return complain_of_name(abi, syscall);
    call->audit_arch = abi->audit_arch;
    int status = 0;
    for (unsigned i = 0; !status && i + 2 < arguments->operands.count; i++)
        status = read_argument(arguments, arguments->operands.items[i + 2], i, call);
    if (!status)
        hint_at_arch(setup, abi);
    return status;
}

/* Programs pass AT_FDCWD with or without its sign extended, and a filter may tell them apart. */
static void mention_other_extension(const struct setup *setup, const struct subject *subject,
                                    const struct scbpf_call *call)
{
    const struct scbpf_abi *abi = scbpf_abi_of_call(call->audit_arch, call->number);
    struct scbpf_call other = *call;
    for (unsigned i = 0; i < 6; i++) {
        uint64_t named;
        if (scbpf_argument_value(abi, call->number, i, "AT_FDCWD", &named) == 0 &&
            call->args[i] == named)
            other.args[i] = (uint32_t)named;
    }
    struct scbpf_outcome outcomes[2];
    char verdict[SCBPF_VERDICT_SIZE];
    if (scbpf_stack_run(setup->context, &subject->stack, call, &outcomes[0]) == 0 &&
        scbpf_stack_run(setup->context, &subject->stack, &other, &outcomes[1]) == 0 &&
        outcomes[0].verdict != outcomes[1].verdict)
        complain("AT_FDCWD may also come as 0xffffff9c, as from glibc, and then gets %s",
                 scbpf_verdict_text(setup->abi, outcomes[1].verdict, verdict));
}

static int finish(json_object *json, bool explained)
{
    if (json && explained)
        print_json(json);
    else
        json_object_put(json);
    return explained ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int explain_operands(const struct setup *setup)
{
    const struct words *operands = &setup->arguments->operands;
    struct scbpf_call call = {0};
    const int status = read_call(setup, &call);
    SCOPED_SUBJECT subject = {0};
    if (status || !read_subject(setup, operands->items[0], SCBPF_ERROR, &subject))
        return status ? status : EXIT_FAILURE;
    mention_other_extension(setup, &subject, &call);
    json_object *json = given(setup->arguments, OPT_JSON) ? new_object() : NULL;
    return finish(json, explain_call(setup, &subject, &call, operands->count - 2, json));
}

/* Reads the subject for the record's machine, unless --arch names another. */
static bool follow_record(struct setup *setup, const struct logged_call *record,
                          struct subject *subject)
{
    const struct arguments *arguments = setup->arguments;
    const bool moves = !given(arguments, OPT_ARCH) && record->target != setup->abi;
    if (moves) {
        setup->abi = record->target;
        setup->target.abi = record->target->name;
    }
    hint_at_arch(setup, record->target);
    if (!subject->name)
        return read_subject(setup, arguments->operands.items[0], SCBPF_ERROR, subject);
    return !moves || retarget_subject(setup, SCBPF_ERROR, subject);
}

static bool explain_record(struct setup *setup, const struct logged_call *record,
                           struct subject *subject, json_object *json)
{
    if (!follow_record(setup, record, subject) ||
        !explain_call(setup, subject, &record->call, 0, json))
        return false;
    if (json) {
        put_text(json, "target", setup->abi->name);
        put_text(json, "logged", *record->action ? record->action : NULL);
        put_number(json, "count", record->count);
        return true;
    }
    show(stdout, PLAIN, "Logged %" PRIu64 " %s%s%s; the target is %s.", record->count,
         plural(record->count, "time", "times"), *record->action ? " as " : "", record->action,
         setup->abi->name);
    putchar('\n');
    return true;
}

static int explain_records(struct setup *setup)
{
    const struct arguments *arguments = setup->arguments;
    const char *text = value_of(arguments, OPT_RECORD);
    const bool many = strcmp(text, "-") == 0;
    if (arguments->operands.count > 1 || given(arguments, OPT_ABI))
        return misuse(arguments, "--record takes the place of SYSCALL and --abi; quote the line");
    if (many && strcmp(arguments->operands.items[0], "-") == 0)
        return misuse(arguments, "only one of the profile and the records can be standard input");
    SCOPED_TALLY records = {0};
    if (!tally_log(text, setup->abi, &records))
        return EXIT_FAILURE;

    SCOPED_SUBJECT subject = {0};
    json_object *json = given(arguments, OPT_JSON) ? new_object() : NULL;
    json_object *list =
        json && (many || records.count > 1) ? put(json, "records", new_array()) : NULL;
    bool explained = true;
    for (size_t i = 0; explained && i < records.count; i++) {
        if (i && !json)
            putchar('\n');
        explained = explain_record(setup, &records.items[i], &subject,
                                   list ? append(list, new_object()) : json);
    }
    const int status = finish(json, explained);
    return records.incomplete ? EXIT_FAILURE : status;
}

static int explain(const struct arguments *arguments)
{
    if (!given(arguments, OPT_RECORD) && arguments->operands.count < 2)
        return misuse(arguments, "explain takes %s", arguments->command->operands);
    SCOPED_SETUP setup;
    const int status = open_setup(&setup, arguments);
    if (status)
        return status;
    return given(arguments, OPT_RECORD) ? explain_records(&setup) : explain_operands(&setup);
}

const struct command explain_command = {
    .name = "explain",
    .operands = "PROFILE|PROGRAM|pid:N SYSCALL [ARG...]",
    .summary = "Say what a filter does with a call, and which rule decides",
    .details =
        "SYSCALL is a name or a number. Up to six arguments may follow, and the rest are 0.\n"
        "With none, this lists the cases. An argument is a number, or a name such as AF_VSOCK,\n"
        "TIOCSTI or 'SOCK_DGRAM|SOCK_CLOEXEC'. A record takes the place of the call.\n",
    .example = "scbpf explain profile.json socket 40",
    .options =
        WITH_ONE_PROFILE | WITH(ABI) | WITH(RECORD) | WITH_TARGET | WITH(LIBSECCOMP) | WITH(JSON),
    .least_operands = 1,
    .most_operands = 8,
    .run = explain,
};
