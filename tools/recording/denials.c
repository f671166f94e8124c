/*
 * The command gets a copy of the program that returns TRACE for each denial. The kernel runs the
 * filters again after such a stop. So the tracer gives the call a number that no syscall has, for
 * which a second filter returns the real verdict, and the kernel itself fails, traps or kills.
 */
#include "recording/denials.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "cli/table.h"
#include "cli/terminal.h"
#include "names/syscalls.h"
#include "names/verdict.h"
#include "process/thread.h"
#include "process/tracer.h"
#include "report/calls.h"

enum {
    FIRST_STAND_IN = 0xe000, /* s390x passes on 16 bits of a number */
    MOST_DENIALS = 1000,     /* beyond these, arguments no longer tell denials apart */
};

#define WITHOUT_TRACER (SECCOMP_RET_ERRNO | ENOSYS)

struct denial {
    struct scbpf_call call; /* the first */
    uint32_t verdict;
    uint64_t count;
    struct denial *next;
};

struct watch {
    const struct setup *setup;
    const struct scbpf_filter *filter;
    void (*start)(const struct setup *, const struct scbpf_filter *, const struct scbpf_program *);
    struct arena arena;
    struct scbpf_program original, tracing, enforcing;
    VECTOR(uint32_t) verdicts; /* by their stand-in numbers */
    struct denial *denials, **end;
    size_t denial_count;
    struct table by_call;
    struct table trapped; /* by thread: its last denial that traps */
};

static bool is_refusal(uint32_t verdict)
{
    return leniency(verdict) < leniency(SECCOMP_RET_USER_NOTIF) ||
           action_of(verdict) == SECCOMP_RET_TRACE;
}

static uint32_t stand_in_for(struct watch *watch, uint32_t verdict)
{
    if (leniency(verdict) >= leniency(SECCOMP_RET_USER_NOTIF))
        verdict = WITHOUT_TRACER;
    uint32_t index = 0;
    while (index < watch->verdicts.count && watch->verdicts.items[index] != verdict)
        index++;
    if (index == watch->verdicts.count)
        must(PUSH(&watch->arena, &watch->verdicts, verdict));
    return FIRST_STAND_IN + index;
}

static void make_programs(struct watch *watch)
{
    const struct sock_fprog *program = scbpf_filter_program(watch->filter);
    const size_t size = size_of_program(watch->filter);
    struct sock_filter *copy = need(scb_copy(&watch->arena, program->filter, size));
    stand_in_for(watch, WITHOUT_TRACER); /* for a filter of the command's own that says TRACE */
    for (size_t pc = 0; pc < program->len; pc++) {
        if (copy[pc].code == (BPF_RET | BPF_K) && is_refusal(copy[pc].k)) {
            stand_in_for(watch, copy[pc].k);
            copy[pc].k = SECCOMP_RET_TRACE;
        }
    }
    watch->original = (struct scbpf_program){program->filter, size};
    watch->tracing = (struct scbpf_program){copy, size};

    const size_t length = 2 * watch->verdicts.count + 2;
    struct sock_filter *at = TAKE(&watch->arena, struct sock_filter, length);
    watch->enforcing = (struct scbpf_program){at, length * sizeof *at};
    *at++ = (struct sock_filter){BPF_LD | BPF_W | BPF_ABS, .k = offsetof(struct seccomp_data, nr)};
    for (uint32_t i = 0; i < watch->verdicts.count; i++) {
        *at++ = (struct sock_filter){BPF_JMP | BPF_JEQ | BPF_K, .jf = 1, .k = FIRST_STAND_IN + i};
        *at++ = (struct sock_filter){BPF_RET | BPF_K, .k = watch->verdicts.items[i]};
    }
    *at = (struct sock_filter){BPF_RET | BPF_K, .k = SECCOMP_RET_ALLOW};
}

static void start(void *data)
{
    const struct watch *watch = data;
    load_or_exit(&watch->enforcing, SCBPF_FLAG_NO_NEW_PRIVS | SCBPF_FLAG_SPEC_ALLOW);
    watch->start(watch->setup, watch->filter, &watch->tracing);
}

static bool set_number(pid_t id, uint32_t number)
{
#if defined(__x86_64__)
    return trace(PTRACE_POKEUSER, id, offsetof(struct user, regs.orig_rax), number) == 0;
#elif defined(__aarch64__)
    struct iovec value = {&number, sizeof number};
    return trace(PTRACE_SETREGSET, id, NT_ARM_SYSTEM_CALL, (uintptr_t)&value) == 0;
#else
    enum { SET_SYSCALL_INFO = 0x4212 }; /* since Linux 6.16 */
    struct syscall_info info;
    if (!read_syscall_info(id, &info))
        return false;
    info.number_or_result = number;
    return trace(SET_SYSCALL_INFO, id, sizeof info, (uintptr_t)&info) == 0;
#endif
}

