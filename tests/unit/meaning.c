/* One row for each statement of docs/meaning.md. */
#include "unit/profiles.h"

#define DENY_SOME                                                                                  \
    PROFILE_WITH(ALLOW, X86_FAMILY,                                                                \
                 RULE_WITH(kill, ERRNO, IF(ARG(1, EQ, 4294967305))) "," RULE(mseal, TRAP))
#define EITHER                                                                                     \
    PROFILE(ERRNO, RULE_WITH(kill, ALLOW, IF(ARG(1, EQ, 1) "," ARG(0, EQ, 5) "," ARG(1, EQ, 2))))
#define SOCKET_RULES                                                                               \
    RULE_WITH(socket, ALLOW, IF(ARG(0, EQ, 10) "," ARG(2, EQ, 0)))                                 \
    "," RULE(recv, LOG) "," RULE(semop, TRAP)
#define SOCKETS PROFILE_WITH(ERRNO, X86_FAMILY, SOCKET_RULES)
#define RUNG(number, op, value) RULE_WITH(kill, ERRNO, ERRNO_RET(number) IF(ARG(1, op, value)))
#define LADDER                                                                                     \
    PROFILE(ALLOW,                                                                                 \
            RUNG(5, GT, 100) "," RULE_WITH(kill, ERRNO, ERRNO_RET(9) IF(ARG(0, EQ, 1))) "," RUNG(  \
                6, GT, 1000) "," RUNG(7, GT, 10000))

static const struct {
    const char *profile, *abi, *syscall;
    uint64_t args[6];
    uint32_t verdict;
} rows[] = {
    {PROFILE(ALLOW, ""), "x86_64", "read", {0}, ALLOW},
    {PROFILE(ALLOW, ""), "x32", "read", {0}, KILL},
    {PROFILE(ALLOW, ""), "x86", "read", {0}, KILL},
    {PROFILE_WITH(ALLOW, "'architectures':['SCMP_ARCH_ARM'],", ""), "arm", "read", {0}, KILL},
    {PROFILE_WITH(
         LOG,
         "'archMap':[{'architecture':'SCMP_ARCH_X86_64','subArchitectures':['SCMP_ARCH_X32']}],",
         ""),
     "x32",
     "read",
     {0},
     SECCOMP_RET_LOG},
    {PROFILE_WITH(
         LOG, "'archMap':[{'architecture':'SCMP_ARCH_X86','subArchitectures':['SCMP_ARCH_X32']}],",
         ""),
     "x32",
     "read",
     {0},
     KILL},
    {DENY_SOME, "x86", "mseal", {0}, SECCOMP_RET_TRAP},
    {DENY_SOME, "x86_64", "kill", {0, 9}, ALLOW},
    {DENY_SOME, "x86_64", "kill", {0, 0x100000009}, ERRNO(1)},
    {DENY_SOME, "x32", "kill", {0, 0x700000009}, ERRNO(1)},
    {DENY_SOME, "x86", "kill", {0, 9}, ERRNO(1)},
    {PROFILE(ERRNO, RULE(kill, ERRNO) "," RULE(kill, ALLOW)), "x86_64", "kill", {0}, ALLOW},
    {PROFILE(ERRNO, RULE_WITH(kill, ALLOW, IF(MASKED(1, 12, 7)))),
     "x86_64",
     "kill",
     {0, 0x14},
     ALLOW},
    {PROFILE(ERRNO, RULE_WITH(kill, ALLOW, IF(MASKED(1, 12, 7)))),
     "x86_64",
     "kill",
     {0, 0xc},
     ERRNO(1)},
    {EITHER, "x86_64", "kill", {0, 2}, ALLOW},
    {EITHER, "x86_64", "kill", {5, 0}, ALLOW},
    {EITHER, "x86_64", "kill", {0, 0}, ERRNO(1)},
    {PROFILE(LOG,
             RULE_WITH(kill, KILL, IF(ARG(1, EQ, 9))) "," RULE(kill, ALLOW) "," RULE(kill, TRAP)),
     "x86_64",
     "kill",
     {0, 9},
     ALLOW},
    {PROFILE(LOG, RULE_WITH(kill, KILL, IF(ARG(1, GT, 8))) "," RULE_WITH(kill, KILL_PROCESS,
                                                                         IF(ARG(0, LT, 2)))),
     "x86_64",
     "kill",
     {1, 9},
     SECCOMP_RET_KILL_PROCESS},
    {PROFILE(LOG, RULE_WITH(kill, ERRNO, ERRNO_RET(22) IF(ARG(1, GE, 9))) "," RULE_WITH(
                      kill, ERRNO, ERRNO_RET(2) IF(ARG(1, LE, 9)))),
     "x86_64",
     "kill",
     {0, 9},
     ERRNO(22)},
    {LADDER, "x86_64", "kill", {0, 101}, ERRNO(5)},
    {LADDER, "x86_64", "kill", {0, 5000}, ERRNO(6)},
    {LADDER, "x86_64", "kill", {0, 10001}, ERRNO(7)},
    {LADDER, "x86_64", "kill", {1, 5000}, ERRNO(9)},
    {LADDER, "x86_64", "kill", {1, 10001}, ERRNO(7)},
    {PROFILE(ALLOW, RUNG(5, LT, 10) "," RUNG(6, LE, 9) "," RUNG(7, LE, 8)),
     "x86_64",
     "kill",
     {0, 9},
     ERRNO(5)},
    {PROFILE(ALLOW, RUNG(5, LT, 10) "," RUNG(6, LE, 9) "," RUNG(7, LE, 8)),
     "x86_64",
     "kill",
     {0, 8},
     ERRNO(7)},
    {PROFILE(ALLOW, RUNG(5, GE, 0) "," RUNG(6, GT, 0)), "x86_64", "kill", {0, 1}, ERRNO(6)},
    {SOCKETS, "x86", "ipc", {0x10001}, SECCOMP_RET_TRAP},
    {SOCKETS, "x86", "socketcall", {0x10001}, ERRNO(1)},
    {PROFILE_WITH(ERRNO, X86_FAMILY, RULE(semop, ALLOW)), "x86", "ipc", {0x10001}, ERRNO(1)},
    {SOCKETS, "x86", "socket", {2}, ERRNO(1)},
    {SOCKETS, "x86", "socketcall", {1}, ALLOW},
    {SOCKETS, "x86", "socketcall", {1, 0, 1}, ERRNO(1)},
    {SOCKETS, "x86", "socketcall", {10}, SECCOMP_RET_LOG},
    {SOCKETS, "x86", "ipc", {1}, SECCOMP_RET_TRAP},
    {PROFILE_WITH(ERRNO, X86_FAMILY, SOCKET_RULES "," RULE(socketcall, KILL)),
     "x86",
     "socketcall",
     {1},
     KILL},
    {PROFILE_WITH(ERRNO, "'defaultErrnoRet':38,", RULE(kill, ERRNO)),
     "x86_64",
     "kill",
     {0},
     ERRNO(EPERM)},
    {PROFILE(ALLOW, RULE_WITH(kill, ERRNO, ERRNO_RET(0))), "x86_64", "kill", {0}, ERRNO(0)},
    {PROFILE(ALLOW, RULE_WITH(kill, ERRNO, ERRNO_RET(4095))), "x86_64", "kill", {0}, ERRNO(4095)},
    {PROFILE(ALLOW, RULE(kill, TRACE)), "x86_64", "kill", {0}, SECCOMP_RET_TRACE | EPERM},
    {PROFILE(ALLOW, RULE_WITH(kill, TRAP, ERRNO_RET(70000))),
     "x86_64",
     "kill",
     {0},
     SECCOMP_RET_TRAP},
    {PROFILE(ALLOW, RULE(kill, KILL_THREAD)), "x86_64", "kill", {0}, KILL},
    {PROFILE(ALLOW, RULE(kill, NOTIFY)), "x86_64", "kill", {0}, SECCOMP_RET_USER_NOTIF},
};

