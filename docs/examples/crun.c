/* From a profile as crun holds it to the seccomp.bpf file that crun loads.
 * warnx() stands for crun's own error reporting. */
#include <err.h>
#include <scbpf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* These stand for the types that crun generates from the OCI schema. */
struct oci_arg {
    uint32_t index;
    char *op;
    uint64_t value, value_two;
};

struct oci_syscall {
    char **names, *action;
    struct oci_arg **args;
    size_t names_len, args_len;
    uint32_t errno_ret;
    bool errno_ret_present;
};

struct oci_seccomp {
    char *default_action, **architectures;
    struct oci_syscall **syscalls;
    size_t architectures_len, syscalls_len;
    uint32_t default_errno_ret;
    bool default_errno_ret_present;
};

int generate_seccomp(const struct oci_seccomp *seccomp, bool fail_unknown_syscall, int fd);
int ensure_seccomp(const struct oci_seccomp *seccomp, bool has_bpf_data, int *fd);

static int write_program(const struct scbpf_filter *filter, int fd)
{
    const struct sock_fprog *program = scbpf_filter_program(filter);
    const size_t size = program->len * sizeof *program->filter;
    if (write(fd, program->filter, size) == (ssize_t)size)
        return 0;
    warnx("cannot write seccomp.bpf");
    return -1;
}

static int refuse_unknown_syscalls(struct scbpf_filter *filter)
{
    const struct scbpf_diagnostic *found;
    if (scbpf_filter_diagnostics(filter, &found) < 0)
        return -1;
    while (found && strcmp(found->code, "unknown-syscall") != 0)
        found = found->next;
    if (found)
        warnx("%s: %s", found->path, found->message);
    return found ? -1 : 0;
}

static int compile_to_file(const struct scbpf_profile *profile, const struct scbpf_options *stores,
                           bool fail_unknown_syscall, int fd)
{
    const struct scbpf_target target = {.size = sizeof target, .engine = SCBPF_ENGINE_DIRECT};
    struct scbpf_context *context;
    struct scbpf_filter *filter;
    if (scbpf_context_new(stores, &context) < 0)
        return -1;
    int result = scbpf_compile(context, profile, &target, &filter);
    if (result < 0)
        warnx("%s", scbpf_context_error(context));
    if (result == 0 && fail_unknown_syscall)
        result = refuse_unknown_syscalls(filter);
    if (result == 0)
        result = write_program(filter, fd);
    scbpf_filter_free(filter);
    scbpf_context_free(context);
    return result;
}

/* The strings are borrowed. `args` has room for the rule's conditions. */
static struct scbpf_rule to_rule(const struct oci_syscall *call, struct scbpf_arg *args)
{
    for (size_t i = 0; i < call->args_len; i++) {
        const struct oci_arg *arg = call->args[i];
        args[i] = (struct scbpf_arg){arg->index, arg->op, arg->value, arg->value_two};
    }
    return (struct scbpf_rule){
        .names = (const char *const *)call->names,
        .name_count = call->names_len,
        .action = call->action,
        .args = args,
        .arg_count = call->args_len,
        .errno_ret = call->errno_ret,
        .has_errno_ret = call->errno_ret_present,
    };
}

static int generate(const struct oci_seccomp *seccomp, const struct scbpf_options *stores,
                    bool fail_unknown_syscall, int fd)
{
    size_t arg_count = 0;
    for (size_t i = 0; i < seccomp->syscalls_len; i++)
        arg_count += seccomp->syscalls[i]->args_len;
    struct scbpf_rule *rules = calloc(seccomp->syscalls_len + 1, sizeof *rules);
    struct scbpf_arg *args = calloc(arg_count + 1, sizeof *args);
    int result = -1;
    if (rules && args) {
        for (size_t i = 0, used = 0; i < seccomp->syscalls_len; used += rules[i++].arg_count)
            rules[i] = to_rule(seccomp->syscalls[i], args + used);
        const struct scbpf_profile profile = {
            .size = sizeof profile,
            .default_action = seccomp->default_action,
            .default_errno_ret = seccomp->default_errno_ret,
            .has_default_errno_ret = seccomp->default_errno_ret_present,
            .architectures = (const char *const *)seccomp->architectures,
            .architecture_count = seccomp->architectures_len,
            .syscalls = rules,
            .syscall_count = seccomp->syscalls_len,
        };
        result = compile_to_file(&profile, stores, fail_unknown_syscall, fd);
    }
    free(rules);
    free(args);
    return result;
}

int generate_seccomp(const struct oci_seccomp *seccomp, bool fail_unknown_syscall, int fd)
{
    return generate(seccomp, NULL, fail_unknown_syscall, fd);
}

/* For exec. *fd is the container's seccomp.bpf, or -1 if there is no such file. */
int ensure_seccomp(const struct oci_seccomp *seccomp, bool has_bpf_data, int *fd)
{
    if (*fd >= 0 || (!seccomp && !has_bpf_data))
        return 0;
    if (has_bpf_data) {
        warnx("the container's seccomp.bpf is missing");
        return -1;
    }
    *fd = memfd_create("seccomp.bpf", MFD_CLOEXEC);
    if (*fd < 0) {
        warn("memfd_create");
        return -1;
    }
    const struct scbpf_options none = {.size = sizeof none, .cache_dir = "", .system_dir = ""};
    return generate(seccomp, &none, false, *fd);
}
