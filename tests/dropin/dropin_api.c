/* What the drop-in does beyond answering as libseccomp does, and when memory runs out. */
#include <fcntl.h>

#include "argument_table.h"
#include "compiler/version.h"
#include "dropin/library.h"
#include "support/harness.h"

static int allocations_left = -1;
static bool in_the_drop_in;

void *real_malloc(size_t size) __asm__("__real_malloc");
void *wrap_malloc(size_t size) __asm__("__wrap_malloc");

/* Only the one fails, so that a failure which is ignored shows as a wrong program. */
void *wrap_malloc(size_t size)
{
    return in_the_drop_in && allocations_left >= 0 && allocations_left-- == 0 ? NULL
                                                                              : real_malloc(size);
}

static struct sock_fprog program_of(scmp_filter_ctx filter)
{
    size_t size = 0;
    ck_assert_int_eq(seccomp_export_bpf_mem(filter, NULL, &size), 0);
    struct sock_fprog program = {size / sizeof *program.filter, keep(size, 1)};
    size--;
    ck_assert_int_eq(seccomp_export_bpf_mem(filter, program.filter, &size), -ERANGE);
    ck_assert_int_eq(seccomp_export_bpf_mem(filter, program.filter, &size), 0);
    return program;
}

static uint32_t verdict(scmp_filter_ctx filter, const char *abi, uint32_t number, uint64_t arg)
{
    const struct sock_fprog program = program_of(filter);
    const struct scbpf_abi *caller = scbpf_abi_find(abi);
    return interpret(&program, caller, &(struct scbpf_call){caller->audit_arch, number, {arg}, 0});
}

static scmp_filter_ctx filter_for(uint32_t token, uint32_t default_action)
{
    scmp_filter_ctx filter = seccomp_init(default_action);
    ck_assert_int_eq(seccomp_arch_remove(filter, SCMP_ARCH_NATIVE), 0);
    ck_assert_int_eq(seccomp_arch_add(filter, token), 0);
    return filter;
}

START_TEST(the_version_is_one_that_no_release_has)
{
    const struct scmp_version *version = seccomp_version();
    ck_assert(version->major == 2 && version->minor == 6 && version->micro >= 1000);
}
END_TEST

/* crun would otherwise go on loading the programs that it cached under an earlier build. */
START_TEST(the_version_follows_the_generator_and_both_tables)
{
    const uint64_t tables =
        strtoull(TABLE_VERSION, NULL, 16) + strtoull(ARGUMENTS_VERSION, NULL, 16);
    ck_assert_uint_eq(seccomp_version()->micro / 1000, GENERATOR_VERSION);
    ck_assert_uint_eq(seccomp_version()->micro % 1000, tables % 1000);
}
END_TEST

static void refuse_difference(void *data, const struct scbpf_difference *difference)
{
    (void)data;
    ck_abort_msg("the verdicts differ: %#x, %#x", difference->verdicts[0], difference->verdicts[1]);
}

static size_t count_jsets(const struct sock_fprog *program)
{
    size_t count = 0;
    for (size_t i = 0; i < program->len; i++)
        count += program->filter[i].code == (BPF_JMP | BPF_JSET | BPF_K);
    return count;
}

/* But for each JSET, which takes two instructions here. */
START_TEST(a_runtimes_calls_give_the_program_of_libscbpf)
{
    const struct scbpf_profile *profile = parse_oci(read_file(EXAMPLE_PROFILE, NULL));
    struct scbpf_profile native = *profile;
    native.architecture_count = 0;
    const struct sock_fprog exported = compile_as_runtime(&native, _i);
    const struct sock_fprog *direct = scbpf_filter_program(
        compile_structs(context_with("", ""), &native, TARGET(.engine = SCBPF_ENGINE_DIRECT)));
    ck_assert_uint_eq(exported.len, direct->len + count_jsets(direct));
    ck_assert_int_eq(scbpf_diff(context_with("", ""), scbpf_abi_find(NULL), exported.filter,
                                exported.len * sizeof *exported.filter, direct->filter,
                                direct->len * sizeof *direct->filter, refuse_difference, NULL),
                     0);
}
END_TEST

START_TEST(libseccomps_simulator_knows_every_instruction)
{
    scmp_filter_ctx filter = filter_for(SCMP_ARCH_X86_64, SCMP_ACT_KILL);
    ck_assert_int_eq(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(read), 1,
                                      SCMP_A0(SCMP_CMP_MASKED_EQ, 0x14, 0)),
                     0);
    const struct sock_fprog program = program_of(filter);
    ck_assert_uint_eq(count_jsets(&program), 0);
    for (uint64_t arg = 0; arg < 0x40; arg++)
        ck_assert_uint_eq(verdict(filter, "x86_64", 0, arg),
                          arg & 0x14 ? SCMP_ACT_KILL : SCMP_ACT_ALLOW);
    seccomp_release(filter);
}
END_TEST

