#include <seccomp.h>

#include "emit/emit.h"
#include "unit/profiles.h"

/* The linker sends the library's calls through these. */
#define WRAP(type, name, ...)                                                                      \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)

static int libseccomp_calls;
static unsigned upgrade;
static const char *forgotten = "";
static bool export_fails, emitter_is_broken, swapoff_is_new;
static size_t longest_program = BPF_MAXINSNS;
static int rules_added;

WRAP(int, seccomp_export_bpf, scmp_filter_ctx filter, int fd)
{
    return export_fails ? -ECANCELED : real_seccomp_export_bpf(filter, fd);
}

WRAP(int, seccomp_rule_add_array, scmp_filter_ctx filter, uint32_t action, int syscall,
     unsigned count, const struct scmp_arg_cmp *args)
{
    rules_added++;
    return real_seccomp_rule_add_array(filter, action, syscall, count, args);
}

WRAP(scmp_filter_ctx, seccomp_init, uint32_t action)
{
    libseccomp_calls++;
    return real_seccomp_init(action);
}

WRAP(const struct scmp_version *, seccomp_version, void)
{
    static struct scmp_version version;
    libseccomp_calls++;
    version = *real_seccomp_version();
    version.micro += upgrade;
    return &version;
}

WRAP(int, seccomp_syscall_resolve_name, const char *name)
{
    libseccomp_calls++;
    return strcmp(name, forgotten) == 0 ? __NR_SCMP_ERROR : real_seccomp_syscall_resolve_name(name);
}

/* Which syscalls are really new to libseccomp depends on its release. */
WRAP(int, seccomp_syscall_resolve_name_arch, uint32_t token, const char *name)
{
    libseccomp_calls++;
    const bool unknown = swapoff_is_new && strcmp(name, "swapoff") == 0;
    return unknown ? __NR_SCMP_ERROR : real_seccomp_syscall_resolve_name_arch(token, name);
}

WRAP(int, scb_emit, const struct graph *graph, node_id root, const struct abi *abi,
     struct program *program)
{
    const int result = real_scb_emit(graph, root, abi, program);
    struct sock_filter *code = unconst(program->code);
    for (size_t pc = 0; emitter_is_broken && pc < program->length; pc++)
        code[pc].k += code[pc].k == 0x5412;
    return result == 0 && program->length > longest_program ? -E2BIG : result;
}

#define ENGINE(name, ...) TARGET(.abi = "x86_64", .engine = SCBPF_ENGINE_##name, __VA_ARGS__)

/* libseccomp lets the allowing rule win, and never returns from the second profile. */
#define WRONG_ON_KILL KILL_IF(ERRNO, ARG(1, EQ, 9)) "," KILL_IF(ALLOW, ARG(1, NE, 15))
#define MISCOMPILED PROFILE(TRAP, WRONG_ON_KILL)
#define UNSAFE(name, members)                                                                      \
    PROFILE_WITH(ERRNO, members,                                                                   \
                 RULE_WITH(name, ALLOW, IF(ARG(1, NE, 4) "," ARG(2, LE, 4))) "," RULE_WITH(        \
                     name, ALLOW, IF(ARG(1, NE, 4) "," ARG(2, NE, 0))))

static const char *refusal(const char *text, const struct scbpf_target *target, int error)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    struct scbpf_filter *filter;
    ck_assert_int_eq(scbpf_compile_json(context, text, strlen(text), target, &filter), error);
    ck_assert_int_eq(access(scratch("cache"), F_OK), -1);
    return scbpf_context_error(context);
}

START_TEST(checked_gives_the_program_of_direct_and_leaves_libseccomp_alone)
{
    const char *text = json(_i ? MISCOMPILED : UNSAFE(kill, ""));
    struct scbpf_filter *filter = compile(text, X86_64);
    ck_assert(same_program(filter, compile(text, ENGINE(DIRECT))));
    ck_assert_int_eq(libseccomp_calls, 1); /* for its version, which the key holds */
}
END_TEST

START_TEST(direct_never_calls_libseccomp)
{
    compile_in(context_with(scratch("cache"), ""), read_file(EXAMPLE_PROFILE, NULL),
               ENGINE(DIRECT));
    ck_assert_int_eq(libseccomp_calls, 0);
}
END_TEST

START_TEST(keys_follow_the_libseccomp_that_matters_to_them)
{
    const char *text = read_file(EXAMPLE_PROFILE, NULL);
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const struct scbpf_target *target = TARGET(.engine = _i);
    const char *key = scbpf_filter_key(compile_in(context, text, target));
    upgrade = 1;
    ck_assert_int_eq(strcmp(key, scbpf_filter_key(compile_in(context, text, target))) == 0,
                     _i == SCBPF_ENGINE_DIRECT);
    upgrade = 0;
    forgotten = "swapon";
    ck_assert_int_eq(strcmp(key, scbpf_filter_key(compile_in(context, text, target))) == 0,
                     _i != SCBPF_ENGINE_LIBSECCOMP);
}
END_TEST

