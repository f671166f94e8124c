/* The drop-in beside libseccomp. Each loop's index is its seed; SCBPF_ROUNDS makes a run longer. */
#include "dropin/library.h"
#include "dropin/play.h"
#include "support/harness.h"

START_TEST(random_calls_get_the_same_answers_and_right_programs)
{
    const char *asked = getenv("SCBPF_ROUNDS");
    const int rounds = asked ? (int)strtol(asked, NULL, 10) : 500;
    uint64_t seed = _i;
    struct score score = {0};
    for (int round = 0; round < rounds; round++) {
        uint8_t choices[700];
        for (size_t i = 0; i < sizeof choices; i++)
            choices[i] = (uint8_t)random_next(&seed);
        play((struct span){choices, sizeof choices}, &score);
    }
    ck_assert_int_gt(score.failures, 5L * rounds);
    ck_assert_int_gt(score.calls - score.failures, 20L * rounds);
    ck_assert_int_gt(score.programs, rounds);
    ck_assert_int_gt(score.equal_programs, score.programs * 3 / 4);
}
END_TEST

/* Where libseccomp gives a pseudo number, the kernel may since have added the syscall. */
START_TEST(names_and_numbers_resolve_as_in_libseccomp)
{
    const struct library *real = real_library();
    const struct library *ours = drop_in_library();
    int compared = 0;
    for (size_t id = 0; scbpf_abi_at(id); id++) {
        const struct scbpf_abi *abi = scbpf_abi_at(id);
        const uint32_t token = real->arch_resolve_name(abi->name);
        uint32_t first;
        ck_assert_int_eq(scbpf_syscall_number(abi, "read", &first), 0);
        for (int i = -10300; token && i < 700; i += i == -9990 ? 9700 : 1) {
            const int number = i < 0 ? i : (int)(first > 1000 ? first - first % 8 : 0) + i;
            char *name = real->syscall_resolve_num_arch(token, number);
            uint32_t added;
            const bool is_added =
                name && number < -10000 && scbpf_syscall_number(abi, name, &added) == 0;
            const bool is_removed = name && number >= 0 && !scbpf_syscall_name(abi, number);
            if (name && !is_added && !is_removed &&
                real->syscall_resolve_name_arch(token, name) != -1) {
                char *same = ours->syscall_resolve_num_arch(token, number);
                /* Two names share this number, and libseccomp's releases differ on which it is. */
                const bool is_shared = same && number == __PNR_switch_endian &&
                                       real->syscall_resolve_name_arch(token, same) == number;
                ck_assert_msg(is_shared || (same && !strcmp(same, name)), "%s: %d is %s, not %s",
                              abi->name, number, name, same);
                ck_assert_int_eq(ours->syscall_resolve_name_arch(token, name),
                                 real->syscall_resolve_name_arch(token, name));
                ck_assert_int_eq(ours->syscall_resolve_name_rewrite(token, name),
                                 real->syscall_resolve_name_rewrite(token, name));
                free(same);
                compared++;
            }
            free(name);
        }
    }
    ck_assert_int_gt(compared, 8000);
    ck_assert_int_eq(ours->syscall_resolve_name("no_such_call"), __NR_SCMP_ERROR);
    ck_assert_int_eq(ours->syscall_resolve_name_arch(SCMP_ARCH_X86_64, "mseal"), 462);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_calls_get_the_same_answers_and_right_programs, 0, 4);
    tcase_add_test(tests, names_and_numbers_resolve_as_in_libseccomp);
}