START_TEST(libscbpf_does_not_take_it_for_libseccomp)
{
    const char *text = read_file(EXAMPLE_PROFILE, NULL);
    struct scbpf_context *context = context_with(scratch("cache"), "");
    compile_in(context, text, NULL);
    struct scbpf_filter *filter;
    ck_assert_int_eq(scbpf_compile_json(context, text, strlen(text),
                                        TARGET(.engine = SCBPF_ENGINE_LIBSECCOMP), &filter),
                     -EOPNOTSUPP);
    ck_assert_ptr_nonnull(strstr(scbpf_context_error(context), "drop-in"));
}
END_TEST

static void count_drop_in_item(void *count, const struct scbpf_item *item)
{
    ck_assert_str_eq(item->libseccomp_version, "scbpf-drop-in");
    ck_assert_str_eq(item->problem, "");
    ++*(int *)count;
}

START_TEST(keys_say_that_they_were_made_under_it)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    compile_in(context, read_file(EXAMPLE_PROFILE, NULL), NULL);
    int count = 0;
    ck_assert_int_eq(scbpf_store_list(context, SCBPF_SOURCE_CACHE, count_drop_in_item, &count), 0);
    ck_assert_int_eq(count, 2);
}
END_TEST

START_TEST(only_the_very_same_conditions_are_refused)
{
    scmp_filter_ctx filter = filter_for(SCMP_ARCH_X86_64, SCMP_ACT_TRAP);
    const int kill = seccomp_syscall_resolve_name("kill");
    ck_assert_int_eq(
        seccomp_rule_add(filter, ALLOW, kill, 2, SCMP_A1(SCMP_CMP_EQ, 0), SCMP_A0(SCMP_CMP_LT, 9)),
        0);
    ck_assert_int_eq(
        seccomp_rule_add(filter, KILL, kill, 2, SCMP_A0(SCMP_CMP_LT, 9), SCMP_A1(SCMP_CMP_EQ, 0)),
        -EEXIST);
    ck_assert_int_eq(seccomp_rule_add(filter, ERRNO(5), kill, 1, SCMP_A0(SCMP_CMP_LT, 3)), 0);
    ck_assert_uint_eq(verdict(filter, "x86_64", 62, 2), ERRNO(5));
    ck_assert_uint_eq(verdict(filter, "x86_64", 62, 3), ALLOW);

    /* Podman's default profile allows setns and then denies it. */
    ck_assert_int_eq(seccomp_rule_add(filter, ERRNO(6), kill, 0), 0);
    ck_assert_int_eq(seccomp_rule_add(filter, KILL, kill, 0), 0);
    ck_assert_uint_eq(verdict(filter, "x86_64", 62, 2), ERRNO(6));
    seccomp_release(filter);
}
END_TEST

/* libseccomp keeps no trace of the first twin, whether the broader rule comes before it or after.
 */
START_TEST(twins_that_a_broader_rule_covers_are_accepted)
{
    scmp_filter_ctx filter = filter_for(SCMP_ARCH_X86_64, ALLOW);
    const int kill = seccomp_syscall_resolve_name("kill");
    const struct scmp_arg_cmp args[] = {SCMP_A0(SCMP_CMP_EQ, 8), SCMP_A1(SCMP_CMP_EQ, 9)};
    ck_assert_int_eq(seccomp_rule_add_array(filter, ERRNO(1), kill, 1 + _i, args), 0);
    ck_assert_int_eq(seccomp_rule_add_array(filter, ERRNO(1), kill, 2 - _i, args), 0);
    ck_assert_int_eq(seccomp_rule_add_array(filter, ERRNO(38), kill, 2, args), 0);
    ck_assert_uint_eq(verdict(filter, "x86_64", 62, 8), ERRNO(1));
    seccomp_release(filter);
}
END_TEST

START_TEST(a_program_that_is_too_long_is_an_error)
{
    scmp_filter_ctx filter = seccomp_init(ALLOW);
    for (uint64_t value = 0; value < 5000; value++)
        ck_assert_int_eq(
            seccomp_rule_add(filter, KILL, SCMP_SYS(ioctl), 1, SCMP_A1(SCMP_CMP_EQ, 7 * value)), 0);
    ck_assert_int_eq(seccomp_export_bpf(filter, -1), -EINVAL);
    ck_assert_int_eq(seccomp_load(filter), -ECANCELED);
    ck_assert_int_eq(errno, EINVAL);
    seccomp_release(filter);
}
END_TEST

