#include "unit/profiles.h"

/* As runc holds a profile. */
static struct scbpf_profile *one_name_to_a_rule(const struct scbpf_profile *grouped)
{
    struct scbpf_profile *profile = keep(1, sizeof *profile);
    struct scbpf_rule *rules = keep(1000, sizeof *rules);
    *profile = *grouped;
    profile->syscalls = rules;
    profile->syscall_count = 0;
    for (size_t i = 0; i < grouped->syscall_count; i++) {
        for (size_t j = 0; j < grouped->syscalls[i].name_count; j++) {
            struct scbpf_rule *rule = &rules[profile->syscall_count++];
            *rule = grouped->syscalls[i];
            rule->names += j;
            rule->name_count = 1;
        }
    }
    return profile;
}

START_TEST(structs_give_the_key_and_program_of_the_json)
{
    const char *text = read_file(EXAMPLE_PROFILE, NULL);
    const struct scbpf_profile *profile =
        _i ? one_name_to_a_rule(parse_oci(text)) : parse_oci(text);
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const struct scbpf_filter *from_structs = compile_structs(context, profile, NULL);
    ck_assert_str_eq(scbpf_filter_key(from_structs), scbpf_filter_key(compile(text, NULL)));
    ck_assert(same_program(from_structs, compile(text, NULL)));
    ck_assert_int_eq(scbpf_filter_source(compile_in(context, text, NULL)), SCBPF_SOURCE_CACHE);
    ck_assert_int_eq(scbpf_filter_source(compile_structs(context, profile, NULL)),
                     SCBPF_SOURCE_CACHE);
}
END_TEST

START_TEST(absent_differs_from_empty_and_zero)
{
    struct scbpf_context *context = context_with("", "");
    struct scbpf_rule rule = {
        .names = (const char *[]){"kill"}, .name_count = 1, .action = "SCMP_ACT_TRACE"};
    struct scbpf_profile profile = {
        .default_action = "SCMP_ACT_ERRNO", .syscalls = &rule, .syscall_count = 1};
    const struct scbpf_filter *absent = compile_structs(context, &profile, NULL);
    profile.has_flags = profile.has_default_errno_ret = rule.has_errno_ret = true;
    const struct scbpf_filter *zero = compile_structs(context, &profile, NULL);
    ck_assert_uint_eq(scbpf_filter_flags(absent), SCBPF_FLAG_SPEC_ALLOW);
    ck_assert_uint_eq(scbpf_filter_flags(zero), 0);
    ck_assert_uint_eq(VERDICT(absent, NULL, "read", 0), ERRNO(EPERM));
    ck_assert_uint_eq(VERDICT(zero, NULL, "read", 0), ERRNO(0));
    ck_assert_uint_eq(VERDICT(absent, NULL, "kill", 0), SECCOMP_RET_TRACE | EPERM);
    ck_assert_uint_eq(VERDICT(zero, NULL, "kill", 0), SECCOMP_RET_TRACE);
}
END_TEST

START_TEST(a_filter_outlives_its_input_and_its_context)
{
    char name[] = "opneat";
    char path[] = "/run/agent";
    const struct scbpf_rule rule = {
        .names = (const char *[]){name}, .name_count = 1, .action = "SCMP_ACT_LOG"};
    const struct scbpf_profile profile = {.default_action = "SCMP_ACT_ALLOW",
                                          .syscalls = &rule,
                                          .syscall_count = 1,
                                          .listener_path = path};
    struct scbpf_context *context;
    ck_assert_int_eq(scbpf_context_new(NULL, &context), 0);
    struct scbpf_filter *filter = compile_structs(context, &profile, NULL);
    scbpf_context_free(context);
    name[0] = path[0] = 'X';
    ck_assert_str_eq(scbpf_filter_listener_path(filter), "/run/agent");
    ck_assert_ptr_nonnull(strstr(diagnostic_of(filter, "unknown-syscall")->message, "opneat"));
}
END_TEST

#define WITH_RULE(...)                                                                             \
    {                                                                                              \
        .default_action = "SCMP_ACT_LOG", .syscalls = &(struct scbpf_rule){__VA_ARGS__},           \
        .syscall_count = 1                                                                         \
    }

static const struct {
    struct scbpf_profile profile;
    const char *path;
} bad[] = {
    {{0}, "$.defaultAction"},
    {{.size = 8, .default_action = "SCMP_ACT_LOG"}, "$"},
    {{.default_action = "SCMP_ACT_LOG", .syscall_count = 1}, "$.syscalls"},
    {{.default_action = "SCMP_ACT_LOG", .flag_count = 1}, "$.flags"},
    {{.default_action = "SCMP_ACT_LOG",
      .architectures = (const char *[]){NULL},
      .architecture_count = 1},
     "$.architectures[0]"},
    {WITH_RULE(.name_count = 1), "$.syscalls[0].names"},
    {WITH_RULE(.arg_count = 1), "$.syscalls[0].args"},
    {WITH_RULE(.args = &(struct scbpf_arg){.index = 256, .op = "SCMP_CMP_EQ"}, .arg_count = 1),
     "$.syscalls[0].args[0].index"},
    {WITH_RULE(.action = NULL), "$.syscalls[0].action"},
};

