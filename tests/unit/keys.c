#include "unit/profiles.h"

#define FAIL_IF(number, condition) RULE_WITH(kill, ERRNO, ERRNO_RET(number) IF(condition))
#define BOTH(first, second) PROFILE(ALLOW, first "," second), PROFILE(ALLOW, second "," first)

static const struct {
    const char *a, *b;
    bool same;
} pairs[] = {
    {PROFILE(ALLOW, RULE_WITH(chdir, ERRNO, ERRNO_RET(2))),
     PROFILE(ALLOW, RULE_WITH(chdir, ERRNO, ERRNO_RET(20))), false},
    {PROFILE(ALLOW, RULE_WITH(chdir, ERRNO, ERRNO_RET(1))), PROFILE(ALLOW, RULE(chdir, ERRNO)),
     true},
    {PROFILE(ALLOW, RULE(chdir, KILL)), PROFILE(ALLOW, RULE(chdir, KILL_THREAD)), true},
    {PROFILE(ALLOW, RULE(chdir, KILL)), PROFILE(ALLOW, RULE(fchdir, KILL)), false},
    {PROFILE(ALLOW, ""), PROFILE_WITH(ALLOW, X86_FAMILY, ""), false},
    {PROFILE(ALLOW, ""), PROFILE(ALLOW, RULE(set_tls, KILL) "," RULE(chdir, ALLOW)), true},
    {PROFILE(ALLOW, "{'names':['read','kill','read'],'action':'SCMP_ACT_LOG'}"),
     PROFILE(ALLOW, RULE(kill, LOG) "," RULE(read, LOG)), true},
    {BOTH(RULE(kill, LOG), RULE(kill, TRAP)), false},
    {BOTH(RULE(kill, LOG), RULE(read, TRAP)), true},
    {BOTH(FAIL_IF(2, ARG(1, GT, 5)), FAIL_IF(3, ARG(1, LT, 7))), false},
    {BOTH(FAIL_IF(2, ARG(1, GT, 5)), FAIL_IF(3, ARG(1, LT, 6))), true},
    /* Only the second reading lets one call match both. */
    {BOTH(FAIL_IF(2, ARG(1, EQ, 4294967295)), FAIL_IF(3, ARG(1, EQ, 18446744073709551615))), false},
    {BOTH(FAIL_IF(2, ARG(1, NE, 5)), FAIL_IF(3, ARG(1, EQ, 5))), true},
    {BOTH(FAIL_IF(2, MASKED(1, 8, 8)), FAIL_IF(3, ARG(1, LE, 7))), true},
    {BOTH(FAIL_IF(2, MASKED(1, 8, 8)), FAIL_IF(3, ARG(1, LE, 8))), false},
    {BOTH(FAIL_IF(2, MASKED(1, 6, 2)), FAIL_IF(3, MASKED(1, 3, 0))), true},
};

START_TEST(the_key_follows_meaning_and_not_spelling)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const struct scbpf_filter *a = compile_in(context, json(pairs[_i].a), X86_64);
    const struct scbpf_filter *b = compile_in(context, json(pairs[_i].b), X86_64);
    ck_assert_int_eq(strcmp(scbpf_filter_key(a), scbpf_filter_key(b)) == 0, pairs[_i].same);
    ck_assert_int_eq(scbpf_filter_source(b),
                     pairs[_i].same ? SCBPF_SOURCE_CACHE : SCBPF_SOURCE_COMPILED);
    ck_assert_int_eq(same_program(a, b), pairs[_i].same);
    ck_assert(same_program(b, compile(json(pairs[_i].b), X86_64)));
}
END_TEST

START_TEST(every_target_has_a_key_of_its_own)
{
    const struct scbpf_target targets[] = {{.abi = "x86_64"},
                                           {.abi = "x32"},
                                           {.abi = "sh"},
                                           {.abi = "sheb"},
                                           {.abi = "x86_64", .enosys = true},
                                           {sizeof *targets, "x86_64", .narrow = true},
                                           {.abi = "x86_64", .engine = SCBPF_ENGINE_DIRECT},
                                           {.abi = "x86_64", .engine = SCBPF_ENGINE_LIBSECCOMP}};
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const char *text = read_file(EXAMPLE_PROFILE, NULL);
    for (int i = 0; i < LENGTH(targets); i++)
        ck_assert_int_eq(scbpf_filter_source(compile_in(context, text, &targets[i])),
                         SCBPF_SOURCE_COMPILED);
    const struct scbpf_target *same = TARGET(.abi = "amd64", .kernel = "3.5", .strict = true,
                                             .capabilities = (const char *const[]){NULL});
    ck_assert_int_eq(scbpf_filter_source(compile_in(context, text, same)), SCBPF_SOURCE_CACHE);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_key_follows_meaning_and_not_spelling, 0, LENGTH(pairs));
    tcase_add_test(tests, every_target_has_a_key_of_its_own);
}
