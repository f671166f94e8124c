/* The running kernel enforces what was compiled. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>

#include "unit/child.h"
#include "unit/model.h"
#include "unit/profiles.h"

static void load(const struct scbpf_filter *filter)
{
    if (scbpf_filter_load(filter, SCBPF_FLAG_NO_NEW_PRIVS, NULL) < 0)
        abort();
}

static void use_the_example(const void *filter, long *values)
{
    load(filter);
    values[0] = CALL(SYS_mkdirat, AT_FDCWD, "/", 0);
    values[1] = CALL(SYS_socket, AF_INET, SOCK_DGRAM, 0);
    values[2] = CALL(SYS_socket, AF_UNIX, SOCK_DGRAM, 0);
    values[3] = CALL(SYS_clone3, 0, 0);
}

START_TEST(a_filter_from_the_cache_allows_and_denies)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    compile_in(context, read_file(EXAMPLE_PROFILE, NULL), TARGET(.engine = _i));
    const struct scbpf_filter *filter =
        compile_in(context, read_file(EXAMPLE_PROFILE, NULL), TARGET(.engine = _i));
    ck_assert_int_eq(scbpf_filter_source(filter), SCBPF_SOURCE_CACHE);
    const struct outcome *outcome = in_child(use_the_example, filter);
    ck_assert_int_eq(outcome->values[0], -EROFS);
    ck_assert_int_eq(outcome->values[1], -EPERM);
    ck_assert_int_gt(outcome->values[2], 0);
    ck_assert_int_eq(outcome->values[3], -ENOSYS);
    ck_assert_int_eq(outcome->signal, 0);
}
END_TEST

static const struct {
    const char *rule;
    long result; /* of closing no descriptor */
    int signal;
} actions[] = {
    {RULE(close, LOG), -EBADF, 0},
    {RULE(close, ERRNO), -EPERM, 0},
    {RULE_WITH(close, ERRNO, ERRNO_RET(4095)), -4095, 0},
    {RULE(close, TRACE), -ENOSYS, 0},
    {RULE(close, TRAP), 0, SIGSYS},
    {RULE(close, KILL), 0, SIGSYS},
    {RULE(close, KILL_PROCESS), 0, SIGSYS},
};

static void close_nothing(const void *filter, long *values)
{
    load(filter);
    values[0] = CALL(SYS_close, -1);
}

START_TEST(each_action_has_its_effect)
{
    const struct outcome *outcome = in_child(
        close_nothing, compile(json(format(PROFILE(ALLOW, "%s"), actions[_i].rule)), NULL));
    ck_assert_int_eq(outcome->values[0], actions[_i].result);
    ck_assert_int_eq(outcome->signal, actions[_i].signal);
}
END_TEST

enum { MANY = 700 };

static void try_many_values(const void *filter, long *values)
{
    load(filter);
    for (long i = 0; i < MANY; i++)
        values[i] = CALL(SYS_getppid, i * 7) == -(i % 300 + 1) && CALL(SYS_getppid, i * 7 + 1) >= 0;
}

START_TEST(long_jumps_arrive)
{
    const char *rules = RULE(swapon, ERRNO);
    for (int i = 0; i < MANY; i++)
        rules = format(
            "%s," RULE_WITH(getppid, ERRNO, ",'errnoRet':%d" IF("{'op':'SCMP_CMP_EQ','value':%d}")),
            rules, i % 300 + 1, i * 7);
    const struct scbpf_filter *filter = compile(json(format(PROFILE(ALLOW, "%s"), rules)), NULL);
    ck_assert_uint_gt(scbpf_filter_program(filter)->len, 1000);
    const struct outcome *outcome = in_child(try_many_values, filter);
    for (int i = 0; i < MANY; i++)
        ck_assert_int_eq(outcome->values[i], 1);
}
END_TEST

#ifdef __x86_64__
enum { X86_GETPPID = 64, X86_SOCKETCALL = 102, PROBES = 200 };

/* The kernel takes the low words of the registers. */
static long call_as_x86(long number, const uint64_t args[6])
{
    long result;
    __asm__ volatile("int $0x80"
                     : "=a"(result)
                     : "a"(number), "b"(args[0]), "c"(args[1]), "d"(args[2]), "S"(args[3]),
                       "D"(args[4])
                     : "memory", "r8", "r9", "r10", "r11");
    return (int)result;
}

static void call_getppid_as_x86(const void *filter, long *values)
{
    load(filter);
    values[0] = call_as_x86(X86_GETPPID, (uint64_t[6]){0});
}

START_TEST(an_abi_that_is_not_listed_is_killed)
{
    ck_assert_int_eq(in_child(call_getppid_as_x86, compile(json(PROFILE(ALLOW, "")), NULL))->signal,
                     SIGSYS);
}
END_TEST

static void call_on_each_abi(const void *filter, long *values)
{
    load(filter);
    values[0] = call_as_x86(X86_SOCKETCALL, (uint64_t[6]){2});
    values[1] = call_as_x86(X86_SOCKETCALL, (uint64_t[6]){3});
    values[2] = call_as_x86(462, (uint64_t[6]){1});
    values[3] = CALL(0x40000000 | 462, 1);
}

