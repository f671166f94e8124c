/* The bits that the kernel reads, against a model and on the running kernel. */
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "support/readings.h"
#include "unit/child.h"

#define HIGH_BIT (UINT64_C(1) << 32)
#define NARROW TARGET(.narrow = true)

static const char *const operators[] = {"NE", "LT", "LE", "EQ", "GE", "GT", "MASKED_EQ"};

static char *rule_text(const char *name, struct model_condition test, int error)
{
    return format("{'names':['%s'],'action':'SCMP_ACT_ERRNO','errnoRet':%d,'args':[{'index':%u,"
                  "'op':'SCMP_CMP_%s','value':%" PRIu64 ",'valueTwo':%" PRIu64 "}]}",
                  name, error, test.index, operators[test.op], test.value, test.value_two);
}

static char *allowing_all_but(const char *rules)
{
    return json(format("{'defaultAction':'SCMP_ACT_ALLOW','syscalls':[%s]}", rules));
}

static const struct {
    const char *abi, *name;
    unsigned index, bits, abi_bits;
} sites[] = {
    {"x86_64", "fchmod", 1, 16, 64}, {"x86_64", "openat", 0, 32, 64},
    {"x86_64", "chown", 1, 32, 64},  {"x86_64", "ioctl", 2, 64, 64},
    {"x86", "chown", 1, 16, 32},     {"x86", "chown32", 1, 32, 32},
    {"arm", "setuid", 0, 16, 32},    {"aarch64", "clone", 0, 32, 64},
    {"s390x", "clone", 0, 64, 64},   {"s390x", "clone", 1, 32, 64},
    {"mips", "fchmod", 1, 16, 32},   {"x86_64", "getpid", 0, 64, 64},
    {"x86_64", "ptrace", 1, 32, 64}, {"x86_64", "mbind", 2, 32, 64},
};

static const uint64_t edges[] = {
    0,          1,          0777,        0x7fff,          0x8000,       0xff9c,
    0xffff,     0x10000,    0x101ff,     0x7fffffff,      0x80000000,   0xffffff9c,
    0xffffffff, HIGH_BIT,   0x1000001ff, 0x1ffffff9c,     -UINT64_C(1), -UINT64_C(100),
    -HIGH_BIT,  0xffff0000, INT64_MAX,   -UINT64_C(65536)};

static bool model_matches(struct model_condition test, const uint64_t args[6], unsigned bits,
                          unsigned abi_bits)
{
    struct view view = {.abi_bits = abi_bits};
    view.read_bits[test.index] = bits;
    return condition_holds(test, args, view);
}

/* The second rule is no bound, so the two are no ladder and the first that matches decides. */
START_TEST(agrees_with_the_model)
{
    const unsigned index = sites[_i].index;
    const struct scbpf_target *target =
        TARGET(.abi = sites[_i].abi, .engine = SCBPF_ENGINE_DIRECT, .narrow = true);
    for (int i = 0; i < LENGTH(edges) * LENGTH(operators); i++) {
        const uint64_t other = edges[(i * 5 + _i) % LENGTH(edges)];
        const unsigned op = (unsigned)(i / LENGTH(edges));
        const struct model_condition first = {index, op, edges[i % LENGTH(edges)],
                                              op == MASKED_EQ ? other : 0};
        const struct model_condition second = {index, i % 3 ? EQ : NE, other, 0};
        const char *text = allowing_all_but(format("%s,%s", rule_text(sites[_i].name, first, 2),
                                                   rule_text(sites[_i].name, second, 1)));
        const struct scbpf_filter *filter = compile(text, target);
        for (int j = 0; j < LENGTH(edges); j++) {
            uint64_t args[6] = {0};
            args[index] = edges[j];
            uint32_t wanted = ALLOW;
            if (model_matches(first, args, sites[_i].bits, sites[_i].abi_bits))
                wanted = ERRNO(2);
            else if (model_matches(second, args, sites[_i].bits, sites[_i].abi_bits))
                wanted = ERRNO(1);
            if (verdict_with(filter, NULL, sites[_i].name, args) != wanted)
                ck_abort_msg("%s on %s, with %#" PRIx64, text, sites[_i].abi, edges[j]);
        }
    }
}
END_TEST