START_TEST(bad_structs_are_refused_with_their_path)
{
    struct scbpf_context *context = context_with("", "");
    struct scbpf_filter *filter;
    ck_assert_int_eq(scbpf_compile(context, &bad[_i].profile, NULL, &filter), -EINVAL);
    ck_assert_str_eq(scbpf_context_diagnostics(context)->path, bad[_i].path);
}
END_TEST

START_TEST(a_newer_callers_members_must_be_zero)
{
    struct scbpf_context *context = context_with("", "");
    struct {
        struct scbpf_target known;
        uint64_t unknown;
    } newer;
    memset(&newer, 0, sizeof newer);
    newer.known.size = sizeof newer;
    ck_assert_int_eq(scbpf_target_check(context, &newer.known), 0);
    newer.unknown = 1;
    ck_assert_int_eq(scbpf_target_check(context, &newer.known), -EINVAL);
}
END_TEST

START_TEST(a_size_of_zero_means_the_first_releases_struct)
{
    struct scbpf_context *context = context_with("", "");
    const struct scbpf_profile profile = {.default_action = "SCMP_ACT_LOG",
                                          .listener_metadata = "last"};
    struct scbpf_target target;
    memset(&target, 0xff, sizeof target);
    memset(&target, 0, offsetof(struct scbpf_target, strict) + sizeof target.strict);
    target.abi = "s390x";
    const struct scbpf_filter *filter = compile_structs(context, &profile, &target);
    ck_assert_str_eq(scbpf_filter_abi(filter)->name, "s390x");
    ck_assert_str_eq(scbpf_filter_listener_metadata(filter), "last");

    const char *warns = json("{'defaultAction':'SCMP_ACT_LOG','typo':1}");
    struct scbpf_filter *refused;
    compile_in(context, warns, &target);
    target.strict = true;
    ck_assert_int_eq(scbpf_compile_json(context, warns, strlen(warns), &target, &refused), -EINVAL);
}
END_TEST

START_TEST(null_and_unknown_arguments_are_errors)
{
    struct scbpf_context *context = context_with("", "");
    struct scbpf_filter *filter;
    ck_assert_int_eq(scbpf_compile(context, NULL, NULL, &filter), -EINVAL);
    ck_assert_int_eq(scbpf_compile_json(context, NULL, 0, NULL, &filter), -EINVAL);
    ck_assert_int_eq(scbpf_compile_json(context, "{}", 2, NULL, NULL), -EINVAL);
    ck_assert_int_eq(scbpf_compile_json(NULL, "{}", 2, NULL, &filter), -EINVAL);
    ck_assert_int_eq(scbpf_target_check(context, TARGET(.abi = "vax")), -EINVAL);
    ck_assert_int_eq(scbpf_target_check(context, TARGET(.kernel = "6")), -EINVAL);
    ck_assert_int_eq(scbpf_target_check(context, TARGET(.engine = 3)), -EINVAL);
    ck_assert_int_eq(
        scbpf_target_check(context, TARGET(.capabilities = (const char *[]){"CAP_ROOT", NULL})),
        -EINVAL);
}
END_TEST

static void use_the_context(void *context, const struct scbpf_case *item)
{
    ck_assert_int_eq(scbpf_target_check(context, NULL), -EBUSY);
    ck_assert_str_eq(item->path, "$.architectures");
}

START_TEST(a_callback_cannot_pull_the_context_from_under_its_caller)
{
    struct scbpf_context *context = context_with("", "");
    const char *text = json(PROFILE(ALLOW, ""));
    ck_assert_int_eq(scbpf_explain(context, text, strlen(text), NULL, &(struct scbpf_call){0}, true,
                                   use_the_context, context),
                     0);
    ck_assert_int_eq(scbpf_target_check(context, NULL), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, structs_give_the_key_and_program_of_the_json, 0, 2);
    tcase_add_test(tests, absent_differs_from_empty_and_zero);
    tcase_add_test(tests, a_filter_outlives_its_input_and_its_context);
    tcase_add_loop_test(tests, bad_structs_are_refused_with_their_path, 0, LENGTH(bad));
    tcase_add_test(tests, a_newer_callers_members_must_be_zero);
    tcase_add_test(tests, a_callback_cannot_pull_the_context_from_under_its_caller);
    tcase_add_test(tests, a_size_of_zero_means_the_first_releases_struct);
    tcase_add_test(tests, null_and_unknown_arguments_are_errors);
}
