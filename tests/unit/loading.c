#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/ioctl.h>

#include "unit/child.h"
#include "unit/profiles.h"

#define NNP SCBPF_FLAG_NO_NEW_PRIVS
#define DENY_CHDIR PROFILE(ALLOW, RULE_WITH(chdir, ERRNO, ERRNO_RET(77)))

static int allocations;

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *wrap_malloc(size_t size) __asm__("__wrap_malloc");
void *wrap_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

void *wrap_malloc(size_t size)
{
    allocations++;
    return real_malloc(size);
}

void *wrap_calloc(size_t count, size_t size)
{
    allocations++;
    return real_calloc(count, size);
}

/* Plain bytes, at an odd address, as they might come out of a pipe. */
struct bytes {
    const char *data;
    size_t size;
    uint32_t flags;
};

static struct bytes *bytes_of(const char *profile, uint32_t flags)
{
    const struct sock_fprog *program = scbpf_filter_program(compile(json(profile), NULL));
    const size_t size = program->len * sizeof *program->filter;
    struct bytes *bytes = keep(1, sizeof *bytes);
    *bytes =
        (struct bytes){memcpy((char *)keep(size + 1, 1) + 1, program->filter, size), size, flags};
    return bytes;
}

static int load(const struct bytes *bytes, int *listener)
{
    return scbpf_load(bytes->data, bytes->size, bytes->flags, listener);
}

static void load_and_look(const void *bytes, long *values)
{
    int listener = 99;
    allocations = 0;
    values[0] = load(bytes, &listener);
    values[1] = allocations;
    values[2] = listener < 0 ? listener : fcntl(listener, F_GETFD);
    values[3] = CALL(SYS_chdir, "/");
}

START_TEST(every_combination_of_flags_loads_without_allocating)
{
    const uint32_t flags = (_i & 15) | (_i & 16 ? SCBPF_FLAG_WAIT_KILLABLE_RECV : 0);
    const struct bytes *bytes = bytes_of(DENY_CHDIR, flags | NNP);
    ck_assert_int_gt(allocations, 0);
    const struct outcome *outcome = in_child(load_and_look, bytes);
    ck_assert_int_eq(outcome->values[0], 0);
    ck_assert_int_eq(outcome->values[1], 0);
    ck_assert_int_eq(outcome->values[2], flags & SCBPF_FLAG_NEW_LISTENER ? FD_CLOEXEC : -1);
    ck_assert_int_eq(outcome->values[3], -77);
}
END_TEST

static void load_without_privilege(const void *bytes, long *values)
{
    if (geteuid() == 0 && setuid(65534) < 0)
        abort();
    values[1] = prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L);
    values[0] = load(bytes, NULL);
    values[2] = prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L);
}

START_TEST(no_new_privs_is_set_only_when_asked)
{
    const struct outcome *outcome = in_child(load_without_privilege, bytes_of(DENY_CHDIR, 0));
    ck_assert_int_eq(outcome->values[2], outcome->values[1]);
    ck_assert_int_eq(outcome->values[0], outcome->values[1] ? 0 : -EACCES);
    ck_assert_ptr_nonnull(strstr(scbpf_load_error(-EACCES), "no_new_privs"));
    ck_assert_int_eq(in_child(load_without_privilege, bytes_of(DENY_CHDIR, NNP))->values[2], 1);
}
END_TEST

static void load_twice(const void *bytes, long *values)
{
    int listener;
    values[0] = load(bytes, &listener);
    values[1] = load(bytes, &listener);
}

START_TEST(failures_say_what_the_kernel_meant)
{
    ck_assert_int_eq(in_child(load_twice, bytes_of(DENY_CHDIR, NNP | 0x10000))->values[0],
                     -EOPNOTSUPP);
    ck_assert_int_eq(
        in_child(load_twice, bytes_of(DENY_CHDIR, NNP | SCBPF_FLAG_NEW_LISTENER))->values[1],
        -EBUSY);
    struct bytes *cut = bytes_of(DENY_CHDIR, NNP);
    cut->size = 16;
    ck_assert_int_eq(in_child(load_twice, cut)->values[0], -EINVAL);

    /* The JIT limit is the whole machine's, so a first filter makes the kernel answer as if. */
    const char *limited = PROFILE(ALLOW, RULE_WITH(seccomp, ERRNO, ERRNO_RET(524)));
    const int result = (int)in_child(load_twice, bytes_of(limited, NNP))->values[1];
    ck_assert_int_eq(result, -SCBPF_EJITLIMIT);
    ck_assert_ptr_nonnull(strstr(scbpf_load_error(result), "bpf_jit_limit"));
}
END_TEST