/* Each rule needs both readings, so the program that has them is nearly twice as long. */
START_TEST(where_both_readings_do_not_fit_the_library_refuses_and_the_registers_decide)
{
    enum { FEW = 100, MANY = 600 };
    const int count = _i ? MANY : FEW;
    static const char *const name[] = {"socket"};
    struct scbpf_rule *rules = keep(count, sizeof *rules);
    struct scbpf_arg(*args)[2] = keep(count, sizeof *args);
    scmp_filter_ctx filter = filter_for(SCMP_ARCH_X86_64, ALLOW);
    for (int i = 0; i < count; i++) {
        const uint64_t value = 3ULL * i + 1;
        args[i][0] = (struct scbpf_arg){.index = 0, .op = "SCMP_CMP_EQ", .value = value};
        args[i][1] = (struct scbpf_arg){.index = 1, .op = "SCMP_CMP_NE", .value = value};
        rules[i] = (struct scbpf_rule){.names = name,
                                       .name_count = 1,
                                       .action = "SCMP_ACT_KILL",
                                       .args = args[i],
                                       .arg_count = 2};
        ck_assert_int_eq(seccomp_rule_add(filter, KILL, SCMP_SYS(socket), 2,
                                          SCMP_A0(SCMP_CMP_EQ, value), SCMP_A1(SCMP_CMP_NE, value)),
                         0);
    }
    ck_assert_uint_eq(verdict(filter, "x86_64", 41, 4), KILL);
    ck_assert_uint_eq(verdict(filter, "x86_64", 41, 5), ALLOW);
    ck_assert_uint_eq(verdict(filter, "x86_64", 41, 1ULL << 32 | 4), count == FEW ? KILL : ALLOW);
    seccomp_release(filter);

    const struct scbpf_profile profile = {.size = sizeof profile,
                                          .default_action = "SCMP_ACT_ALLOW",
                                          .syscalls = rules,
                                          .syscall_count = count};
    for (int narrow = 0; narrow <= 1; narrow++) {
        struct scbpf_filter *compiled;
        ck_assert_int_eq(scbpf_compile(context_with("", ""), &profile,
                                       TARGET(.abi = "x86_64", .narrow = narrow), &compiled),
                         count == FEW || narrow ? 0 : -E2BIG);
        scbpf_filter_free(compiled);
    }
}
END_TEST

START_TEST(the_listing_is_the_policy)
{
    scmp_filter_ctx filter = filter_for(SCMP_ARCH_X86, ALLOW);
    ck_assert_int_eq(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRAP), 0);
    ck_assert_int_eq(seccomp_rule_add(filter, ERRNO(13), seccomp_syscall_resolve_name("shmget"), 0),
                     0);
    ck_assert_int_eq(seccomp_rule_add(filter, ERRNO(1), SCMP_SYS(kill), 1, SCMP_A1(SCMP_CMP_GE, 1)),
                     0);
    ck_assert_int_eq(seccomp_rule_add(filter, KILL, SCMP_SYS(kill), 1, SCMP_A1(SCMP_CMP_EQ, 9)), 0);
    const int fd = open(scratch("listing"), O_WRONLY | O_CREAT, 0600);
    ck_assert_int_eq(seccomp_export_pfc(filter, fd), 0);
    close(fd);
    ck_assert_str_eq(read_file(scratch("listing"), NULL),
                     "# seccomp filter, listed by scbpf\n"
                     "architecture x86 (0x40000003), comparing 32 bits of arguments and values:\n"
                     "  kill (37):\n"
                     "    if arg1 == 9: KILL_THREAD\n"
                     "    else if arg1 >= 1: ERRNO(1 EPERM)\n"
                     "    else: ALLOW\n"
                     "  ipc (117):\n"
                     "    if (arg0 & 0xffff) == 0x17: ERRNO(13 EACCES)\n"
                     "    else: ALLOW\n"
                     "  shmget (395): ERRNO(13 EACCES)\n"
                     "  any other syscall: ALLOW\n"
                     "any other architecture: TRAP\n");
    ck_assert_int_eq(seccomp_export_pfc(filter, fd), -ECANCELED);
    ck_assert_int_eq(seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1), 0);
    ck_assert_int_eq(seccomp_export_pfc(filter, fd), -EBADF);
    ck_assert_int_eq(seccomp_export_bpf(filter, fd), -EBADF);
    seccomp_release(filter);
}
END_TEST

