/* Records a command. A call stops once, where a tracer without a filter would stop it twice. */
#include <linux/seccomp.h>
#include <unistd.h>

#include "process/tracer.h"
#include "recording/recording.h"

struct run {
    struct recording *recording;
    const char **command;
    bool keeps_stdout;
};

/* clone3 fails as it will under the profile, so that the recording shows what is used instead.
 * Related ABIs give its number to no other call. */
static void start(void *data)
{
    const struct run *run = data;
    struct sock_filter code[2 * FAMILY_LIMIT + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    size_t length = 1;
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++) {
        uint32_t number;
        if (abi->family != scb_abi_native()->family ||
            scbpf_syscall_number(&abi->public, "clone3", &number) < 0)
            continue;
        code[length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1);
        code[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS);
    }
    code[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE);
    if (!run->keeps_stdout)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    load_or_exit(&(struct scbpf_program){code, length * sizeof *code}, SCBPF_FLAG_SPEC_ALLOW);
    _exit(execute(run->command));
}

static void on_call(void *data, pid_t id, const struct scbpf_call *call)
{
    (void)id;
    note_call(((struct run *)data)->recording, call, ALL_ARGS);
}

bool record_command_line(struct recording *recording, const char **command, bool keeps_stdout,
                         int *status)
{
    struct run run = {recording, command, keeps_stdout};
    return trace_command(&(struct tracer){start, on_call, NULL, &run}, status);
}
