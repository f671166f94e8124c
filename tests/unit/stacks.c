#include <fcntl.h>
#include <linux/sched.h>
#include <sys/socket.h>

#include "support/harness.h"

enum { STEPS = 12, VALUES = 8, MOST_PAIRS = 512 };

static uint32_t pick(unsigned *seed, uint32_t bound)
{
    return (uint32_t)rand_r(seed) % bound;
}

/* Tests the low words of two arguments against values below VALUES - 1. */
static struct scbpf_program random_program(unsigned *seed, struct sock_filter code[STEPS + 1])
{
    static const uint32_t verdicts[] = {
        ALLOW, KILL, ERRNO(1), ERRNO(2), SECCOMP_RET_LOG, SECCOMP_RET_KILL_PROCESS};
    const uint32_t low_word = scbpf_abi_find(NULL)->big_endian ? 20 : 16;
    for (size_t pc = 0; pc < STEPS; pc += 3) {
        const uint16_t test = pick(seed, 3) ? BPF_JEQ : BPF_JGT;
        code[pc] = (struct sock_filter){BPF_LD | BPF_ABS, 0, 0, low_word + 8 * pick(seed, 2)};
        code[pc + 1] = (struct sock_filter){BPF_JMP | test, 0, 1, pick(seed, VALUES - 1)};
        code[pc + 2] = (struct sock_filter){BPF_RET, 0, 0, verdicts[pick(seed, LENGTH(verdicts))]};
    }
    code[STEPS] = (struct sock_filter){BPF_RET, 0, 0, ALLOW};
    return (struct scbpf_program){code, (STEPS + 1) * sizeof *code};
}

struct differences {
    struct scbpf_difference items[MOST_PAIRS];
    size_t count;
};

static void collect(void *data, const struct scbpf_difference *difference)
{
    struct differences *found = data;
    ck_assert_uint_lt(found->count, MOST_PAIRS);
    found->items[found->count++] = *difference;
}

static uint32_t verdict_of(struct scbpf_context *context, const struct scbpf_stack *stack,
                           const struct scbpf_call *call)
{
    struct scbpf_outcome outcome;
    ck_assert_int_eq(scbpf_stack_run(context, stack, call, &outcome), 0);
    return outcome.verdict;
}

static size_t times_reported(const struct differences *found, uint32_t a, uint32_t b)
{
    size_t times = 0;
    for (size_t i = 0; i < found->count; i++)
        times += found->items[i].verdicts[0] == a && found->items[i].verdicts[1] == b;
    return times;
}

START_TEST(diff_reports_exactly_the_pairs_that_running_finds)
{
    unsigned seed = (unsigned)_i;
    struct sock_filter code[4][STEPS + 1];
    struct scbpf_program programs[4];
    for (size_t i = 0; i < 4; i++)
        programs[i] = random_program(&seed, code[i]);
    const struct scbpf_stack a = {NULL, programs, 1 + pick(&seed, 3)};
    const struct scbpf_stack b = {NULL, programs + pick(&seed, 3), 1 + pick(&seed, 2)};
    struct scbpf_context *context = context_with("", "");
    struct differences found = {0};
    ck_assert_int_eq(scbpf_stack_diff(context, &a, &b, 0, collect, &found), 0);

    for (const struct scbpf_difference *each = found.items; each < found.items + found.count;
         each++) {
        ck_assert_uint_eq(verdict_of(context, &a, &each->example), each->verdicts[0]);
        ck_assert_uint_eq(verdict_of(context, &b, &each->example), each->verdicts[1]);
    }
    for (uint32_t i = 0; i < VALUES * VALUES; i++) {
        const struct scbpf_call call = {.args = {i / VALUES, i % VALUES}};
        const uint32_t of_a = verdict_of(context, &a, &call);
        const uint32_t of_b = verdict_of(context, &b, &call);
        ck_assert_uint_eq(times_reported(&found, of_a, of_b), of_a != of_b);
    }
}
END_TEST

START_TEST(bad_stacks_are_refused)
{
    static const struct sock_filter allow = {BPF_RET, 0, 0, ALLOW};
    static struct scbpf_program programs[8000];
    for (int i = 0; i < LENGTH(programs); i++)
        programs[i] = (struct scbpf_program){&allow, sizeof allow};
    const struct scbpf_program cut = {&allow, 7};
    const struct scbpf_stack good = {NULL, programs, 2};
    const struct scbpf_stack bad[] = {
        {NULL, programs, 0}, {NULL, NULL, 1}, {NULL, &cut, 1}, {NULL, programs, LENGTH(programs)}};
    struct scbpf_context *context = context_with("", "");
    const struct scbpf_call call = {0};
    struct scbpf_outcome outcome;
    for (int i = 0; i < LENGTH(bad); i++) {
        ck_assert_int_eq(scbpf_stack_run(context, &bad[i], &call, &outcome), -EINVAL);
        ck_assert_int_eq(scbpf_stack_diff(context, &good, &bad[i], 0, collect, NULL), -EINVAL);
    }
    ck_assert_int_eq(scbpf_stack_run(context, NULL, &call, &outcome), -EINVAL);
    ck_assert_int_eq(scbpf_stack_run(context, &good, NULL, &outcome), -EINVAL);
    ck_assert_int_eq(scbpf_stack_diff(context, &good, &good, 1U << 31, collect, NULL), -EINVAL);
    ck_assert_int_eq(scbpf_stack_diff(context, &good, &good, 0, collect, NULL), 0);
}
END_TEST

#define NAMED(syscall, name)                                                                       \
    {                                                                                              \
        syscall, #name, (uint64_t)(name)                                                           \
    }

static const struct {
    const char *syscall, *name;
    uint64_t value;
} named[] = {
    NAMED("socket", AF_UNIX),        NAMED("socket", AF_NETLINK),   NAMED("socket", AF_BLUETOOTH),
    NAMED("socketpair", AF_VSOCK),   NAMED("socket", AF_XDP),       NAMED("clone", CLONE_VM),
    NAMED("clone", CLONE_NEWNS),     NAMED("clone", CLONE_NEWUSER), NAMED("clone", CLONE_IO),
    NAMED("unshare", CLONE_NEWTIME), NAMED("openat", AT_FDCWD)};

START_TEST(names_have_the_values_of_the_system_headers)
{
    const struct scbpf_abi *abi = scbpf_abi_find("x86_64");
    uint32_t number;
    uint64_t value;
    char text[SCBPF_ARGUMENT_SIZE];
    ck_assert_int_eq(scbpf_syscall_number(abi, named[_i].syscall, &number), 0);
    ck_assert_int_eq(scbpf_argument_value(abi, number, 0, named[_i].name, &value), 0);
    ck_assert_uint_eq(value, named[_i].value);
    ck_assert_str_eq(scbpf_argument_text(abi, number, 0, value, text), named[_i].name);
    ck_assert_int_eq(scbpf_argument_value(abi, number, 5, named[_i].name, &value), -EDOM);
    ck_assert_str_eq(scbpf_argument_text(NULL, number, 0, value, text), "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, diff_reports_exactly_the_pairs_that_running_finds, 0, 60);
    tcase_add_test(tests, bad_stacks_are_refused);
    tcase_add_loop_test(tests, names_have_the_values_of_the_system_headers, 0, LENGTH(named));
}