START_TEST(transactions_nest_and_take_back_architectures)
{
    scmp_filter_ctx filter = filter_for(SCMP_ARCH_X86_64, ALLOW);
    ck_assert_int_eq(seccomp_rule_add(filter, ERRNO(1), SCMP_SYS(read), 0), 0);
    ck_assert_int_eq(seccomp_transaction_start(filter), 0);
    ck_assert_int_eq(seccomp_arch_add(filter, SCMP_ARCH_X86), 0);
    ck_assert_int_eq(seccomp_transaction_start(filter), 0);
    ck_assert_int_eq(
        seccomp_rule_add(filter, ERRNO(2), SCMP_SYS(write), 1, SCMP_A0(SCMP_CMP_EQ, 1)), 0);
    ck_assert_int_eq(seccomp_arch_remove(filter, SCMP_ARCH_X86_64), 0);
    ck_assert_int_eq(seccomp_transaction_commit(filter), 0);
    ck_assert_uint_eq(verdict(filter, "x86", 4, 1), ERRNO(2));
    ck_assert_uint_eq(verdict(filter, "x86_64", 0, 0), KILL);
    seccomp_transaction_reject(filter);
    ck_assert_uint_eq(verdict(filter, "x86", 4, 1), KILL);
    ck_assert_uint_eq(verdict(filter, "x86_64", 0, 0), ERRNO(1));
    ck_assert_uint_eq(verdict(filter, "x86_64", 1, 1), ALLOW);
    ck_assert_int_eq(seccomp_transaction_start(filter), 0); /* and left open */
    seccomp_release(filter);
}
END_TEST

static int failures;

/* A call that fails must leave the filter as it was, so trying again gives the right one. */
#define RETRIED(call)                                                                              \
    do {                                                                                           \
        in_the_drop_in = true;                                                                     \
        int result = (call);                                                                       \
        in_the_drop_in = false;                                                                    \
        failures += result == -ENOMEM;                                                             \
        result = result == -ENOMEM ? (call) : result;                                              \
        ck_assert_int_eq(result, 0);                                                               \
    } while (0)

static int init(scmp_filter_ctx *filter)
{
    *filter = seccomp_init(ERRNO(1));
    return *filter ? 0 : -ENOMEM;
}

static struct sock_fprog use_everything(void)
{
    scmp_filter_ctx filter;
    scmp_filter_ctx other;
    RETRIED(init(&filter));
    RETRIED(init(&other));
    RETRIED(seccomp_rule_add(filter, ALLOW, 2000, 0));
    RETRIED(seccomp_arch_remove(other, SCMP_ARCH_NATIVE));
    RETRIED(seccomp_arch_add(other, SCMP_ARCH_MIPSEL));
    RETRIED(seccomp_rule_add(other, KILL, seccomp_syscall_resolve_name("socket"), 1,
                             SCMP_A1(SCMP_CMP_GT, 2)));
    RETRIED(seccomp_transaction_start(filter));
    RETRIED(seccomp_merge(filter, other));
    for (unsigned i = 0; i < 12; i++)
        RETRIED(seccomp_rule_add(filter, ALLOW, SCMP_SYS(ioctl), 2, SCMP_CMP(i % 5, SCMP_CMP_EQ, i),
                                 SCMP_A5(SCMP_CMP_EQ, i)));
    RETRIED(seccomp_transaction_commit(filter));
    const int fd = open("/dev/null", O_WRONLY);
    RETRIED(seccomp_export_pfc(filter, fd));
    close(fd);
    RETRIED(seccomp_precompute(filter));
    const struct sock_fprog program = program_of(filter);
    seccomp_release(filter);
    return program;
}

START_TEST(a_failed_allocation_gives_enomem_and_no_wrong_filter)
{
    const struct sock_fprog right = use_everything();
    int tried = 0;
    for (; allocations_left < 0; tried++) {
        allocations_left = tried;
        const struct sock_fprog program = use_everything();
        ck_assert(program.len == right.len &&
                  !memcmp(program.filter, right.filter, right.len * sizeof *right.filter));
    }
    ck_assert_int_gt(tried, 200);
    ck_assert_int_eq(failures, tried - 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_version_is_one_that_no_release_has);
    tcase_add_test(tests, the_version_follows_the_generator_and_both_tables);
    tcase_add_loop_test(tests, a_runtimes_calls_give_the_program_of_libscbpf, 0, 2);
    tcase_add_test(tests, libseccomps_simulator_knows_every_instruction);
    tcase_add_test(tests, libscbpf_does_not_take_it_for_libseccomp);
    tcase_add_test(tests, keys_say_that_they_were_made_under_it);
    tcase_add_test(tests, only_the_very_same_conditions_are_refused);
    tcase_add_loop_test(tests, twins_that_a_broader_rule_covers_are_accepted, 0, 2);
    tcase_add_test(tests, a_program_that_is_too_long_is_an_error);
    tcase_add_loop_test(
        tests, where_both_readings_do_not_fit_the_library_refuses_and_the_registers_decide, 0, 2);
    tcase_add_test(tests, the_listing_is_the_policy);
    tcase_add_test(tests, transactions_nest_and_take_back_architectures);
    tcase_add_test(tests, a_failed_allocation_gives_enomem_and_no_wrong_filter);
}
