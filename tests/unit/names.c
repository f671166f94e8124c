#include <seccomp.h>
#include <sys/syscall.h>

#include "support/harness.h"

enum { ABI_COUNT = 23 };

/* Ordinary and MIPS numbers, Arm's private ones, and x32's. */
static uint32_t next_number(uint32_t number)
{
    return number == 7000 ? 0xf0000 : number == 0xf0100 ? 0x40000000 : number + 1;
}

#define EACH_NUMBER(number)                                                                        \
    uint32_t number = 0;                                                                           \
    (number) < 0x40000400;                                                                         \
    (number) = next_number(number)

START_TEST(table_has_every_name_that_libseccomp_knows)
{
    const struct scbpf_abi *abi = scbpf_abi_at(_i);
    const uint32_t token = seccomp_arch_resolve_name(abi->name);
    /* Asked for a number below x32's or MIPS's base, libseccomp adds the base itself. */
    uint32_t first;
    ck_assert_int_eq(scbpf_syscall_number(abi, "read", &first), 0);
    first = first < 4000 ? 0 : first - 3;
    int compared = 0;
    for (EACH_NUMBER(number)) {
        char *name =
            token && number >= first ? seccomp_syscall_resolve_num_arch(token, (int)number) : NULL;
        uint32_t ours = 0;
        /* The kernel took this one from parisc64; libseccomp followed in 2.6.1. */
        if (name && strcmp(abi->name, "parisc64") == 0 && strcmp(name, "_llseek") == 0)
            ck_assert_int_eq(scbpf_syscall_number(abi, name, &ours), -ENOENT);
        else if (name)
            ck_assert_msg(scbpf_syscall_number(abi, name, &ours) == 0 && ours == number,
                          "%s on %s is %u, not %u", name, abi->name, number, ours);
        compared += name != NULL;
        free(name);
    }
    ck_assert(!token || compared > 250);
    ck_assert(!token || token == abi->audit_arch || token == SCMP_ARCH_X32);
}
END_TEST

START_TEST(names_and_numbers_lead_back_to_each_other)
{
    const struct scbpf_abi *abi = scbpf_abi_at(_i);
    int named = 0;
    for (EACH_NUMBER(number)) {
        const char *name = scbpf_syscall_name(abi, number);
        uint32_t back = 0;
        if (!name)
            continue;
        ck_assert_int_eq(scbpf_syscall_number(abi, name, &back), 0);
        ck_assert_uint_eq(back, number);
        ck_assert_ptr_eq(scbpf_abi_of_call(abi->audit_arch, number), abi);
        named++;
    }
    ck_assert_int_gt(named, 300);
    ck_assert_ptr_eq(scbpf_abi_find(format("SCMP_ARCH_%s", abi->name)), abi);
}
END_TEST

static const struct {
    const char *abi, *name;
    uint32_t number;
} known[] = {
    {NULL, "openat", SYS_openat},     {"amd64", "mseal", 462},
    {"x86_64", "_sysctl", 156},       {"x32", "execve", 0x40000208},
    {"arm64", "open_tree_attr", 467}, {"arm", "set_tls", 0xf0005},
    {"arm", "sync_file_range2", 341}, {"arm", "arm_sync_file_range", 341},
    {"mipsel", "read", 4003},         {"loongarch64", "fstat", 80},
    {"sheb", "socketcall", 102},
};

START_TEST(knows_new_retired_and_private_syscalls)
{
    uint32_t number;
    ck_assert_int_eq(scbpf_syscall_number(scbpf_abi_find(known[_i].abi), known[_i].name, &number),
                     0);
    ck_assert_uint_eq(number, known[_i].number);
}
END_TEST

START_TEST(finds_nothing_for_what_does_not_exist)
{
    const struct scbpf_abi *arm64 = scbpf_abi_find("aarch64");
    uint32_t number;
    ck_assert_int_eq(scbpf_syscall_number(arm64, "open", &number), -ENOENT);
    ck_assert_int_eq(scbpf_syscall_number(arm64, "", &number), -ENOENT);
    ck_assert_int_eq(scbpf_syscall_number(arm64, "\xff\xfe\xfd\xfc", &number), -ENOENT);
    ck_assert_ptr_null(scbpf_syscall_name(arm64, 0xffffffff));
    ck_assert_ptr_null(scbpf_abi_find("vax"));
    ck_assert_ptr_null(scbpf_abi_at(ABI_COUNT));
    ck_assert_ptr_null(scbpf_syscall_nearest("quux"));
    ck_assert_str_eq(scbpf_syscall_nearest("opneat"), "openat");
    ck_assert_str_eq(scbpf_syscall_nearest("set_rob_list"), "set_robust_list");
}
END_TEST

START_TEST(errno_names_are_the_targets)
{
    char text[SCBPF_VERDICT_SIZE];
#ifdef __GLIBC__ /* Other C libraries do not give the names. */
    for (int number = 1; number <= EHWPOISON; number++)
        if (strerrorname_np(number))
            ck_assert_str_eq(scbpf_verdict_text(NULL, ERRNO(number), text),
                             format("ERRNO(%d %s)", number, strerrorname_np(number)));
#endif
    ck_assert_str_eq(scbpf_verdict_text(scbpf_abi_find("mips"), ERRNO(89), text),
                     "ERRNO(89 ENOSYS)");
    ck_assert_str_eq(scbpf_verdict_text(NULL, SECCOMP_RET_TRACE, text), "TRACE(0)");
    ck_assert_str_eq(scbpf_verdict_text(NULL, 0x12340000, text), "UNKNOWN(0x12340000)");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, table_has_every_name_that_libseccomp_knows, 0, ABI_COUNT);
    tcase_add_loop_test(tests, names_and_numbers_lead_back_to_each_other, 0, ABI_COUNT);
    tcase_add_loop_test(tests, knows_new_retired_and_private_syscalls, 0, LENGTH(known));
    tcase_add_test(tests, finds_nothing_for_what_does_not_exist);
    tcase_add_test(tests, errno_names_are_the_targets);
}
