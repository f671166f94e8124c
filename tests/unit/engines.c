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
static bool export_fails, emitter_is_broken;

WRAP(int, seccomp_export_bpf, scmp_filter_ctx filter, int fd)
{
    return export_fails ? -ECANCELED : real_seccomp_export_bpf(filter, fd);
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

WRAP(int, scb_emit, const struct graph *graph, node_id root, const struct abi *abi,
     struct program *program)
{
    const int result = real_scb_emit(graph, root, abi, program);
    struct sock_filter *code = unconst(program->code);
    for (size_t pc = 0; emitter_is_broken && pc < program->length; pc++)
        code[pc].k += code[pc].k == 0x5412;
    return result;
}

#define ENGINE(name, ...) TARGET(.abi = "x86_64", .engine = SCBPF_ENGINE_##name, __VA_ARGS__)

/* libseccomp lets the allowing rule win, and never returns from the second profile. */
#define MISCOMPILED PROFILE(TRAP, KILL_IF(ERRNO, ARG(1, EQ, 9)) "," KILL_IF(ALLOW, ARG(1, NE, 15)))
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
    {PROFILE(ALLOW, RULE(rseq_slice_yield, KILL)), "x86_64", "libseccomp-unknown",
     ": rseq_slice_yield"},
    {PROFILE(ALLOW, RULE(kill, KILL)), "s390x", "libseccomp-unused", "s390x"},
};

START_TEST(checked_says_what_it_took_from_the_policy_on_a_hit_too)
{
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
    tcase_add_loop_test(tests, checked_says_what_it_took_from_the_policy_on_a_hit_too, 0,
                        LENGTH(notes));
    tcase_add_test(tests, checked_has_nothing_to_say_where_libseccomp_is_right);
    tcase_add_test(tests, a_mishap_with_libseccomp_is_not_stored);
    tcase_add_test(tests, direct_never_calls_libseccomp);
    tcase_add_loop_test(tests, keys_follow_the_libseccomp_that_matters_to_them, 0, 3);
    tcase_add_loop_test(tests, libseccomp_gives_the_bytes_that_crun_gets, 0, 2);
    tcase_add_test(tests, libseccomp_warns_where_its_bytes_are_wrong);
    tcase_add_test(tests, libseccomp_refuses_what_it_cannot_withhold);
    tcase_add_loop_test(tests, a_wrong_program_is_neither_returned_nor_stored, 0, 2);
}
