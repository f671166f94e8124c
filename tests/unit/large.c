/* Large rule sets, with libseccomp beside them. SCBPF_ROUNDS makes a run longer. */
#include <seccomp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "compiler/direct.h"
#include "dropin/library.h"
#include "support/hard_shapes.h"
#include "support/harness.h"
#include "support/readings.h"
#include "support/shapes.h"

enum { LOOPS = 4, THEIR_LONGEST = 3000 };

static int rounds(void)
{
    const char *asked = getenv("SCBPF_ROUNDS");
    return asked ? (int)strtol(asked, NULL, 10) : 60;
}

/* libseccomp may never return, so a child calls it. The length is 0 if it gave nothing short. */
static struct sock_fprog libseccomps_program(const struct scbpf_profile *profile)
{
    static struct {
        unsigned short length;
        struct sock_filter code[THEIR_LONGEST];
    } * shared;
    if (!shared)
        shared =
            mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(shared, MAP_FAILED);
    shared->length = 0;
    const pid_t child = fork();
    if (child == 0) {
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 400000}, NULL);
        close(STDERR_FILENO);
        const struct sock_fprog program = compile_alone(profile);
        if (program.len && program.len <= THEIR_LONGEST) {
            memcpy(shared->code, program.filter, program.len * sizeof *program.filter);
            shared->length = program.len;
        }
        _exit(0);
    }
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    return (struct sock_fprog){shared->length, shared->code};
}

static bool holds(const struct scbpf_arg *arg, const uint64_t args[6], struct view view)
{
    static const char *const ops[] = {"NE", "LT", "LE", "EQ", "GE", "GT"};
    enum model_op op = NE;
    while (op != MASKED_EQ && strcmp(arg->op + strlen("SCMP_CMP_"), ops[op]) != 0)
        op++;
    return condition_holds((struct model_condition){arg->index, op, arg->value, arg->value_two},
                           args, view);
}

static uint32_t verdict_of(const struct scbpf_rule *rule)
{
    switch (rule->action[strlen("SCMP_ACT_")]) {
    case 'A':
        return ALLOW;
    case 'L':
        return SECCOMP_RET_LOG;
    case 'T':
        return SECCOMP_RET_TRAP;
    case 'K':
        return KILL;
    default:
        return ERRNO(rule->errno_ret);
    }
}

/* A plain reading of the rules, enough for what shape_json() writes. */
static uint32_t wanted(const struct scbpf_profile *profile, const char *first_name,
                       const uint64_t args[6], struct view view)
{
    uint32_t best = UINT32_MAX;
    for (const struct scbpf_rule *rule = profile->syscalls;
         rule < profile->syscalls + profile->syscall_count; rule++) {
        bool matches = strcmp(rule->names[0], first_name) == 0;
        for (size_t i = 0; matches && i < rule->arg_count; i++)
            matches = holds(&rule->args[i], args, view);
        if (matches && verdict_of(rule) >> 16 < best >> 16)
            best = verdict_of(rule);
    }
    return best == UINT32_MAX ? ERRNO(EPERM) : best;
}

static void aim_at(const struct scbpf_rule *rule, uint64_t *seed, uint64_t args[6])
{
    for (const struct scbpf_arg *arg = rule->args; arg < rule->args + rule->arg_count; arg++) {
        const bool masked = strcmp(arg->op, "SCMP_CMP_MASKED_EQ") == 0;
        uint64_t *value = &args[arg->index];
        *value = masked ? (*value & ~arg->value) | arg->value_two : arg->value;
        if (!random_below(seed, 3))
            *value += (uint64_t)random_below(seed, 3) - 1;
        if (!random_below(seed, 8))
            *value ^= UINT64_C(1) << random_below(seed, 64);
    }
}

/* Tries calls at the edges of two rules at once. */
static bool is_right(const struct sock_fprog *program, const struct scbpf_profile *profile,
                     bool twice)
{
    uint64_t seed = 0;
    for (size_t probe = 0; probe < 300 + 6 * profile->syscall_count; probe++) {
        const struct scbpf_abi *abi = scbpf_abi_find(
            profile->architectures[random_below(&seed, profile->architecture_count)]);
        const struct scbpf_rule *rule = &profile->syscalls[probe % profile->syscall_count];
        struct scbpf_call call = {.audit_arch = abi->audit_arch};
        const char *name = rule->names[random_below(&seed, rule->name_count)];
        scbpf_syscall_number(abi, name, &call.number);
        aim_at(&profile->syscalls[random_below(&seed, profile->syscall_count)], &seed, call.args);
        aim_at(rule, &seed, call.args);
        const uint32_t first = wanted(profile, rule->names[0], call.args, on_registers(abi));
        const uint32_t second =
            twice ? wanted(profile, rule->names[0], call.args, as_kernel_reads(abi, name)) : first;
        if (interpret(program, abi, &call) != judged_twice(first, second))
            return false;
    }
    return true;
}

