#include "unit/profiles.h"

#define NAME(rule) "$.syscalls[" #rule "].names[0]"

/* Each profile gives this one diagnostic, or with no code none at all. */
static const struct {
    const char *profile, *code, *path, *says;
} rows[] = {
    {PROFILE_WITH(ALLOW, "'sycalls':1,", ""), "unknown-key", "$.sycalls",
     "did you mean \"syscalls\""},
    {PROFILE_WITH(ALLOW, "'a\\u001b.b':1,", ""), "unknown-key", "$[\"a\\x1b.b\"]", "a\\x1b.b"},
    {PROFILE(ALLOW, RULE(opneat, KILL)), "unknown-syscall", NAME(0), "did you mean \"openat\""},
    {PROFILE(ALLOW, "{'name':'é','action':'SCMP_ACT_KILL','includes':{'arches':['arm']}}"),
     "unknown-syscall", "$.syscalls[0].name", "\\xc3\\xa9"},
    {PROFILE(ALLOW, RULE_WITH(kill, KILL, ",'includes':{'arches':['x86_64']}")), "unknown-selector",
     "$.syscalls[0].includes.arches[0]", "amd64"},
    {PROFILE(ALLOW, RULE_WITH(kill, KILL, ",'excludes':{'caps':['SYS_ADMIN']}")),
     "unknown-selector", "$.syscalls[0].excludes.caps[0]", "CAP_SYS_ADMIN"},
    {"{'linux':{'seccomp':" PROFILE_WITH(ERRNO, "'defaultErrno':'EIO',", "") "}}", "template-key",
     "$.linux.seccomp.defaultErrno", "runtimes ignore"},
    {PROFILE(ERRNO, RULE_WITH(kill, ALLOW, ERRNO_RET(1))), "errno-ignored",
     "$.syscalls[0].errnoRet", "ALLOW"},
    {PROFILE(ERRNO, KILL_IF(ALLOW, MASKED(1, 12, 7))), "value-ignored",
     "$.syscalls[0].args[0].valueTwo", "== 0x4"},
    {PROFILE(ERRNO, KILL_IF(ALLOW, ARG(1, GE, 1) "," ARG(1, LE, 9))), "repeated-index",
     "$.syscalls[0].args", "every call"},
    {PROFILE(LOG, RULE(kill, ALLOW) "," RULE(kill, ERRNO)), "dead-rule", NAME(1),
     "ALLOW from $.syscalls[0]"},
    {PROFILE(LOG, KILL_IF(KILL, ARG(1, EQ, 9)) "," RULE(kill, ALLOW)), "dead-rule", NAME(0),
     "kill(0, 9)"},
    {PROFILE(LOG, KILL_IF(ALLOW, ARG(1, EQ, 9)) "," KILL_IF(TRAP, ARG(1, GT, 3))), "dead-rule",
     NAME(0), "more restrictive"},
    {PROFILE(LOG, KILL_IF(ALLOW, ARG(0, EQ, 7)) "," KILL_IF(TRAP, ARG(1, GT, 3))), "overlap",
     NAME(0), "kill(7, 4) gets TRAP from $.syscalls[1], not ALLOW"},
    {PROFILE(ERRNO, KILL_IF(ERRNO, ARG(1, EQ, 9)) "," KILL_IF(ALLOW, ARG(1, NE, 0))),
     "dropped-rule", NAME(0), "kill(0, 9)"},
    {PROFILE(ERRNO, KILL_IF(ALLOW, ARG(1, LT, 0))), "never-matches", NAME(0), "no call"},
    {PROFILE(ERRNO, "{'action':'SCMP_ACT_ALLOW'}"), "never-matches", "$.syscalls[0]",
     "names no syscall"},
    {PROFILE(ERRNO, KILL_IF(ALLOW, ARG(1, NE, 9)) "," KILL_IF(ALLOW, ARG(1, NE, 15))),
     "always-matches", NAME(0), "ALLOW"},
    {PROFILE(ERRNO, KILL_IF(ALLOW, MASKED(1, 0, 0))), "always-matches", NAME(0), "ALLOW"},
    {PROFILE_WITH(ERRNO, X86_FAMILY, RULE_WITH(socket, ALLOW, IF(ARG(0, EQ, 1)))),
     "multiplexer-condition", NAME(0), "socketcall(1)"},
    {PROFILE_WITH(ERRNO, X86_FAMILY, RULE(socketcall, ALLOW) "," RULE(bind, KILL)),
     "multiplexer-open", NAME(1), "bind"},
    {PROFILE_WITH(ERRNO, X86_FAMILY,
                  RULE(bind, ALLOW) "," RULE_WITH(socketcall, ERRNO, IF(ARG(0, LE, 2)))),
     "dropped-rule", NAME(1), "socketcall(2) gets ALLOW from $.syscalls[0]"},
    {PROFILE_WITH(ERRNO, X86_FAMILY,
                  RULE(bind, LOG) "," RULE_WITH(socketcall, KILL, IF(ARG(0, EQ, 2)))),
     "dead-rule", NAME(0), "socketcall(2) gets KILL_THREAD from $.syscalls[1]"},
    {PROFILE_WITH(ALLOW, X86_FAMILY, KILL_IF(ERRNO, ARG(1, GE, 4294967296))), "value-truncated",
     NAME(0), "arg1 >= 0x100000000 becomes arg1 >= 0"},
    {PROFILE(ERRNO, KILL_IF(ALLOW, ARG(0, GE, 9223372036854775808))), "value-too-wide", NAME(0),
     "no call meets this rule's condition: kill(0xffffffffffffffff) gets ERRNO(1 EPERM), not "
     "ALLOW"},
    {PROFILE(ALLOW, KILL_IF(ERRNO, MASKED(0, 9223372036854775808, 0))), "value-too-wide", NAME(0),
     "32 bits of argument 0 of kill, and on those every call meets"},
    {PROFILE(ERRNO, KILL_IF(ALLOW, ARG(0, GT, 4294967295))), "value-too-wide", NAME(0), "no call"},
    {PROFILE(ALLOW, KILL_IF(ERRNO, ARG(0, GT, 4294967295))), NULL, NULL, NULL},
    {PROFILE(ERRNO, KILL_IF(ALLOW, ARG(0, LT, 9223372036854775808))), NULL, NULL, NULL},
    {PROFILE_WITH(ALLOW, X86_FAMILY, KILL_IF(ERRNO, ARG(0, EQ, 18446744073709551615))), NULL, NULL,
     NULL},
    {PROFILE(ALLOW, RULE(write, NOTIFY)), "notify-deadlock", NAME(0), "runc"},
    {PROFILE(NOTIFY, ""), "notify-deadlock", "$.defaultAction", "runc"},
    {PROFILE(ERRNO, RULE(kill, ALLOW) "," RULE(kill, ALLOW) "," KILL_IF(ALLOW, ARG(1, EQ, 9))),
     NULL, NULL, NULL},
    {PROFILE(ERRNO, KILL_IF(ERRNO, ARG(1, EQ, 9)) "," KILL_IF(ALLOW, ARG(1, NE, 9)) "," RULE(
                        ptrace, ERRNO)),
     NULL, NULL, NULL},
    {PROFILE(ERRNO, RULE(set_tls, ALLOW) "," RULE(set_tls, KILL) "," RULE(recv, ALLOW)), NULL, NULL,
     NULL},
    {PROFILE(ERRNO, RULE_WITH(socket, ALLOW, IF(ARG(0, EQ, 1)))), NULL, NULL, NULL},
};

