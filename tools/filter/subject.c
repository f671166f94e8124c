#include "filter/subject.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "bundle/annotation.h"
#include "cli/terminal.h"
#include "report/printout.h"

static bool take_process(const struct setup *setup, struct subject *subject)
{
    const struct scbpf_abi *native = scbpf_abi_find(NULL);
    if (!scbpf_abi_related(setup->abi, native)) {
        complain("%s runs on this machine, which is %s and not %s", subject->name, native->name,
                 setup->abi->name);
        return false;
    }
    subject->stack =
        (struct scbpf_stack){setup->abi, subject->process.programs, subject->process.count};
    return true;
}

static bool take_program(const struct setup *setup, struct subject *subject)
{
    if (scbpf_validate(setup->context, setup->abi, subject->only.code, subject->only.size) == 0)
        return true;
    report_failure(setup, &subject->input);
    return false;
}

static bool take_profile(const struct setup *setup, enum scbpf_severity least,
                         struct subject *subject)
{
    scbpf_filter_free(subject->filter);
    subject->filter = compile_as_loaded(setup, &subject->input, &setup->target, least);
    if (subject->filter)
        subject->only = (struct scbpf_program){scbpf_filter_program(subject->filter)->filter,
                                               size_of_program(subject->filter)};
    return subject->filter != NULL;
}

bool retarget_subject(const struct setup *setup, enum scbpf_severity least, struct subject *subject)
{
    if (subject->input.kind == INPUT_PROCESS)
        return take_process(setup, subject);
    subject->stack = (struct scbpf_stack){setup->abi, &subject->only, 1};
    return subject->input.kind == INPUT_PROGRAM ? take_program(setup, subject)
                                                : take_profile(setup, least, subject);
}

static bool read_pid(const char *operand, struct process *process)
{
    const char *digits = operand + strlen(PROCESS_PREFIX);
    const long long pid = digits[strspn(digits, "0123456789")] ? 0 : strtoll(digits, NULL, 10);
    if (pid > 0 && pid <= INT_MAX)
        return read_process((pid_t)pid, process);
    complain("%s names no process: write such as pid:4242, or ./%s for a file", operand, operand);
    return false;
}

bool fetch_subject(const struct setup *setup, const char *operand, struct subject *subject)
{
    if (names_process(operand)) {
        subject->input.kind = INPUT_PROCESS;
        subject->name = subject->input.name = operand;
        /* The first look refuses a foreign target before the process is disturbed. */
        return take_process(setup, subject) && read_pid(operand, &subject->process) &&
               take_process(setup, subject);
    }
    if (!read_profile(&subject->input, setup->arguments, operand, WITH_PROGRAMS))
        return false;
    subject->name = subject->input.name;
    subject->only = (struct scbpf_program){subject->input.bytes.data, subject->input.bytes.size};
    subject->stack = (struct scbpf_stack){setup->abi, &subject->only, 1};
    return true;
}

bool read_subject(const struct setup *setup, const char *operand, enum scbpf_severity least,
                  struct subject *subject)
{
    if (!fetch_subject(setup, operand, subject))
        return false;
    check_annotation(setup, &subject->input);
    const bool refused = setup->target.strict && scb_report_strictly(&subject->input.findings) < 0;
    if (!refused && !retarget_subject(setup, least, subject))
        return false;
    /* The reader's warnings say that the question may be about another profile than was meant. */
    if (refused || least == SCBPF_ERROR)
        print_diagnostics(&subject->input, NULL, SCBPF_WARNING);
    return !refused;
}

void free_subject(struct subject *subject)
{
    free_input(&subject->input);
    scbpf_filter_free(subject->filter);
    free_process(&subject->process);
}