START_TEST(calls_get_the_verdicts_that_the_rules_give)
{
    for (int engine = SCBPF_ENGINE_CHECKED; engine <= SCBPF_ENGINE_DIRECT; engine++) {
        const struct scbpf_filter *filter =
            compile(json(rows[_i].profile), TARGET(.abi = "x86_64", .engine = engine));
        ck_assert_uint_eq(verdict_with(filter, rows[_i].abi, rows[_i].syscall, rows[_i].args),
                          rows[_i].verdict);
    }
}
END_TEST

static uint32_t by_number(const struct scbpf_filter *filter, uint32_t number)
{
    const struct scbpf_abi *abi = scbpf_filter_abi(filter);
    return interpret(scbpf_filter_program(filter), abi,
                     &(struct scbpf_call){.audit_arch = abi->audit_arch, .number = number});
}

START_TEST(x32_owns_the_high_numbers_but_for_minus_one)
{
    const struct scbpf_filter *alone = compile(json(PROFILE(LOG, "")), X86_64);
    ck_assert_uint_eq(by_number(alone, 0x3fffffff), SECCOMP_RET_LOG);
    ck_assert_uint_eq(by_number(alone, 0x80000000), KILL);
    ck_assert_uint_eq(by_number(alone, 0xffffffff), SECCOMP_RET_LOG);
    const struct scbpf_filter *both =
        compile(json(PROFILE_WITH(ERRNO, X86_FAMILY, RULE(read, ALLOW))), X86_64);
    ck_assert_uint_eq(by_number(both, 0x40000000), ALLOW);
    ck_assert_uint_eq(by_number(both, 0x80000000), ERRNO(1));
    ck_assert_uint_eq(by_number(both, 0xc0000000), ERRNO(1));
}
END_TEST

