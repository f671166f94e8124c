#include <unistd.h>

#include "cli/terminal.h"
#include "filter/setup.h"
#include "names/verdict.h"
#include "process/handover.h"
#include "process/tracer.h"
#include "recording/denials.h"
#include "report/diagnostics.h"
#include "report/printout.h"

/* Under a filter that denies execve, even the complaint might not get out. */
static bool may_execute(const struct setup *setup, const struct scbpf_filter *filter)
{
    const struct scbpf_program program = {scbpf_filter_program(filter)->filter,
                                          size_of_program(filter)};
    struct scbpf_call call = {.audit_arch = setup->abi->audit_arch};
    struct scbpf_outcome outcome;
    return scbpf_syscall_number(setup->abi, "execve", &call.number) < 0 ||
           scbpf_stack_run(setup->context, &(struct scbpf_stack){setup->abi, &program, 1}, &call,
                           &outcome) < 0 ||
           outcome.args_read || leniency(outcome.verdict) >= leniency(SECCOMP_RET_USER_NOTIF);
}

/* A file that a store knows by its bytes is not even parsed. */
static struct scbpf_filter *get_filter(const struct setup *setup, struct input *input)
{
    const struct arguments *arguments = setup->arguments;
    const char *operand = arguments->operands.items[0];
    if (!read_operand(input, arguments, operand, 0))
        return NULL;
    const struct request request = request_for(input, &setup->target);
    const bool is_plain = !given(arguments, OPT_NAME) && !given(arguments, OPT_BASE);
    struct scbpf_filter *filter = is_plain ? scb_find_by_text(setup->context, &request) : NULL;
    if (!filter)
        return choose_profile(input, operand) ? compile_input(setup, input, SCBPF_WARNING) : NULL;
    print_diagnostics(input, diagnostics_of(filter),
                      given(arguments, OPT_VERBOSE) ? SCBPF_NOTE : SCBPF_WARNING);
    return filter;
}

/* Nothing is freed and no exit handler runs from here on: the filter may deny what they need. */
_Noreturn static void load_and_execute(const struct setup *setup, const struct scbpf_filter *filter,
                                       const struct scbpf_program *program)
{
    /* TSYNC would also cover the thread that hands the listener over, and exec ends that anyway. */
    const uint32_t flags =
        (scbpf_filter_flags(filter) & ~SCBPF_FLAG_TSYNC) | SCBPF_FLAG_NO_NEW_PRIVS;
    struct handover handover;
    if (flags & SCBPF_FLAG_NEW_LISTENER && !start_handover(&handover, filter, EXIT_OWN_FAILURE))
        _exit(EXIT_OWN_FAILURE);
    const int listener = load_or_exit(program, flags);
    if (listener >= 0)
        finish_handover(&handover, listener);
    _exit(execute(setup->arguments->operands.items + 1));
}

static int run(const struct arguments *arguments)
{
    SCOPED_SETUP setup;
    SCOPED_INPUT input = {0};
    if (open_setup(&setup, arguments))
        return EXIT_OWN_FAILURE;
    SCOPED_FILTER filter = get_filter(&setup, &input);
    if (!filter)
        return EXIT_OWN_FAILURE;
    if (setup.abi != scbpf_abi_find(NULL)) {
        complain("a filter for %s cannot run on %s", setup.abi->name, scbpf_abi_find(NULL)->name);
        return EXIT_OWN_FAILURE;
    }
    const bool notifies = scbpf_filter_flags(filter) & SCBPF_FLAG_NEW_LISTENER;
    if (notifies && !scbpf_filter_listener_path(filter)) {
        complain("%s uses SCMP_ACT_NOTIFY but has no listenerPath, so no listener could answer",
                 input.name);
        return EXIT_OWN_FAILURE;
    }
    if (!may_execute(&setup, filter)) {
        complain("cannot run %s: %s denies execve", arguments->operands.items[1], input.name);
        return EXIT_CANNOT_RUN;
    }
    if (given(arguments, OPT_DENIALS))
        return run_with_denials(&setup, &input, filter, load_and_execute);
    load_and_execute(
        &setup, filter,
        &(struct scbpf_program){scbpf_filter_program(filter)->filter, size_of_program(filter)});
}

const struct command run_command = {
    .name = "run",
    .operands = "PROFILE -- COMMAND [ARG...]",
    .summary = "Run a command under a profile",
    .details =
        "Sets no_new_privs, loads the filter and becomes the command. Exits 125 if scbpf fails,\n"
        "126 if the command cannot be run, and 127 if it is not found. With --denials it stays as\n"
        "the command's tracer, which is an aid to debugging and no sandbox.\n",
    .example = "scbpf run profile.json -- ls -l",
    .options = WITH_ONE_PROFILE | WITH_TARGET | WITH_STORES | WITH(DENIALS) | WITH(VERBOSE),
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .trouble_status = EXIT_OWN_FAILURE,
    .run = run,
};