START_TEST(mistakes_are_refused_before_the_kernel_is_asked)
{
    const struct bytes *bytes = bytes_of(DENY_CHDIR, SCBPF_FLAG_NEW_LISTENER);
    ck_assert_int_eq(load(bytes, NULL), -EINVAL);
    ck_assert_int_eq(scbpf_load(bytes->data, bytes->size - 1, 0, NULL), -EINVAL);
    ck_assert_int_eq(scbpf_load(bytes->data, bytes->size + 65536UL * 8, 0, NULL), -EINVAL);
    ck_assert_int_eq(scbpf_filter_load(compile(json(DENY_CHDIR), TARGET(.abi = "m68k")), 0, NULL),
                     -ENOEXEC);
}
END_TEST

struct sibling {
    const struct bytes *own_filter; /* or NULL */
    sem_t ready, go;
    long result;
};

static void *be_sibling(void *data)
{
    struct sibling *sibling = data;
    if (sibling->own_filter &&
        scbpf_load(sibling->own_filter->data, sibling->own_filter->size, NNP, NULL) < 0)
        abort();
    sem_post(&sibling->ready);
    sem_wait(&sibling->go);
    sibling->result = CALL(SYS_chdir, "/");
    return NULL;
}

static bool sibling_diverges;

static void load_beside_a_thread(const void *bytes, long *values)
{
    struct sibling sibling = {.own_filter = sibling_diverges ? bytes : NULL};
    pthread_t thread;
    sem_init(&sibling.ready, 0, 0);
    sem_init(&sibling.go, 0, 0);
    pthread_create(&thread, NULL, be_sibling, &sibling);
    sem_wait(&sibling.ready);
    int listener;
    values[0] = load(bytes, &listener);
    values[1] = listener;
    sem_post(&sibling.go);
    pthread_join(thread, NULL);
    values[2] = sibling.result;
}

START_TEST(tsync_reaches_other_threads_or_says_that_it_cannot)
{
    const uint32_t flags = NNP | (_i ? SCBPF_FLAG_NEW_LISTENER : 0);
    ck_assert_int_eq(in_child(load_beside_a_thread, bytes_of(DENY_CHDIR, flags))->values[2], 0);
    const struct bytes *synced = bytes_of(DENY_CHDIR, flags | SCBPF_FLAG_TSYNC);
    ck_assert_int_eq(in_child(load_beside_a_thread, synced)->values[2], -77);
    sibling_diverges = true;
    const struct outcome *outcome = in_child(load_beside_a_thread, synced);
    ck_assert_int_eq(outcome->values[0], -ESRCH);
    ck_assert_int_eq(outcome->values[1], -1);
}
END_TEST

static void *answer_once(void *listener)
{
    struct seccomp_notif request = {0};
    if (ioctl(*(int *)listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
        abort();
    struct seccomp_notif_resp response = {.id = request.id,
                                          .val = (int64_t)request.data.args[0] + 1};
    ioctl(*(int *)listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
    return NULL;
}

static void be_answered(const void *filter, long *values)
{
    int listener;
    pthread_t thread;
    if (scbpf_filter_load(filter, NNP, &listener) < 0 ||
        pthread_create(&thread, NULL, answer_once, &listener))
        abort();
    values[0] = CALL(SYS_getppid, 4241);
}

START_TEST(a_listener_answers_a_notification)
{
    const char *text = json(PROFILE(ALLOW, RULE(getppid, NOTIFY)));
    ck_assert_int_eq(in_child(be_answered, compile(text, NULL))->values[0], 4242);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_combination_of_flags_loads_without_allocating, 0, 32);
    tcase_add_test(tests, no_new_privs_is_set_only_when_asked);
    tcase_add_test(tests, failures_say_what_the_kernel_meant);
    tcase_add_test(tests, mistakes_are_refused_before_the_kernel_is_asked);
    tcase_add_loop_test(tests, tsync_reaches_other_threads_or_says_that_it_cannot, 0, 2);
    tcase_add_test(tests, a_listener_answers_a_notification);
}
