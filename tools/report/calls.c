#include "report/calls.h"

#include <inttypes.h>
#include <linux/seccomp.h>
#include <string.h>

#include "cli/options.h"
#include "cli/terminal.h"

bool parse_syscall_number(const char *text, uint32_t *number)
{
    uint64_t wide;
    if (!parse_number(text, &wide) || (text[0] == '-' ? -wide > INT32_MAX : wide > UINT32_MAX))
        return false;
    *number = (uint32_t)wide;
    return true;
}

int complain_of_name(const struct scbpf_abi *abi, const char *name)
{
    const char *nearest = scbpf_syscall_nearest(name);
    if (abi && nearest && strcmp(nearest, name) == 0)
        return complain("%s has no syscall %s; 'scbpf resolve --all %s' shows which ABIs do",
                        abi->name, name, name);
    if (nearest)
        return complain("there is no syscall \"%s\" (did you mean \"%s\"?)", name, nearest);
    return complain("there is no syscall \"%s\"", name);
}

char *call_text(const char *name, const struct scbpf_call *call, size_t least)
{
    const struct scbpf_abi *abi = scbpf_abi_of_call(call->audit_arch, call->number);
    size_t count = 6;
    while (count > least && !call->args[count - 1])
        count--;
    char list[6 * (sizeof ", 0xffffffffffffffff " + SCBPF_ARGUMENT_SIZE)] = "";
    for (size_t i = 0, length = 0; i < count; i++) {
        const uint64_t value = call->args[i];
        char known[SCBPF_ARGUMENT_SIZE];
        scbpf_argument_text(abi, call->number, (unsigned)i, value, known);
        length += (size_t)snprintf(list + length, sizeof list - length,
                                   value < 4096 ? "%s%" PRIu64 "%s%s" : "%s0x%" PRIx64 "%s%s",
                                   i ? ", " : "", value, *known ? " " : "", known);
    }
    return text_of("%s(%s)", name, list);
}

void show_verdict(FILE *stream, const struct scbpf_abi *abi, uint32_t verdict, int width)
{
    char text[SCBPF_VERDICT_SIZE];
    const bool runs = verdict == SECCOMP_RET_ALLOW || verdict == SECCOMP_RET_LOG;
    show(stream, runs ? GREEN : RED, "%-*s", width, scbpf_verdict_text(abi, verdict, text));
}
