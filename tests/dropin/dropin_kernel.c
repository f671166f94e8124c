/* The drop-in on the real kernel. Each test is a process of its own, and may filter itself. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "dropin/library.h"
#include "support/harness.h"

static atomic_int allocated, freed;

void *real_malloc(size_t size) __asm__("__real_malloc");
void *wrap_malloc(size_t size) __asm__("__wrap_malloc");
void real_free(void *memory) __asm__("__real_free");
void wrap_free(void *memory) __asm__("__wrap_free");

void *wrap_malloc(size_t size)
{
    allocated++;
    return real_malloc(size);
}

void wrap_free(void *memory)
{
    freed += memory != NULL;
    real_free(memory);
}

static scmp_filter_ctx denying(int syscall, uint32_t action)
{
    scmp_filter_ctx filter = seccomp_init(ALLOW);
    ck_assert_int_eq(seccomp_rule_add(filter, action, syscall, 0), 0);
    return filter;
}

START_TEST(the_kernel_enforces_names_numbers_and_minus_one)
{
    scmp_filter_ctx filter = denying(SCMP_SYS(getpgid), ERRNO(EXDEV));
    ck_assert_int_eq(seccomp_rule_add(filter, ERRNO(EDOM), 3000, 1, SCMP_A0(SCMP_CMP_GT, 5)), 0);
    ck_assert_int_eq(seccomp_attr_set(filter, SCMP_FLTATR_API_TSKIP, 1), 0);
    ck_assert_int_eq(seccomp_rule_add(filter, ERRNO(ERANGE), -1, 0), 0);
    ck_assert_int_eq(seccomp_load(filter), 0);
    seccomp_release(filter);
    ck_assert_int_eq(prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0), 1);
    ck_assert(syscall(SYS_getpgid, 0L) == -1 && errno == EXDEV);
    ck_assert(syscall(3000, 6L) == -1 && errno == EDOM);
    ck_assert(syscall(3000, 5L) == -1 && errno == ENOSYS);
    ck_assert(syscall(-1) == -1 && errno == ERANGE);
}
END_TEST

static void *call_getpgid(void *result)
{
    *(long *)result = syscall(SYS_getpgid, 0L);
    return NULL;
}

START_TEST(a_process_has_one_listener_until_it_is_reset)
{
    scmp_filter_ctx filter = denying(SCMP_SYS(getpgid), SCMP_ACT_NOTIFY);
    ck_assert_int_eq(seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, _i), 0);
    ck_assert_int_lt(seccomp_notify_fd(filter), 0);
    ck_assert_int_eq(seccomp_load(filter), 0);
    const int fd = seccomp_notify_fd(filter);
    ck_assert_int_eq(seccomp_load(filter), 0);
    ck_assert_int_eq(seccomp_notify_fd(filter), fd);
    seccomp_release(filter);
    ck_assert_int_eq(seccomp_reset(NULL, 0), 0);
    ck_assert(close(fd) == -1 && errno == EBADF);
}
END_TEST

START_TEST(a_supervisor_decides_a_call)
{
    scmp_filter_ctx filter = denying(SCMP_SYS(getpgid), SCMP_ACT_NOTIFY);
    ck_assert_int_eq(seccomp_load(filter), 0);
    const int fd = seccomp_notify_fd(filter);
    long result = 0;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, call_getpgid, &result), 0);
    struct seccomp_notif *request;
    struct seccomp_notif_resp *response;
    ck_assert_int_eq(seccomp_notify_alloc(&request, &response), 0);
    ck_assert_int_eq(seccomp_notify_receive(fd, request), 0);
    ck_assert_int_eq(request->data.nr, SYS_getpgid);
    ck_assert_int_eq(seccomp_notify_id_valid(fd, request->id), 0);
    *response = (struct seccomp_notif_resp){.id = request->id, .val = 4242};
    ck_assert_int_eq(seccomp_notify_respond(fd, response), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert_int_eq(result, 4242);
    ck_assert_int_eq(seccomp_notify_id_valid(fd, request->id), -ENOENT);
    ck_assert(seccomp_notify_respond(fd, response) == -ECANCELED && errno == ENOENT);
    seccomp_notify_free(request, response);
    seccomp_release(filter);
}
END_TEST

static void *load_and_wait(void *barrier)
{
    scmp_filter_ctx filter = denying(SCMP_SYS(getpgid), ERRNO(1));
    ck_assert_int_eq(seccomp_load(filter), 0);
    seccomp_release(filter);
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return NULL;
}

START_TEST(a_thread_that_cannot_sync_is_an_error)
{
    pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    ck_assert_int_eq(pthread_create(&thread, NULL, load_and_wait, &barrier), 0);
    pthread_barrier_wait(&barrier);
    scmp_filter_ctx filter = denying(SCMP_SYS(getsid), _i ? SCMP_ACT_NOTIFY : ERRNO(1));
    ck_assert_int_eq(seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1), 0);
    ck_assert_int_eq(seccomp_load(filter), -ESRCH);
    ck_assert_int_lt(seccomp_notify_fd(filter), 0);
    seccomp_release(filter);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}
END_TEST

/* Under a first filter that kills for anything else, a second is built, exported and loaded. */
static int work_confined(void)
{
    static const char *const allowed[] = {"seccomp", "prctl",  "write",   "exit_group", "brk",
                                          "mmap",    "munmap", "madvise", "mremap",     "mprotect"};
    int output[2];
    int failed = pipe(output);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    for (int i = 0; i < LENGTH(allowed); i++)
        failed |= seccomp_rule_add(filter, ALLOW, seccomp_syscall_resolve_name(allowed[i]), 0);
    failed |= seccomp_load(filter) | seccomp_reset(filter, ALLOW);
    for (uint64_t value = 0; value < 500; value++)
        failed |=
            seccomp_rule_add(filter, KILL, SCMP_SYS(ioctl), 1, SCMP_A1(SCMP_CMP_EQ, 3 * value));
    return failed | seccomp_export_bpf(filter, output[1]) | seccomp_export_pfc(filter, output[1]) |
           seccomp_load(filter);
}

