/* The integration guide's code for crun writes the program that the profile's JSON gives. */
#include <fcntl.h>

#include "../../docs/examples/crun.c" /* NOLINT(bugprone-suspicious-include): it has no header */
#include "support/harness.h"

static struct oci_arg masked = {0, "SCMP_CMP_MASKED_EQ", 255, 17};
static struct oci_arg family = {0, "SCMP_CMP_EQ", 1, 0}, type = {1, "SCMP_CMP_LT", 3, 0};
static struct oci_syscall *calls[] = {
    &(struct oci_syscall){(char *[]){"socket"}, "SCMP_ACT_ALLOW",
                          (struct oci_arg *[]){&family, &type}, 1, 2, 0, false},
    &(struct oci_syscall){(char *[]){"read", "opne"}, "SCMP_ACT_ERRNO", NULL, 2, 0, 0, true},
    &(struct oci_syscall){(char *[]){"clone"}, "SCMP_ACT_ERRNO", (struct oci_arg *[]){&masked}, 1,
                          1, 0, false},
};
static struct oci_seccomp seccomp = {
    "SCMP_ACT_ERRNO", (char *[]){"SCMP_ARCH_X86", "SCMP_ARCH_ARM"}, calls, 2, 3, 38, true};

static const char same_as_json[] =
    "{'defaultAction': 'SCMP_ACT_ERRNO', 'defaultErrnoRet': 38,"
    " 'architectures': ['SCMP_ARCH_X86', 'SCMP_ARCH_ARM'], 'syscalls': ["
    "  {'names': ['socket'], 'action': 'SCMP_ACT_ALLOW', 'args': ["
    "    {'index': 0, 'op': 'SCMP_CMP_EQ', 'value': 1},"
    "    {'index': 1, 'op': 'SCMP_CMP_LT', 'value': 3}]},"
    "  {'names': ['read'], 'action': 'SCMP_ACT_ERRNO', 'errnoRet': 0},"
    "  {'names': ['clone'], 'action': 'SCMP_ACT_ERRNO', 'args': ["
    "    {'index': 0, 'op': 'SCMP_CMP_MASKED_EQ', 'value': 255, 'valueTwo': 17}]}]}";

/* What generate_seccomp() leaves in the file, after returning `expected`. */
static char *generated(bool fail_unknown_syscall, int expected, size_t *size)
{
    const int fd = open(scratch("seccomp.bpf"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    ck_assert_int_eq(generate_seccomp(&seccomp, fail_unknown_syscall, fd), expected);
    ck_assert_int_eq(close(fd), 0);
    return read_file(scratch("seccomp.bpf"), size);
}

START_TEST(the_file_holds_the_program)
{
    const struct sock_fprog *program = scbpf_filter_program(compile(json(same_as_json), NULL));
    size_t size;
    const char *bytes = generated(false, 0, &size);
    ck_assert_uint_eq(size, program->len * sizeof *program->filter);
    ck_assert_mem_eq(bytes, program->filter, size);
}
END_TEST

START_TEST(a_store_that_was_warmed_with_no_option_serves_it)
{
    const char *text = json(same_as_json);
    write_file(scratch("profile.json"), text, strlen(text));
    const char *warm = format(SCBPF_COMMAND " warm %s --system-dir %s", scratch("profile.json"),
                              scratch("system"));
    ck_assert_int_eq(system(warm), 0); /* NOLINT(cert-env33-c): it may start with an emulator */
    setenv("SCBPF_SYSTEM_DIR", scratch("system"), 1);
    setenv("SCBPF_CACHE_DIR", scratch("cache"), 1);
    size_t size;
    generated(false, 0, &size);
    ck_assert_int_eq(access(scratch("cache"), F_OK), -1);

    seccomp.default_errno_ret++; /* a miss does show, in the cache */
    generated(false, 0, &size);
    ck_assert_int_eq(access(scratch("cache"), F_OK), 0);
}
END_TEST

START_TEST(only_an_unknown_syscall_fails_on_request)
{
    size_t size;
    generated(true, -1, &size);
    ck_assert_uint_eq(size, 0);
    calls[1]->names_len = 1;
    generated(true, 0, &size);
    ck_assert_uint_gt(size, 0);
}
END_TEST

START_TEST(a_bad_profile_leaves_the_file_empty)
{
    size_t size;
    family.index = 6;
    generated(false, -EINVAL, &size);
    ck_assert_uint_eq(size, 0);
}
END_TEST

START_TEST(a_missing_file_is_compiled_without_a_store)
{
    setenv("SCBPF_CACHE_DIR", scratch("cache"), 1);
    int fd = -1;
    ck_assert_int_eq(ensure_seccomp(&seccomp, false, &fd), 0);
    ck_assert_int_eq(access(scratch("cache"), F_OK), -1);

    const struct sock_fprog *program = scbpf_filter_program(compile(json(same_as_json), NULL));
    static struct sock_filter found[BPF_MAXINSNS];
    const size_t size = program->len * sizeof *program->filter;
    ck_assert_int_eq(pread(fd, found, sizeof found, 0), (ssize_t)size);
    ck_assert_mem_eq(found, program->filter, size);
}
END_TEST

START_TEST(a_missing_file_that_cannot_be_compiled_is_an_error)
{
    int fd = -1;
    ck_assert_int_lt(ensure_seccomp(NULL, true, &fd), 0);
    ck_assert_int_lt(ensure_seccomp(&seccomp, true, &fd), 0);
    family.index = 6;
    ck_assert_int_lt(ensure_seccomp(&seccomp, false, &fd), 0);
}
END_TEST

START_TEST(only_a_missing_file_beside_a_profile_is_replaced)
{
    int fd = -1;
    ck_assert_int_eq(ensure_seccomp(NULL, false, &fd), 0);
    ck_assert_int_eq(fd, -1);
    fd = STDIN_FILENO;
    ck_assert_int_eq(ensure_seccomp(&seccomp, true, &fd), 0);
    ck_assert_int_eq(fd, STDIN_FILENO);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_file_holds_the_program);
    tcase_add_test(tests, a_store_that_was_warmed_with_no_option_serves_it);
    tcase_add_test(tests, only_an_unknown_syscall_fails_on_request);
    tcase_add_test(tests, a_bad_profile_leaves_the_file_empty);
    tcase_add_test(tests, a_missing_file_is_compiled_without_a_store);
    tcase_add_test(tests, a_missing_file_that_cannot_be_compiled_is_an_error);
    tcase_add_test(tests, only_a_missing_file_beside_a_profile_is_replaced);
}