#define DIRECT(...) TARGET(.abi = "x86_64", .engine = SCBPF_ENGINE_DIRECT, __VA_ARGS__)

static void check_row(struct scbpf_filter *filter, int row, enum scbpf_source source)
{
    const struct scbpf_diagnostic *found;
    ck_assert_int_eq(scbpf_filter_source(filter), source);
    ck_assert_int_eq(scbpf_filter_diagnostics(filter, &found), 0);
    ck_assert_pstr_eq(found ? found->code : NULL, rows[row].code);
    if (!found)
        return;
    ck_assert_str_eq(found->path, rows[row].path);
    ck_assert_msg(strstr(found->message, rows[row].says), "%s", found->message);
    ck_assert_int_eq(*found->remedy != '\0', found->severity == SCBPF_WARNING);
    ck_assert_msg(!found->next, "also %s", found->next->message);
}

START_TEST(a_miss_and_both_kinds_of_hit_report_the_same)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const char *text = json(rows[_i].profile);
    check_row(compile_in(context, text, DIRECT()), _i, SCBPF_SOURCE_COMPILED);
    check_row(compile_in(context, text, DIRECT()), _i, SCBPF_SOURCE_CACHE);
    check_row(compile_in(context, format(" %s", text), DIRECT()), _i, SCBPF_SOURCE_CACHE);
}
END_TEST