START_TEST(libseccomp_gives_the_bytes_that_crun_gets)
{
    struct scbpf_profile *profile = parse_oci(read_file(EXAMPLE_PROFILE, NULL));
    const bool x86 = scbpf_abi_find(NULL) == scbpf_abi_find("x86_64");
    profile->architectures =
        (const char *[]){x86 ? "SCMP_ARCH_X86" : "SCMP_ARCH_ARM", "SCMP_ARCH_X32"};
    profile->architecture_count = _i ? 1U + x86 : 0;
    const struct sock_fprog theirs = compile_as_runtime(profile, false);
    const struct sock_fprog *ours = scbpf_filter_program(
        compile_structs(context_with("", ""), profile, TARGET(.engine = SCBPF_ENGINE_LIBSECCOMP)));
    ck_assert_uint_eq(ours->len, theirs.len);
    ck_assert_mem_eq(ours->filter, theirs.filter, theirs.len * sizeof *theirs.filter);
}
END_TEST

START_TEST(libseccomp_warns_where_its_bytes_are_wrong)
{
    struct scbpf_filter *filter = compile(json(MISCOMPILED), ENGINE(LIBSECCOMP));
    const struct scbpf_diagnostic *warning = diagnostic_of(filter, "libseccomp-wrong");
    ck_assert_uint_eq(VERDICT(filter, NULL, "kill", 0, 9), ALLOW);
    ck_assert_int_eq(warning->severity, SCBPF_WARNING);
    ck_assert_ptr_nonnull(
        strstr(warning->message, "kill(0, 9) on x86_64 gives ALLOW, but the profile says ERRNO(1"));
}
END_TEST

START_TEST(libseccomp_is_kept_from_what_it_cannot_do)
{
    ck_assert(strstr(refusal(json(UNSAFE(kill, "")), ENGINE(LIBSECCOMP), -EOPNOTSUPP), "checked"));
    ck_assert(strstr(refusal(json(UNSAFE(recv, X86_FAMILY)), ENGINE(LIBSECCOMP), -EOPNOTSUPP),
                     "socketcall"));
    ck_assert(
        strstr(refusal(json(PROFILE(ERRNO, "")), ENGINE(LIBSECCOMP, .enosys = true), -EOPNOTSUPP),
               "checked"));
}
END_TEST

/* `count` rules that allow ioctl, each with a multiple of `step` in one condition, and `more`. */
static const char *many(unsigned count, const char *op, unsigned long long step, const char *more)
{
    const char *rules = "";
    for (unsigned i = 1; i <= count; i++)
        rules = format("%s%s{'names':['ioctl'],'action':'SCMP_ACT_ALLOW','args':[{'index':1,"
                       "'op':'SCMP_CMP_%s','value':%llu}%s]}",
                       rules, i > 1 ? "," : "", op, i * step, more);
    return json(format(PROFILE(TRAP, "%s"), rules));
}

static const char *message_of(struct scbpf_filter *filter, const char *code)
{
    const struct scbpf_diagnostic *diagnostic = diagnostic_of(filter, code);
    ck_assert_msg(diagnostic, "no %s", code);
    return diagnostic->message;
}

#define ASSERT_SAYS(text, part) ck_assert_msg(strstr(text, part), "%s", text)

/* The most rules of each kind that libseccomp gets. */
#define AND_2 "," ARG(2, EQ, 1)
#define AND_2_3 AND_2 "," ARG(3, EQ, 1)
static const struct {
    const char *abi;
    unsigned count;
    const char *op;
    unsigned long long step;
    const char *more, *says;
} caps[] = {
    {"x86_64", 2048, "EQ", 2, "", "2048 conditions, counting ioctl on x86_64"},
    {"x86", 2048, "LE", 2, "", "2048 conditions, counting ioctl on x86"},
    {"x86_64", 64, "LE", 2, "", "64 wide rules, counting ioctl"},
    {"x86_64", 64, "EQ", 1ULL << 32, "", "64 wide rules, counting ioctl"},
    {"x86_64", 64, "MASKED_EQ", 1ULL << 32, "", "64 wide rules, counting ioctl"},
    {"x86_64", 32, "EQ", 1ULL << 32, AND_2, "32 wide rules for ioctl"},
    {"x86_64", 8, "EQ", 1ULL << 32, AND_2_3, "8 wide rules for ioctl"},
    {"x86", 512, "EQ", 2, AND_2, "512 rules for ioctl"},
    {"x86", 128, "EQ", 2, AND_2_3, "128 rules for ioctl"},
};

START_TEST(libseccomp_gets_rules_up_to_a_cap_and_none_past_it)
{
    const unsigned count = caps[_i].count;
    const struct scbpf_target *target =
        TARGET(.abi = caps[_i].abi, .engine = SCBPF_ENGINE_LIBSECCOMP);
    const char *past = many(count + 1, caps[_i].op, caps[_i].step, caps[_i].more);
    const char *error = refusal(past, target, -EOPNOTSUPP);
    ck_assert_int_eq(rules_added, 0);
    ASSERT_SAYS(error, caps[_i].says);
    ASSERT_SAYS(error, "checked and direct compile this");
    compile(many(count, caps[_i].op, caps[_i].step, caps[_i].more), target);
    ck_assert_int_eq(rules_added, (int)count);
}
END_TEST

