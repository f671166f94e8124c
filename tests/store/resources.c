/* A call gets by without descriptors or room, and gives back what it takes. */
#include <sys/resource.h>

#include "stores.h"

static struct outcome look_up_within(int resource, rlim_t most, const char *cache)
{
    struct rlimit before;
    OK(getrlimit(resource, &before));
    if (setrlimit(resource, &(struct rlimit){most, before.rlim_max}) < 0)
        ck_abort_msg("setrlimit: %s", strerror(errno));
    const struct outcome outcome = look_up(cache, "", sample(0));
    OK(setrlimit(resource, &before));
    ck_assert_msg(outcome.right, "%s", outcome.log);
    return outcome;
}

/* Each open in turn is the one that fails, until there are enough descriptors for all. */
START_TEST(running_out_of_descriptors_is_a_note)
{
    const char *cache = scratch("cache");
    const bool stored = _i;
    if (stored)
        EXPECT(look_up(cache, "", sample(0)), COMPILED, NULL);
    rlim_t most = 0;
    struct outcome outcome;
    while (*(outcome = look_up_within(RLIMIT_NOFILE, most++, cache)).notes) {
        ck_assert_ptr_nonnull(strstr(outcome.notes, strerror(EMFILE)));
        ck_assert_uint_lt(most, 1024);
        const struct census census = census_of(cache);
        ck_assert_uint_eq(census.damaged + census.left_over, 0);
        ck_assert_uint_eq(census.texts + census.policies, stored ? 2 : 0);
    }
    ck_assert_uint_gt(most, 4);
    EXPECT(outcome, stored ? CACHE : COMPILED, NULL);
    EXPECT(look_up(cache, "", sample(0)), CACHE, NULL);
}
END_TEST

/* A write past the limit would raise SIGXFSZ, and that kills. */
START_TEST(a_file_size_limit_is_a_note)
{
    static const rlim_t limits[] = {0, 100, 8192, 12288, 12300};
    const char *cache = scratch("cache");
    EXPECT(look_up_within(RLIMIT_FSIZE, limits[_i], cache), COMPILED, "file size limit");
    ck_assert_uint_eq(SHARDS(cache).count + DRAFTS(cache).count, 0);
    EXPECT(look_up(cache, "", sample(0)), COMPILED, NULL);
    EXPECT(look_up_within(RLIMIT_FSIZE, limits[_i], cache), CACHE, NULL);
}
END_TEST

START_TEST(a_directory_that_cannot_be_made_is_a_note)
{
    write_file(scratch("file"), "", 0);
    OK(symlink("nowhere/cache", scratch("dangling")));
    OK(symlink("loop", scratch("loop")));
    const char *names[] = {"file", "file/cache", "dangling", "loop", format("%05000d", 0)};
    for (int i = 0; i < LENGTH(names); i++)
        EXPECT(look_up(scratch(names[i]), "", sample(0)), COMPILED, "ignored: cannot");
}
END_TEST

START_TEST(a_missing_cache_is_made_and_a_missing_system_store_is_not)
{
    for (int i = 0; i < 2; i++) {
        EXPECT(look_up(scratch("a/b/cache"), scratch("system"), sample(0)), COMPILED, NULL);
        EXPECT(look_up(scratch("a/b/cache"), scratch("system"), sample(0)), CACHE, NULL);
        remove_tree(scratch("a"));
    }
    ck_assert_uint_eq(matching(scratch(""), "*").count, 0);
}
END_TEST

static void assert_holding_only(size_t descriptors)
{
    ck_assert_uint_eq(matching("/proc/self", "fd/*").count, descriptors);
    FILE *maps = fopen("/proc/self/maps", "r");
    ck_assert_ptr_nonnull(maps);
    const char *directory = scratch("");
    for (char line[4096]; fgets(line, sizeof line, maps);)
        ck_assert_msg(!strstr(line, directory) && !strstr(line, "memfd:scbpf"), "%s", line);
    fclose(maps);
}

/* The contexts and filters are all still alive. */
START_TEST(no_descriptor_or_mapping_outlives_a_call)
{
    const size_t descriptors = matching("/proc/self", "fd/*").count;
    struct scbpf_context *context = context_with(scratch("cache"), scratch("system"));
    warm_with(scratch("system"), sample(0), NULL);
    assert_holding_only(descriptors);
    const int sources[] = {SYSTEM, COMPILED, SYSTEM, CACHE};
    for (int i = 0; i < LENGTH(sources); i++) {
        ck_assert_int_eq(scbpf_filter_source(compile_in(context, sample(i % 2), NULL)), sources[i]);
        assert_holding_only(descriptors);
    }
    const struct paths shards = SHARDS(scratch("cache"));
    for (size_t i = 0; i < shards.count; i++)
        OK(truncate(shards.items[i], 9000));
    ck_assert_ptr_nonnull(diagnostic_of(compile_in(context, sample(1), NULL), "cache-trouble"));
    const struct scbpf_prune prune = {sizeof prune, .max_size = 1};
    ck_assert_int_eq(scbpf_store_prune(context, SCBPF_SOURCE_SYSTEM, &prune, NULL, NULL), 0);
    ck_assert_int_eq(scbpf_store_clear(context, SCBPF_SOURCE_CACHE, NULL, NULL), 0);
    assert_holding_only(descriptors);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, running_out_of_descriptors_is_a_note, 0, 2);
    tcase_add_loop_test(tests, a_file_size_limit_is_a_note, 0, 5);
    tcase_add_test(tests, a_directory_that_cannot_be_made_is_a_note);
    tcase_add_test(tests, a_missing_cache_is_made_and_a_missing_system_store_is_not);
    tcase_add_test(tests, no_descriptor_or_mapping_outlives_a_call);
}