START_TEST(every_target_gets_its_byte_order_errnos_and_enosys)
{
    const struct scbpf_abi *abi = scbpf_abi_at(_i);
    const uint32_t enosys = ERRNO(strstr(abi->name, "mips")     ? 89
                                  : strstr(abi->name, "parisc") ? 251
                                                                : 38);
    const char *text = json(
        PROFILE(ERRNO, RULE_WITH(munmap, ALLOW, IF(ARG(1, EQ, 18446744071562067977))) "," RULE_WITH(
                           fsopen, ERRNO, ",'errno':'ENOSYS'") "," RULE(openat2, ERRNO)));
    const struct scbpf_filter *plain = compile(text, TARGET(.abi = abi->name));
    ck_assert_uint_eq(VERDICT(plain, NULL, "munmap", 0, 0xffffffff80000009), ALLOW);
    ck_assert_uint_eq(VERDICT(plain, NULL, "munmap", 0, 0x80000009),
                      abi->bits == 32 ? ALLOW : ERRNO(1));
    ck_assert_uint_eq(VERDICT(plain, NULL, "fsopen", 0), enosys);
    ck_assert_uint_eq(VERDICT(plain, NULL, "pidfd_getfd", 0), ERRNO(1));

    const struct scbpf_filter *newer = compile(text, TARGET(.abi = abi->name, .enosys = true));
    ck_assert_uint_eq(VERDICT(newer, NULL, "openat2", 0), ERRNO(1));
    ck_assert_uint_eq(VERDICT(newer, NULL, "pidfd_getfd", 0), enosys);
    ck_assert_uint_eq(by_number(newer, 0xffffffff), enosys);
    ck_assert_uint_eq(by_number(newer, 0) == enosys, strstr(abi->name, "s390") != NULL);

    const struct scbpf_filter *open =
        compile(json(PROFILE(LOG, RULE(kill, ERRNO))), TARGET(.abi = abi->name, .enosys = true));
    ck_assert_uint_eq(VERDICT(open, NULL, "pidfd_getfd", 0), SECCOMP_RET_LOG);
}
END_TEST

START_TEST(enosys_leaves_a_multiplexer_the_rules_that_it_inherits)
{
    const struct scbpf_filter *filter = compile(
        json(PROFILE(ERRNO,
                     RULE(write, ALLOW) "," RULE(accept, ALLOW) "," RULE_WITH(
                         recv, ERRNO, ERRNO_RET(38)) "," RULE_WITH(recv, LOG, IF(ARG(1, EQ, 0))))),
        TARGET(.abi = "x86", .enosys = true, .engine = _i));
    ck_assert_uint_eq(VERDICT(filter, NULL, "socketcall", 5), ALLOW);
    ck_assert_uint_eq(VERDICT(filter, NULL, "socketcall", 6), ERRNO(38));
    ck_assert_uint_eq(VERDICT(filter, NULL, "read", 0), ERRNO(1));
    ck_assert_uint_eq(VERDICT(filter, NULL, "open", 0), ERRNO(38));
}
END_TEST

START_TEST(flags_paired_with_values_need_code_in_proportion)
{
    const char *rules = RULE(read, ALLOW);
    for (int i = 0; i < 60; i++)
        rules = format("%s," RULE_WITH(
                           mremap, ALLOW,
                           IF("{'index':%d,'op':'SCMP_CMP_MASKED_EQ','value':%llu,'valueTwo':%llu},"
                              "{'index':1,'op':'SCMP_CMP_EQ','value':%d}")),
                       rules, _i * 2, 1ULL << i, 1ULL << i, 10 * i);
    struct scbpf_filter *filter = compile(
        json(format(PROFILE(ERRNO, "%s," RULE_WITH(mremap, LOG, IF(ARG(1, EQ, 5)))), rules)),
        X86_64);
    ck_assert_uint_lt(scbpf_filter_program(filter)->len, 4UL * 60);
    ck_assert_uint_eq(VERDICT(filter, NULL, "mremap", 1ULL << 40, 400, 1ULL << 40), ALLOW);
    ck_assert_uint_eq(VERDICT(filter, NULL, "mremap", 1ULL << 40, 410, 1ULL << 40), ERRNO(1));
    ck_assert_ptr_null(diagnostic_of(filter, "check-incomplete"));
}
END_TEST

START_TEST(two_names_for_one_number_are_one_syscall)
{
    struct scbpf_filter *filter = compile(
        json(PROFILE(ERRNO, RULE(sync_file_range2, LOG) "," RULE(arm_sync_file_range, TRAP))),
        TARGET(.abi = "arm"));
    ck_assert_uint_eq(by_number(filter, 341), SECCOMP_RET_LOG);
    ck_assert_ptr_nonnull(diagnostic_of(filter, "dead-rule"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, calls_get_the_verdicts_that_the_rules_give, 0, LENGTH(rows));
    tcase_add_test(tests, x32_owns_the_high_numbers_but_for_minus_one);
    tcase_add_loop_test(tests, every_target_gets_its_byte_order_errnos_and_enosys, 0, 23);
    tcase_add_loop_test(tests, enosys_leaves_a_multiplexer_the_rules_that_it_inherits, 0, 2);
    tcase_add_loop_test(tests, flags_paired_with_values_need_code_in_proportion, 0, 2);
    tcase_add_test(tests, two_names_for_one_number_are_one_syscall);
}