START_TEST(a_failed_export_is_an_error)
{
    export_fails = true;
    ASSERT_SAYS(refusal(json(MISCOMPILED), ENGINE(LIBSECCOMP), -EOPNOTSUPP), "cannot export");
}
END_TEST

START_TEST(no_engine_is_recommended_that_would_refuse)
{
    longest_program = 0;
    const char *error = refusal(json(UNSAFE(kill, "")), ENGINE(LIBSECCOMP), -EOPNOTSUPP);
    ASSERT_SAYS(error, "direct refuses this profile too");
    ck_assert_ptr_null(strstr(error, "checked"));
}
END_TEST

START_TEST(past_its_limits_checked_returns_the_program_of_libseccomp)
{
    const char *text = read_file(EXAMPLE_PROFILE, NULL);
    longest_program = 10;
    refusal(text, ENGINE(DIRECT), -E2BIG);
    const struct scbpf_filter *theirs = compile(text, ENGINE(LIBSECCOMP));
    struct scbpf_context *context = context_with(scratch("cache"), "");
    for (int round = 0; round < 2; round++) {
        struct scbpf_filter *filter = compile_in(context, text, X86_64);
        ck_assert_int_eq(scbpf_filter_source(filter),
                         round ? SCBPF_SOURCE_CACHE : SCBPF_SOURCE_COMPILED);
        ck_assert(same_program(filter, theirs));
        ASSERT_SAYS(message_of(filter, "libseccomp-fallback"), "4096 instructions");
        ck_assert_ptr_null(diagnostic_of(filter, "program-too-long"));
    }
}
END_TEST

static const struct {
    const char *profile;
    bool enosys;
    const char *says;
} no_fall_back[] = {
    {MISCOMPILED, false, "kill(0, 9) on x86_64 gives ALLOW, but the profile says ERRNO(1"},
    {PROFILE(ALLOW, RULE(swapoff, KILL)), false, "swapoff(0) on x86_64 gives"},
    {PROFILE(ERRNO, RULE(kill, ALLOW)), true, "but the profile says ERRNO(38"},
    {UNSAFE(kill, ""), false, "may hang on the rules for kill"},
};

START_TEST(the_fall_back_is_never_a_wrong_program)
{
    longest_program = 0;
    swapoff_is_new = true;
    const char *text = json(no_fall_back[_i].profile);
    const struct scbpf_target *target = ENGINE(CHECKED, .enosys = no_fall_back[_i].enosys);
    struct scbpf_context *context = context_with(scratch("cache"), "");
    struct scbpf_filter *filter;
    ck_assert_int_eq(scbpf_compile_json(context, text, strlen(text), target, &filter), -E2BIG);
    ck_assert_int_eq(access(scratch("cache"), F_OK), -1);
    ASSERT_SAYS(scbpf_context_error(context), "4096 instructions");
    const struct scbpf_diagnostic *note = scbpf_context_diagnostics(context);
    while (note && strcmp(note->code, "libseccomp-unused") != 0)
        note = note->next;
    ck_assert_ptr_nonnull(note);
    ASSERT_SAYS(note->message, no_fall_back[_i].says);
}
END_TEST

START_TEST(a_wrong_program_is_neither_returned_nor_stored)
{
    emitter_is_broken = true;
    const char *text = json(PROFILE(ALLOW, RULE_WITH(ioctl, ERRNO, IF(ARG(1, EQ, 21522)))));
    ck_assert(
        strstr(refusal(text, TARGET(.abi = "x86_64", .engine = _i), -EPROTO),
               "ioctl(0, 0x5412) on x86_64 gives ALLOW, but the profile says ERRNO(1 EPERM)"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, checked_gives_the_program_of_direct_and_leaves_libseccomp_alone, 0,
                        2);
    tcase_add_test(tests, direct_never_calls_libseccomp);
    tcase_add_loop_test(tests, keys_follow_the_libseccomp_that_matters_to_them, 0, 3);
    tcase_add_loop_test(tests, libseccomp_gives_the_bytes_that_crun_gets, 0, 2);
    tcase_add_test(tests, libseccomp_warns_where_its_bytes_are_wrong);
    tcase_add_test(tests, libseccomp_is_kept_from_what_it_cannot_do);
    tcase_add_loop_test(tests, libseccomp_gets_rules_up_to_a_cap_and_none_past_it, 0, LENGTH(caps));
    tcase_add_test(tests, a_failed_export_is_an_error);
    tcase_add_test(tests, no_engine_is_recommended_that_would_refuse);
    tcase_add_test(tests, past_its_limits_checked_returns_the_program_of_libseccomp);
    tcase_add_loop_test(tests, the_fall_back_is_never_a_wrong_program, 0, LENGTH(no_fall_back));
    tcase_add_loop_test(tests, a_wrong_program_is_neither_returned_nor_stored, 0, 2);
}