START_TEST(strict_refuses_warnings_on_a_miss_and_on_a_hit)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const char *text = json(rows[_i].profile);
    const bool warns = rows[_i].code && strcmp(rows[_i].code, "multiplexer-open") != 0;
    for (int hit = 0; hit <= 1; hit++) {
        struct scbpf_filter *filter;
        const int result =
            scbpf_compile_json(context, text, strlen(text), DIRECT(.strict = true), &filter);
        scbpf_filter_free(filter);
        ck_assert_int_eq(result, warns ? -EINVAL : 0);
        if (warns) {
            ck_assert_str_eq(scbpf_context_diagnostics(context)->code, rows[_i].code);
            ck_assert_int_eq(scbpf_context_diagnostics(context)->severity, SCBPF_ERROR);
        }
        ck_assert_int_eq(scbpf_filter_source(compile_in(context, text, DIRECT())),
                         warns && !hit ? SCBPF_SOURCE_COMPILED : SCBPF_SOURCE_CACHE);
    }
}
END_TEST

START_TEST(a_hit_reports_the_paths_of_its_own_spelling)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    compile_in(context, json(PROFILE(LOG, RULE(kill, ALLOW) "," RULE(kill, ERRNO))), NULL);
    struct scbpf_filter *clean = compile_in(context, json(PROFILE(LOG, RULE(kill, ALLOW))), NULL);
    struct scbpf_filter *moved = compile_in(
        context, json(PROFILE(LOG, RULE(kill, ALLOW) "," RULE(read, LOG) "," RULE(kill, TRAP))),
        NULL);
    ck_assert_int_eq(scbpf_filter_source(moved), SCBPF_SOURCE_CACHE);
    ck_assert_ptr_null(diagnostic_of(clean, "dead-rule"));
    ck_assert_str_eq(diagnostic_of(moved, "dead-rule")->path, NAME(2));
}
END_TEST

START_TEST(every_code_is_documented)
{
    const char *page = read_file(SOURCE_DIR "/docs/diagnostics.md", NULL);
    size_t count = 0;
    for (; scbpf_diagnostic_code(count); count++)
        ck_assert_msg(strstr(page, format("\n| `%s` |", scbpf_diagnostic_code(count))), "%s",
                      scbpf_diagnostic_code(count));
    for (; (page = strstr(page + 1, "\n| `")); count--)
        ck_assert_uint_gt(count, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_miss_and_both_kinds_of_hit_report_the_same, 0, LENGTH(rows));
    tcase_add_loop_test(tests, strict_refuses_warnings_on_a_miss_and_on_a_hit, 0, LENGTH(rows));
    tcase_add_test(tests, a_hit_reports_the_paths_of_its_own_spelling);
    tcase_add_test(tests, every_code_is_documented);
}
