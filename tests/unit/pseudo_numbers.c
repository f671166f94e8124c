#include <seccomp.h>

#include "names/syscalls.h"
#include "support/harness.h"

enum { OWN_NUMBERS = -20000 };

START_TEST(agree_with_the_installed_resolver)
{
    int compared = 0;
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++) {
        const uint32_t token = seccomp_arch_resolve_name(abi->public.name);
        for (int name = 0; token && name < TABLE_NAME_COUNT; name++) {
            const int theirs = seccomp_syscall_resolve_name_arch(token, scb_table_name(name));
            if (theirs >= __NR_SCMP_ERROR)
                continue;
            ck_assert_msg(scb_table_pseudo_numbers()[name] == theirs, "%s on %s is %d",
                          scb_table_name(name), abi->public.name, theirs);
            compared++;
        }
    }
    ck_assert_int_gt(compared, 1000);
}
END_TEST

/* Every ABI has these by now, so the resolver hides their numbers. Old callers still pass them. */
START_TEST(agree_with_the_installed_header)
{
    const int16_t *numbers = scb_table_pseudo_numbers();
    ck_assert_int_eq(numbers[NAME_getrandom], __PNR_getrandom);
    ck_assert_int_eq(numbers[NAME_memfd_create], __PNR_memfd_create);
    ck_assert_int_eq(numbers[NAME_statx], __PNR_statx);
    ck_assert_int_eq(numbers[NAME_pidfd_open], __PNR_pidfd_open);
    ck_assert_int_eq(numbers[NAME_read], 0);
}
END_TEST

START_TEST(cover_every_name_that_an_abi_lacks)
{
    const int16_t *numbers = scb_table_pseudo_numbers();
    for (int name = 0; name < TABLE_NAME_COUNT; name++) {
        for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
            if (slot_of_index(abi, name) < 0)
                ck_assert_msg(numbers[name] < __NR_SCMP_ERROR, "%s", scb_table_name(name));
        for (int other = 0; numbers[name] < OWN_NUMBERS && other < name; other++)
            ck_assert_int_ne(numbers[name], numbers[other]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, agree_with_the_installed_resolver);
    tcase_add_test(tests, agree_with_the_installed_header);
    tcase_add_test(tests, cover_every_name_that_an_abi_lacks);
}