/* Of the program that judges the registers alone, as libseccomp's does. */
static size_t length_on_registers(const struct scbpf_profile *given)
{
    SCOPED_ARENA arena = {0};
    struct report report = {.arena = &arena};
    struct profile profile;
    struct policy policy;
    struct program program;
    const struct abi *abi = scb_abi_find(given->architectures[0]);
    ck_assert_int_eq(scb_read_structs(&profile, given, abi, READING_REGISTERS, &report), 0);
    ck_assert_int_eq(scb_policy_build(&policy, &profile, READING_REGISTERS, false, &arena, &report),
                     0);
    ck_assert_int_eq(scb_generate_direct(&policy, &arena, &report, &program), 0);
    return program.length;
}

/* A second reading may at most double that. */
START_TEST(what_libseccomp_compiles_rightly_compiles_at_most_a_quarter_longer)
{
    struct scbpf_context *context = context_with("", "");
    int compared = 0;
    ck_assert_int_eq(seccomp_api_set(3), 0); /* an emulator has no seccomp to ask */
    for (int round = 0; round < rounds(); round++) {
        const int seed = round * LOOPS + _i;
        const struct scbpf_profile *profile = parse_oci(shape_json(seed));
        const struct sock_fprog theirs = libseccomps_program(profile);
        struct scbpf_filter *filter;
        const int result = scbpf_compile(
            context, profile,
            TARGET(.abi = profile->architectures[0], .engine = SCBPF_ENGINE_DIRECT), &filter);
        ck_assert_msg(result == 0 || result == -E2BIG, "seed %d: %s", seed,
                      scbpf_context_error(context));
        ck_assert_msg(!filter || is_right(scbpf_filter_program(filter), profile, true), "seed %d",
                      seed);
        if (theirs.len && is_right(&theirs, profile, false)) {
            ck_assert_msg(filter, "seed %d: %s", seed, scbpf_context_error(context));
            const unsigned length = scbpf_filter_program(filter)->len;
            const size_t once =
                length * 4 <= theirs.len * 5U ? length : length_on_registers(profile);
            ck_assert_msg(once * 4 <= theirs.len * 5UL && length <= 2 * once,
                          "seed %d: %u, or %zu in one reading, against %u", seed, length, once,
                          theirs.len);
            ck_assert(
                same_program(filter, compile_structs(context, profile,
                                                     TARGET(.abi = profile->architectures[0]))));
            compared++;
        }
        scbpf_filter_free(filter);
    }
    ck_assert_int_gt(compared, rounds() / 4);
}
END_TEST

/* Each with one ABI and with three, and small enough for libseccomp to be quick. */
START_TEST(hard_shapes_take_at_most_a_quarter_more_than_under_libseccomp)
{
    const struct hard_shape *shape = &hard_shapes[_i / 2];
    ck_assert_int_eq(seccomp_api_set(3) | drop_in_library()->api_set(3), 0);
    int compared = 0;
    for (uint64_t seed = 0; seed < (uint64_t)rounds() / 10; seed++) {
        const unsigned rules = 30 + 15 * (seed % 6);
        const struct scbpf_profile *profile =
            parse_oci(hard_shape_json(shape, rules, _i % 2, seed));
        const struct sock_fprog theirs = libseccomps_program(profile);
        const struct sock_fprog ours = compile_with(drop_in_library(), profile);
        const struct sock_fprog *librarys = scbpf_filter_program(
            compile_structs(context_with("", ""), profile, TARGET(.abi = "x86_64")));
        ck_assert_msg(ours.len && is_right(&ours, profile, true), "seed %d", (int)seed);
        ck_assert_msg(is_right(librarys, profile, true), "seed %d", (int)seed);
        if (!theirs.len)
            continue;
        /* Where libseccomp's program is wrong, it may also be too short to compare with. */
        const size_t length = length_on_registers(profile);
        ck_assert_msg(length * 4 <= theirs.len * 5UL || !is_right(&theirs, profile, false),
                      "seed %d: %zu against %u", (int)seed, length, theirs.len);
        compared++;
    }
    ck_assert_int_gt(compared, 0);
}
END_TEST

/* libseccomp takes 4,071 instructions for these. */
START_TEST(scattered_values_fill_a_whole_program)
{
    const struct hard_shape *shape = hard_shape_named("scattered");
    const struct scbpf_profile *profile = parse_oci(hard_shape_json(shape, 4040, _i, 0));
    compile_structs(context_with("", ""), profile, TARGET(.abi = "x86_64"));
    ck_assert_uint_gt(compile_with(drop_in_library(), profile).len, 4040);
}
END_TEST

static const char *condition(int index, const char *op, uint64_t value)
{
    return format("{'index':%d,'op':'SCMP_CMP_%s','value':%llu}", index, op,
                  (unsigned long long)value);
}

/* Appends an allowing rule to a list. */
static const char *and_rule(const char *rules, const char *name, const char *args)
{
    return format("%s%s{'names':['%s'],'action':'SCMP_ACT_ALLOW','args':[%s]}", rules,
                  *rules ? "," : "", name, args);
}

