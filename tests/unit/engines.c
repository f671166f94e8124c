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
static int loses_rules_of = __NR_SCMP_ERROR;

WRAP(int, seccomp_export_bpf, scmp_filter_ctx filter, int fd)
{
    return export_fails ? -ECANCELED : real_seccomp_export_bpf(filter, fd);
}

WRAP(int, seccomp_rule_add_array, scmp_filter_ctx filter, uint32_t action, int syscall,
     unsigned count, const struct scmp_arg_cmp *args)
{
    rules_added++;
    if (syscall == loses_rules_of && syscall != __NR_SCMP_ERROR)
        return 0;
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

static const struct {
    const char *profile, *abi, *code, *says;
} notes[] = {
    {MISCOMPILED, "x86_64", "libseccomp-corrected", ": kill"},
    {UNSAFE(kill, ""), "x86_64", "libseccomp-withheld", ": kill"},
    {UNSAFE(recv, ""), "x86", "libseccomp-withheld", ": socketcall"},
    {PROFILE(ALLOW, RULE(swapoff, KILL)), "x86_64", "libseccomp-unknown", ": swapoff"},
    {PROFILE(ALLOW, RULE(kill, KILL)), "s390x", "libseccomp-unused", "s390x"},
};

START_TEST(checked_says_what_it_found_on_a_hit_too)
{
    swapoff_is_new = true;
    const char *text = json(notes[_i].profile);
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const struct scbpf_filter *direct =
        compile(text, TARGET(.abi = notes[_i].abi, .engine = SCBPF_ENGINE_DIRECT));
    for (int round = 0; round < 3; round++) {
        struct scbpf_filter *filter =
            compile_in(context, format("%*s%s", round / 2, "", text), TARGET(.abi = notes[_i].abi));
        const struct scbpf_diagnostic *note = diagnostic_of(filter, notes[_i].code);
        ck_assert(note && note->severity == SCBPF_NOTE && strstr(note->message, notes[_i].says));
        ck_assert(same_program(filter, direct));
    }
}
END_TEST

START_TEST(checked_has_nothing_to_say_where_libseccomp_is_right)
{
    const struct scbpf_diagnostic *first;
    ck_assert_int_eq(
        scbpf_filter_diagnostics(compile(read_file(EXAMPLE_PROFILE, NULL), X86_64), &first), 0);
    ck_assert_ptr_null(first);
    ck_assert_int_gt(libseccomp_calls, 100);
}
END_TEST

START_TEST(a_mishap_with_libseccomp_is_not_stored)
{
    const char *text = read_file(EXAMPLE_PROFILE, NULL);
    struct scbpf_context *context = context_with(scratch("cache"), "");
    export_fails = true;
    ck_assert_ptr_nonnull(diagnostic_of(compile_in(context, text, NULL), "libseccomp-unused"));
    struct scbpf_filter *hit = compile_in(context, text, NULL);
    ck_assert_int_eq(scbpf_filter_source(hit), SCBPF_SOURCE_CACHE);
    ck_assert_ptr_null(diagnostic_of(hit, "libseccomp-unused"));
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

START_TEST(libseccomp_refuses_what_it_cannot_withhold)
{
    ck_assert(strstr(refusal(json(UNSAFE(kill, "")), ENGINE(LIBSECCOMP), -EOPNOTSUPP), "checked"));
    ck_assert(strstr(refusal(json(UNSAFE(recv, X86_FAMILY)), ENGINE(LIBSECCOMP), -EOPNOTSUPP),
                     "socketcall"));
    ck_assert(
        strstr(refusal(json(PROFILE(ERRNO, "")), ENGINE(LIBSECCOMP, .enosys = true), -EOPNOTSUPP),
               "checked"));
}
END_TEST

/* `count` rules that allow ioctl, each with one condition on a 64-bit value, and then `more`. */
static const char *many(const char *op, unsigned count, const char *more)
{
    const char *rules = "";
    for (unsigned long long i = 1; i <= count; i++)
        rules = format("%s{'names':['ioctl'],'action':'SCMP_ACT_ALLOW','args':[{'index':1,"
                       "'op':'SCMP_CMP_%s','value':%llu}]},",
                       rules, op, i << 32 | i);
    return json(format(PROFILE(TRAP, "%s%s"), rules, more));
}

/* One rule with six bounds, for each of the first `count` syscalls. */
static const char *six_bounds(uint32_t count)
{
    const char *names = "'getpid'";
    for (uint32_t number = 0; number < count; number++)
        names = format("%s,'%s'", names, scbpf_syscall_name(scbpf_abi_find("x86_64"), number));
    const char *args = ARG(0, GT, 1) "," ARG(1, GT, 2) "," ARG(2, GT, 3) "," ARG(3, GT, 4) "," ARG(
        4, GT, 5) "," ARG(5, GT, 6);
    return json(
        format(PROFILE(TRAP, "{'names':[%s],'action':'SCMP_ACT_ALLOW','args':[%s]}"), names, args));
}

static const char *message_of(struct scbpf_filter *filter, const char *code)
{
    const struct scbpf_diagnostic *diagnostic = diagnostic_of(filter, code);
    ck_assert_msg(diagnostic, "no %s", code);
    return diagnostic->message;
}

#define ASSERT_SAYS(text, part) ck_assert_msg(strstr(text, part), "%s", text)

/* libseccomp gets a long list in portions. */
START_TEST(checked_finds_a_lost_rule_anywhere_in_a_long_list)
{
    enum { SYSCALLS = 100 };
    const struct scbpf_abi *abi = scbpf_abi_find("x86_64");
    const char *names = "";
    for (uint32_t number = 0; number < SYSCALLS; number++)
        names = format("%s%s'%s'", names, number ? "," : "", scbpf_syscall_name(abi, number));
    const char *text =
        json(format(PROFILE(TRAP, "{'names':[%s],'action':'SCMP_ACT_ALLOW'}"), names));
    ck_assert(!diagnostic_of(compile(text, X86_64), "libseccomp-corrected"));
    ck_assert_int_eq(rules_added, SYSCALLS);
    for (uint32_t number = 0; number < SYSCALLS; number++) {
        const char *name = scbpf_syscall_name(abi, number);
        loses_rules_of = real_seccomp_syscall_resolve_name(name);
        const char *message = message_of(compile(text, X86_64), "libseccomp-corrected");
        ck_assert_str_eq(strrchr(message, ':'), format(": %s", name));
    }
}
END_TEST

START_TEST(checked_leaves_out_a_slow_syscall_and_compares_the_rest)
{
    struct scbpf_filter *filter = compile(many("LE", 190, WRONG_ON_KILL), X86_64);
    ck_assert_int_eq(rules_added, 2);
    ASSERT_SAYS(message_of(filter, "libseccomp-withheld"), "too long");
    ASSERT_SAYS(message_of(filter, "libseccomp-withheld"), ": ioctl");
    ASSERT_SAYS(message_of(filter, "libseccomp-corrected"), ": kill");
}
END_TEST

START_TEST(checked_leaves_out_what_libseccomp_would_repeat_too_often)
{
    struct scbpf_filter *filter = compile(six_bounds(300), X86_64);
    ck_assert(rules_added > 0 && rules_added < 50);
    ASSERT_SAYS(message_of(filter, "libseccomp-withheld"), "too long");
}
END_TEST

/* Masks with a bit in each half of an argument make one diagram grow exponentially. */
static const char *tangled(const char *more)
{
    const char *rules = "";
    for (unsigned i = 0; i < 24; i++)
        rules = format("%s{'names':['ioctl'],'action':'SCMP_ACT_ALLOW','args':[{'index':1,"
                       "'op':'SCMP_CMP_MASKED_EQ','value':%llu,'valueTwo':0}]},",
                       rules, 0x100000001ULL << i);
    return json(format(PROFILE(TRAP, "%s%s"), rules, more));
}

START_TEST(a_tangled_syscall_does_not_hide_a_wrong_one)
{
    struct scbpf_filter *filter = compile(tangled(WRONG_ON_KILL), X86_64);
    ASSERT_SAYS(message_of(filter, "libseccomp-withheld"), "too complex to compare: ioctl");
    ASSERT_SAYS(message_of(filter, "libseccomp-corrected"), ": kill");
}
END_TEST

START_TEST(libseccomp_is_not_called_for_what_would_take_it_minutes)
{
    const char *text = _i ? six_bounds(270) : many("LE", 600, RULE(kill, ALLOW));
    const char *error = refusal(text, ENGINE(LIBSECCOMP), -EOPNOTSUPP);
    ck_assert_int_eq(rules_added, 0);
    ASSERT_SAYS(error, "too long");
    ASSERT_SAYS(error, "checked and direct compile this");
}
END_TEST

/* More rules than the slow ones above, but libseccomp is quick with these. */
START_TEST(libseccomp_gets_what_it_does_quickly)
{
    const char *text = many("LE", 1000, RULE(kill, ALLOW));
    compile(text, TARGET(.abi = "x86", .engine = SCBPF_ENGINE_LIBSECCOMP));
    ck_assert_int_eq(rules_added, 1001);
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
    tcase_add_loop_test(tests, checked_says_what_it_found_on_a_hit_too, 0, LENGTH(notes));
    tcase_add_test(tests, checked_has_nothing_to_say_where_libseccomp_is_right);
    tcase_add_test(tests, a_mishap_with_libseccomp_is_not_stored);
    tcase_add_test(tests, direct_never_calls_libseccomp);
    tcase_add_loop_test(tests, keys_follow_the_libseccomp_that_matters_to_them, 0, 3);
    tcase_add_loop_test(tests, libseccomp_gives_the_bytes_that_crun_gets, 0, 2);
    tcase_add_test(tests, libseccomp_warns_where_its_bytes_are_wrong);
    tcase_add_test(tests, libseccomp_refuses_what_it_cannot_withhold);
    tcase_add_test(tests, checked_finds_a_lost_rule_anywhere_in_a_long_list);
    tcase_add_test(tests, checked_leaves_out_a_slow_syscall_and_compares_the_rest);
    tcase_add_test(tests, checked_leaves_out_what_libseccomp_would_repeat_too_often);
    tcase_add_test(tests, a_tangled_syscall_does_not_hide_a_wrong_one);
    tcase_add_loop_test(tests, libseccomp_is_not_called_for_what_would_take_it_minutes, 0, 2);
    tcase_add_test(tests, libseccomp_gets_what_it_does_quickly);
    tcase_add_test(tests, no_engine_is_recommended_that_would_refuse);
    tcase_add_test(tests, past_its_limits_checked_returns_the_program_of_libseccomp);
    tcase_add_loop_test(tests, the_fall_back_is_never_a_wrong_program, 0, LENGTH(no_fall_back));
    tcase_add_loop_test(tests, a_wrong_program_is_neither_returned_nor_stored, 0, 2);
}