START_TEST(it_makes_no_syscall_that_libseccomp_would_not)
{
    const pid_t child = fork();
    if (child == 0)
        syscall(SYS_exit_group, work_confined() != 0);
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

/* A sandbox that may only exit. Compiling leaves the heap where freeing would make it shrink. */
static int load_and_release(int rules)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    int failed = seccomp_rule_add(filter, ALLOW, SCMP_SYS(exit_group), 0);
    for (int i = 0; i < rules; i++)
        failed |= seccomp_rule_add(filter, ALLOW, SCMP_SYS(ioctl), 2, SCMP_A0(SCMP_CMP_EQ, i),
                                   SCMP_A1(SCMP_CMP_EQ, 7ULL * i));
    failed |= seccomp_load(filter);
    seccomp_release(filter);
    return failed;
}

START_TEST(releasing_a_loaded_filter_makes_no_syscall)
{
    for (int rules = 0; rules < 400; rules += 20) {
        const pid_t child = fork();
        if (child == 0)
            syscall(SYS_exit_group, load_and_release(rules) != 0);
        int status;
        ck_assert_int_eq(waitpid(child, &status, 0), child);
        ck_assert_int_eq(status, 0);
    }
}
END_TEST

/* Check's assertions allocate, so they come last. */
START_TEST(loaded_filters_are_freed_when_the_next_is_made)
{
    const int in_use = allocated - freed;
    scmp_filter_ctx filters[] = {seccomp_init(ALLOW), seccomp_init(ALLOW)};
    int failed = 0;
    for (int i = 0; i < LENGTH(filters); i++)
        failed |= seccomp_rule_add(filters[i], ERRNO(1), SCMP_SYS(getpgid), 0) |
                  seccomp_precompute(filters[i]);
    const int calls = allocated + freed;
    for (int i = 0; i < LENGTH(filters); i++) {
        failed |= seccomp_load(filters[i]);
        seccomp_release(filters[i]);
    }
    const int more_calls = allocated + freed - calls;
    seccomp_release(seccomp_init(ALLOW));
    const int leaked = allocated - freed - in_use;
    ck_assert_int_eq(failed, 0);
    ck_assert_int_eq(more_calls, 0);
    ck_assert_int_eq(leaked, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_kernel_enforces_names_numbers_and_minus_one);
    tcase_add_loop_test(tests, a_process_has_one_listener_until_it_is_reset, 0, 2);
    tcase_add_test(tests, a_supervisor_decides_a_call);
    tcase_add_loop_test(tests, a_thread_that_cannot_sync_is_an_error, 0, 2);
    tcase_add_test(tests, it_makes_no_syscall_that_libseccomp_would_not);
    tcase_add_test(tests, releasing_a_loaded_filter_makes_no_syscall);
    tcase_add_test(tests, loaded_filters_are_freed_when_the_next_is_made);
}