static const struct scbpf_profile *profile_of(const char *rules, const char *other_abis)
{
    return parse_oci(json(format("{'defaultAction':'SCMP_ACT_ERRNO','architectures':["
                                 "'SCMP_ARCH_X86_64'%s],'syscalls':[%s]}",
                                 other_abis, rules)));
}

static const struct sock_fprog *right_program(const struct scbpf_profile *profile)
{
    const struct sock_fprog *program = scbpf_filter_program(compile_structs(
        context_with("", ""), profile, TARGET(.abi = "x86_64", .engine = SCBPF_ENGINE_DIRECT)));
    ck_assert(is_right(program, profile, true));
    return program;
}

static const char *const syscalls[] = {"ioctl", "prctl", "fcntl", "read", "kill", "futex"};

/* Each syscall has the same pairs, and one rule of its own on some argument. */
START_TEST(syscalls_share_the_code_of_the_rules_that_they_have_in_common)
{
    enum { PAIRS = 40, FOR_AN_OWN_RULE = 16 };
    const char *rules = "";
    unsigned for_one_syscall = 0;
    for (int i = 0; i < LENGTH(syscalls); i++) {
        for (int pair = 0; pair < PAIRS; pair++)
            rules = and_rule(
                rules, syscalls[i],
                format("%s,%s", condition(pair % 5, "EQ", 7ULL * pair), condition(5, "EQ", pair)));
        rules = and_rule(rules, syscalls[i], condition((_i + i) % 6, "EQ", 1000 + i));
        if (i == 0)
            for_one_syscall = right_program(profile_of(rules, ""))->len;
    }
    ck_assert_uint_le(right_program(profile_of(rules, ""))->len,
                      for_one_syscall + LENGTH(syscalls) * FOR_AN_OWN_RULE);
}
END_TEST

/* No call has the values of all the rules, so these allow everything. Their chains are too long,
 * and finding that out for the first syscalls takes all the steps that cutting has to spare. */
START_TEST(rules_that_cover_each_other_compile_though_their_chains_are_too_long)
{
    uint64_t seed = 0;
    const char *rules = "";
    for (int i = 0; i < LENGTH(syscalls); i++) {
        const char *own = "";
        for (int rule = 0; rule < 120; rule++) {
            const char *args = condition(0, "NE", random_next(&seed) >> 32);
            for (int index = 1; index < 6; index++)
                args = format("%s,%s", args, condition(index, "NE", random_next(&seed) >> 32));
            own = and_rule(own, syscalls[i], args);
        }
        rules = format("%s%s%s", rules, i ? "," : "", own);
    }
    ck_assert_uint_lt(right_program(profile_of(rules, ",'SCMP_ARCH_X86'"))->len, 40);
}
END_TEST

/* On the registers, the two NE take every call. As the kernel reads them, both are "not -1". */
START_TEST(a_rule_that_only_one_reading_covers_stays)
{
    const char *rules = and_rule("", "ioctl", condition(1, "NE", UINT32_MAX));
    rules = and_rule(rules, "ioctl", condition(1, "NE", UINT64_MAX));
    for (uint64_t descriptor = 0; descriptor < 20; descriptor += 2)
        rules = and_rule(rules, "ioctl", condition(0, "EQ", descriptor));
    const struct scbpf_filter *filter =
        compile_structs(context_with("", ""), profile_of(rules, ""), TARGET(.abi = "x86_64"));
    ck_assert_uint_eq(VERDICT(filter, NULL, "ioctl", 4, UINT32_MAX), ALLOW);
    ck_assert_uint_eq(VERDICT(filter, NULL, "ioctl", 5, UINT32_MAX), ERRNO(EPERM));
}
END_TEST

START_TEST(an_empty_mask_leaves_the_other_rules_no_code)
{
    static const char masked[] = "{'index':%d,'op':'SCMP_CMP_MASKED_EQ','value':%llu}";
    uint64_t seed = 0;
    const char *rules = "";
    for (int i = 0; i < 60; i++)
        rules = and_rule(rules, "ioctl", format(masked, i % 6, 1ULL | random_next(&seed)));
    rules = and_rule(rules, "ioctl", format(masked, _i, 0ULL));
    ck_assert_uint_lt(right_program(profile_of(rules, ""))->len, 12);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, hard_shapes_take_at_most_a_quarter_more_than_under_libseccomp, 0,
                        2 * HARD_SHAPE_COUNT);
    tcase_add_loop_test(tests, scattered_values_fill_a_whole_program, 0, 2);
    tcase_add_test(tests, a_rule_that_only_one_reading_covers_stays);
    tcase_add_loop_test(tests, an_empty_mask_leaves_the_other_rules_no_code, 0, 6);
    tcase_add_loop_test(tests, syscalls_share_the_code_of_the_rules_that_they_have_in_common, 0, 6);
    tcase_add_test(tests, rules_that_cover_each_other_compile_though_their_chains_are_too_long);
    tcase_add_loop_test(tests, what_libseccomp_compiles_rightly_compiles_at_most_a_quarter_longer,
                        0, LOOPS);
}