START_TEST(multiplexed_and_new_syscalls_are_denied_on_32_bit_abis)
{
    const char *text = json(PROFILE_WITH(
        ALLOW, X86_FAMILY,
        RULE_WITH(bind, ERRNO, ERRNO_RET(77)) "," RULE_WITH(mseal, ERRNO, ERRNO_RET(78))));
    const struct outcome *outcome = in_child(call_on_each_abi, compile(text, NULL));
    ck_assert_int_eq(outcome->values[0], -77);
    ck_assert_int_eq(outcome->values[1], -EFAULT);
    ck_assert_int_eq(outcome->values[2], -78);
    ck_assert_int_eq(outcome->values[3], -78);
}
END_TEST

struct trial {
    const struct scbpf_filter *filter;
    uint64_t args[PROBES][6];
};

static void call_getppid_both_ways(const void *data, long *values)
{
    const struct trial *trial = data;
    load(trial->filter);
    for (size_t i = 0; i < PROBES; i++) {
        const uint64_t *a = trial->args[i];
        values[i] = i % 2 ? call_as_x86(X86_GETPPID, a)
                          : CALL(SYS_getppid, a[0], a[1], a[2], a[3], a[4], a[5]);
    }
}

/* getppid ignores its arguments, so any may be tried. int 0x80 leaves the sixth in %rbp alone. */
START_TEST(random_argument_rules_hold_on_x86_64_and_x86)
{
    uint64_t seed = _i;
    struct model model = {{"x86_64", "x86"}, ALLOW, 6, {{0}}};
    for (int i = 0; i < model.count; i++) {
        do
            model.rules[i] = random_rule(&seed);
        while (!model.rules[i].count || model.rules[i].conditions[0].index > 2);
        model.rules[i].name = "getppid";
        model.rules[i].verdict = i % 3 ? ERRNO(i % 2 ? 13 : 1) : SECCOMP_RET_TRACE | 1;
    }
    struct trial trial = {compile(model_json(&model), NULL), {{0}}};
    for (size_t i = 0; i < PROBES; i++)
        random_args(&model, &seed, trial.args[i]);
    const struct outcome *outcome = in_child(call_getppid_both_ways, &trial);
    for (size_t i = 0; i < PROBES; i++) {
        const uint32_t verdict =
            model_verdict(&model, scbpf_abi_find(model.abis[i % 2]), "getppid", trial.args[i]);
        const long denied =
            verdict >> 16 == SECCOMP_RET_TRACE >> 16 ? -ENOSYS : -(long)(verdict & 0xffff);
        ck_assert_int_eq(outcome->values[i], verdict == ALLOW ? getpid() : denied);
    }
}
END_TEST

static bool kernel_runs_x86(void)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(call_as_x86(X86_GETPPID, (uint64_t[6]){0}) < 0);
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}
#endif

struct offer {
    struct sock_filter code[4];
    size_t size;
};

static void offer_program(const void *data, long *values)
{
    const struct offer *offer = data;
    values[0] = scbpf_load(offer->code, offer->size, SCBPF_FLAG_NO_NEW_PRIVS, NULL);
}

/* Each starts by allowing everything, so that it is harmless once loaded. */
START_TEST(validation_agrees_with_the_kernel)
{
    static const uint16_t likely[] = {BPF_ST,  BPF_STX, BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM,
                                      BPF_RET, BPF_JMP, BPF_JMP | BPF_JEQ};
    static const uint32_t constants[] = {0, 0, 0, 1, 2, 4, 15, 16, 31, 32, 60, 64, 0xfffff000};
    struct scbpf_context *context = context_with("", "");
    uint64_t seed = _i;
    int accepted = 0;
    for (uint16_t code = 0; code < 260; code++) {
        struct offer offer = {{BPF_STMT(BPF_RET, ALLOW), {0}, {0}, BPF_STMT(BPF_RET | BPF_A, 0)},
                              8UL * (_i == 3 ? 3 : 4)};
        for (int i = 1; i <= 2; i++)
            offer.code[i] = (struct sock_filter){
                i == 1 && _i != 2 ? code : likely[random_below(&seed, LENGTH(likely))],
                (uint8_t)random_below(&seed, 3), 0,
                constants[random_below(&seed, _i == 1 ? LENGTH(constants) : 4)]};
        if (_i < 2)
            offer.code[2] = offer.code[3];
        const long kernel = in_child(offer_program, &offer)->values[0];
        ck_assert_msg(scbpf_validate(context, NULL, offer.code, offer.size) == kernel,
                      "opcodes %#x, %#x: %ld", offer.code[1].code, offer.code[2].code, kernel);
        accepted += kernel == 0;
    }
    ck_assert_int_gt(accepted, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_filter_from_the_cache_allows_and_denies, 0, 3);
    tcase_add_loop_test(tests, each_action_has_its_effect, 0, LENGTH(actions));
    tcase_add_test(tests, long_jumps_arrive);
    tcase_add_loop_test(tests, validation_agrees_with_the_kernel, 0, 4);
#ifdef __x86_64__
    if (kernel_runs_x86()) {
        tcase_add_test(tests, an_abi_that_is_not_listed_is_killed);
        tcase_add_test(tests, multiplexed_and_new_syscalls_are_denied_on_32_bit_abis);
        tcase_add_loop_test(tests, random_argument_rules_hold_on_x86_64_and_x86, 0, 40);
        return;
    }
#endif
    runs_if(false, "this kernel takes no calls through int 0x80");
}