/* Each of these gets the kernel's own answer, past a rule that compares the registers alone. */
static const struct {
    const char *name;
    long number;
    unsigned index;
    uint64_t value, args[3];
    long answer;
} bypasses[] = {
    {"fchmod", SYS_fchmod, 1, 0777, {999, 0x10000 | 0777}, -EBADF},
    {"fchmod", SYS_fchmod, 1, 0777, {999, HIGH_BIT | 0777}, -EBADF},
    {"socket", SYS_socket, 0, AF_UNIX, {HIGH_BIT | AF_UNIX, SOCK_DGRAM, 99}, -EPROTONOSUPPORT},
    {"ioctl", SYS_ioctl, 1, 0x5412, {999, HIGH_BIT | 0x5412}, -EBADF},
    {"readv", SYS_readv, 0, 999, {HIGH_BIT | 999}, -EBADF},
    {"process_vm_readv", SYS_process_vm_readv, 2, 0, {0, 0, HIGH_BIT}, 0},
    {"clone", SYS_clone, 0, CLONE_THREAD, {HIGH_BIT | CLONE_THREAD}, -EINVAL},
    {"openat", SYS_openat, 0, (uint64_t)AT_FDCWD, {(uint32_t)AT_FDCWD}, -EFAULT},
    {"openat", SYS_openat, 0, (uint32_t)AT_FDCWD, {(uint64_t)AT_FDCWD}, -EFAULT},
    {"openat", SYS_openat, 0, (uint64_t)AT_FDCWD, {HIGH_BIT | (uint32_t)AT_FDCWD}, -EFAULT},
};

struct attempt {
    const struct scbpf_filter *filter;
    int row;
};

static void try_bypass(const void *data, long *values)
{
    const struct attempt *attempt = data;
    const uint64_t *args = bypasses[attempt->row].args;
    if (scbpf_filter_load(attempt->filter, SCBPF_FLAG_NO_NEW_PRIVS, NULL) < 0)
        abort();
    values[0] = CALL(bypasses[attempt->row].number, args[0], args[1], args[2], 0L, 0L, 0L);
}

START_TEST(closes_a_bypass_on_the_kernel)
{
    const struct model_condition test = {bypasses[_i].index, EQ, bypasses[_i].value, 0};
    const char *text = allowing_all_but(rule_text(bypasses[_i].name, test, EDOM));
    const struct attempt wide = {compile(text, TARGET(.engine = SCBPF_ENGINE_LIBSECCOMP)), _i};
    const struct attempt twice = {compile(text, NULL), _i};
    const struct attempt narrow = {compile(text, NARROW), _i};
    ck_assert_int_eq(in_child(try_bypass, &wide)->values[0], bypasses[_i].answer);
    ck_assert_int_eq(in_child(try_bypass, &twice)->values[0], -EDOM);
    ck_assert_int_eq(in_child(try_bypass, &narrow)->values[0], -EDOM);
}
END_TEST

static const char *dockers_profile(void)
{
    return format("%s/profiles/moby-default-current.json",
                  getenv("SCBPF_CORPUS") ? getenv("SCBPF_CORPUS") : "");
}

/* The kernel refuses the type before it looks at the family, so no socket is made. */
static void try_families(const void *filter, long *values)
{
    static const uint64_t families[] = {AF_UNIX, AF_VSOCK, HIGH_BIT | AF_VSOCK, -HIGH_BIT | AF_ALG};
    if (scbpf_filter_load(filter, SCBPF_FLAG_NO_NEW_PRIVS, NULL) < 0)
        abort();
    for (int i = 0; i < LENGTH(families); i++)
        values[i] = CALL(SYS_socket, families[i], -1L, 0L);
}

START_TEST(dockers_default_holds_with_no_option_on_a_miss_and_on_a_hit)
{
    const char *text = read_file(dockers_profile(), NULL);
    for (int hit = 0; hit <= 1; hit++) {
        const struct scbpf_filter *filter =
            compile_in(context_with(scratch("cache"), ""), text, NULL);
        ck_assert_int_eq(scbpf_filter_source(filter),
                         hit ? SCBPF_SOURCE_CACHE : SCBPF_SOURCE_COMPILED);
        const long *answers = in_child(try_families, filter)->values;
        ck_assert_int_eq(answers[0], -EINVAL);
        for (int i = 1; i < 4; i++)
            ck_assert_int_eq(answers[i], -EPERM);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_the_model, 0, LENGTH(sites));
    tcase_add_loop_test(tests, closes_a_bypass_on_the_kernel, 0, LENGTH(bypasses));
    if (runs_if(access(dockers_profile(), R_OK) == 0, "there is no corpus with Docker's profile"))
        tcase_add_test(tests, dockers_default_holds_with_no_option_on_a_miss_and_on_a_hit);
}
