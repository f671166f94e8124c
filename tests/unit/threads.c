/* Shares all that the header says may be shared. CI also runs this under ThreadSanitizer. */
#include <pthread.h>
#include <stdatomic.h>

#include "unit/profiles.h"

enum { THREADS = 8, PROFILES = 12 };

static struct {
    const char *texts[PROFILES];
    const struct scbpf_profile *profiles[PROFILES];
    struct scbpf_filter *expected[PROFILES];
    struct scbpf_options options;
    pthread_barrier_t start;
    atomic_int right, turn;
} shared;

static void *work(void *unused)
{
    struct scbpf_context *context;
    pthread_barrier_wait(&shared.start);
    if (scbpf_context_new(&shared.options, &context) < 0)
        return unused;
    for (int i = 0; i < PROFILES; i++) {
        const int turn = shared.turn++;
        const struct scbpf_target *target =
            TARGET(.engine = turn % 3 ? SCBPF_ENGINE_CHECKED : SCBPF_ENGINE_DIRECT);
        struct scbpf_filter *filter;
        const struct scbpf_diagnostic *ours;
        const struct scbpf_diagnostic *theirs;
        const int result = turn % 2 ? scbpf_compile(context, shared.profiles[i], target, &filter)
                                    : scbpf_compile_json(context, shared.texts[i],
                                                         strlen(shared.texts[i]), target, &filter);
        shared.right += result == 0 && same_program(filter, shared.expected[i]) &&
                        scbpf_filter_diagnostics(filter, &ours) == 0 &&
                        scbpf_filter_diagnostics(shared.expected[i], &theirs) == 0 &&
                        strcmp(ours->message, theirs->message) == 0;
        scbpf_filter_free(filter);
    }
    scbpf_context_free(context);
    return unused;
}

START_TEST(threads_compile_at_once_through_one_cache)
{
    for (int i = 0; i < PROFILES; i++) {
        shared.texts[i] =
            json(format(PROFILE(ALLOW, RULE(kill, LOG) "," RULE(kill, TRAP) "," RULE_WITH(
                                           read, ERRNO, ",'errnoRet':%d" IF(ARG(0, GT, 9)))),
                        i));
        shared.profiles[i] = parse_oci(shared.texts[i]);
        shared.expected[i] = compile(shared.texts[i], TARGET(.engine = SCBPF_ENGINE_DIRECT));
        ck_assert_ptr_nonnull(diagnostic_of(shared.expected[i], "dead-rule"));
    }
    shared.options = (struct scbpf_options){.cache_dir = scratch("cache"), .system_dir = ""};
    pthread_t threads[THREADS];
    pthread_barrier_init(&shared.start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(shared.right, (intmax_t)THREADS * PROFILES);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threads_compile_at_once_through_one_cache);
}