/* Calls are the same if the filter cannot tell them apart. */
static struct denial *count_denial(struct watch *watch, const struct scbpf_call *call,
                                   const struct scbpf_outcome *outcome)
{
    struct text key = {0};
    scb_append(&key, "%x %x %x", call->audit_arch, call->number, outcome->verdict);
    for (unsigned i = 0; i < SYSCALL_ARGUMENTS && watch->denial_count < MOST_DENIALS; i++)
        if (outcome->args_read >> i & 1)
            scb_append(&key, " %" PRIx64, call->args[i]);
    void **slot = slot_of(&watch->by_call, key.chars);
    if (!*slot) {
        struct denial *first = TAKE(&watch->arena, struct denial, 1);
        *first = (struct denial){*call, outcome->verdict, 0, NULL};
        *slot = *watch->end = first;
        watch->end = &first->next;
        watch->denial_count++;
    }
    struct denial *denial = *slot;
    denial->count++;
    return denial;
}

static void **last_trap(struct watch *watch, pid_t id)
{
    struct text key = {0};
    scb_append(&key, "%d", id);
    return slot_of(&watch->trapped, key.chars);
}

static void deny(void *data, pid_t id, const struct scbpf_call *call)
{
    struct watch *watch = data;
    const struct scbpf_stack stack = {watch->setup->abi, &watch->original, 1};
    struct scbpf_outcome outcome = {0};
    must(scbpf_stack_run(watch->setup->context, &stack, call, &outcome));
    struct denial *denial =
        is_refusal(outcome.verdict) ? count_denial(watch, call, &outcome) : NULL;
    if (action_of(outcome.verdict) == SECCOMP_RET_TRAP)
        *last_trap(watch, id) = denial;
    if (!set_number(id, stand_in_for(watch, outcome.verdict)) && errno != ESRCH) {
        complain("cannot deny a call, so its process is killed: on %s, --denials takes Linux 6.16",
                 watch->setup->abi->name);
        kill(id, SIGKILL);
    }
}

/* A handler of SIGSYS must see the real number. */
static void restore_number(void *data, pid_t id)
{
    enum { FROM_SECCOMP = 1 };
    const struct denial *denial = *last_trap(data, id);
    siginfo_t info;
    if (!denial || trace(PTRACE_GETSIGINFO, id, 0, (uintptr_t)&info) < 0 ||
        info.si_code != FROM_SECCOMP || info.si_syscall != (int)stand_in_for(data, denial->verdict))
        return;
    info.si_syscall = (int)denial->call.number;
    trace(PTRACE_SETSIGINFO, id, 0, (uintptr_t)&info);
#if defined(__x86_64__)
    trace(PTRACE_POKEUSER, id, offsetof(struct user, regs.rax), denial->call.number);
#endif
}

static void print_rule(void *data, const struct scbpf_case *item)
{
    (void)data;
    if (item->role != SCBPF_ROLE_DECIDES)
        return;
    show(stderr, PLAIN, " from %s", item->path);
    if (*item->conditions)
        show(stderr, PLAIN, " if %s", item->named_conditions);
}

static void print_denial(const struct setup *setup, const struct input *input,
                         const struct denial *denial)
{
    struct scbpf_call call = denial->call;
    const struct abi *abi = scb_abi_of_call(call.audit_arch, call.number);
    const char *name = scb_syscall_name(abi, call.number);
    const unsigned count = name ? scb_argument_count(abi, scb_name_find(name)) : SYSCALL_ARGUMENTS;
    for (unsigned i = count; i < SYSCALL_ARGUMENTS; i++)
        call.args[i] = 0;
    struct text unnamed = {0};
    scb_append(&unnamed, "syscall %d", (int32_t)call.number);
    char *text = call_text(name ? name : unnamed.chars, &call, name ? count : 0);
    show(stderr, BOLD, "%7" PRIu64 "  %s", denial->count, text);
    free(text);
    if (abi && &abi->public != setup->abi)
        fprintf(stderr, " on %s", abi->public.name);
    fputs(": ", stderr);
    show_verdict(stderr, setup->abi, denial->verdict, 0);
    const struct request request = request_for(input, &setup->target);
    must(scb_explain_request(setup->context, &request,
                             &(struct question){&denial->call, true, print_rule, NULL}));
    fputc('\n', stderr);
}

int run_with_denials(const struct setup *setup, const struct input *input,
                     const struct scbpf_filter *filter,
                     void (*start_command)(const struct setup *, const struct scbpf_filter *,
                                           const struct scbpf_program *))
{
    struct watch watch = {.setup = setup, .filter = filter, .start = start_command};
    watch.end = &watch.denials;
    make_programs(&watch);
    int status;
    const bool has_run =
        trace_command(&(struct tracer){start, deny, restore_number, &watch}, &status);
    if (has_run || watch.denials)
        complain("%s denied %s", input->name, watch.denials ? "these calls:" : "no call");
    for (const struct denial *each = watch.denials; each; each = each->next)
        print_denial(setup, input, each);
    free_table(&watch.by_call);
    free_table(&watch.trapped);
    scb_arena_free(&watch.arena);
    return pass_on_status(status);
}
