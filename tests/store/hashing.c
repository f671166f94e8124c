/* Keys forced onto one hash or into one shard: collisions, eviction and the size bound. */
#include <time.h>

#include "store/hash.h"
#include "stores.h"

static size_t forced_bytes; /* of each hash, from its start */
static time_t now = 1000000000;

struct hash __real_scb_hash(struct span first, struct span second);

struct hash __wrap_scb_hash(struct span first, struct span second)
{
    struct hash hash = __real_scb_hash(first, second);
    memset(hash.bytes, 0xab, forced_bytes);
    return hash;
}

time_t __wrap_time(time_t *copy)
{
    if (copy)
        *copy = now;
    return now;
}

static char *padded(unsigned number, int width)
{
    return format("%*s", width, sample(number));
}

static size_t page_size(void)
{
    const int largest = strcmp(shards_dir(), "v1") == 0 ? 32768 : 65536;
    return (size_t)(getpagesize() < largest ? getpagesize() : largest);
}

START_TEST(inputs_with_one_hash_each_get_their_own_program)
{
    forced_bytes = sizeof(struct hash);
    const char *cache = scratch("cache");
    EXPECT(look_up(cache, "", sample(0)), COMPILED, NULL);
    for (unsigned i = 1; i < 5; i++) {
        const struct outcome outcome = look_up(cache, "", sample(i % 2));
        EXPECT(outcome, COMPILED, NULL);
        ck_assert_ptr_nonnull(strstr(outcome.log, "another input has the hash abababab"));
        EXPECT(look_up(cache, "", sample(i % 2)), CACHE, NULL);
    }
}
END_TEST

START_TEST(targets_with_one_hash_each_get_their_own_program)
{
    forced_bytes = sizeof(struct hash);
    const struct scbpf_target *targets[] = {
        TARGET(.abi = "x86_64"), TARGET(.abi = "x86_64", .engine = SCBPF_ENGINE_LIBSECCOMP),
        TARGET(.abi = "aarch64"), NULL};
    struct scbpf_context *context = context_with(scratch("cache"), "");
    for (int i = 0; targets[i]; i++) {
        const struct scbpf_filter *filter = compile_in(context, sample(0), targets[i]);
        ck_assert_int_eq(scbpf_filter_source(filter), COMPILED);
        ck_assert(same_program(filter, compile(sample(0), targets[i])));
    }
}
END_TEST

START_TEST(a_collision_does_not_make_the_order_of_warming_matter)
{
    forced_bytes = sizeof(struct hash);
    for (unsigned i = 0; i < 2; i++) {
        warm_with(scratch("forward"), sample(i), NULL);
        warm_with(scratch("backward"), sample(1 - i), NULL);
    }
    size_t size;
    const char *forward = read_file(scratch(with_v1("forward/v1/aba.mdb")), &size);
    ck_assert_int_eq(status_of(scratch(with_v1("backward/v1/aba.mdb"))).st_size, size);
    ck_assert(memcmp(forward, read_file(scratch(with_v1("backward/v1/aba.mdb")), NULL), size) == 0);
    for (unsigned i = 0; i < 2; i++)
        ck_assert(look_up("", scratch("forward"), sample(i)).right);
}
END_TEST

START_TEST(a_full_shard_drops_its_oldest_entries)
{
    static const int widths[] = {0, 1500, 2100, 9000, 60000};
    forced_bytes = 2;
    const char *cache = scratch("cache");
    const size_t bound = 32 * page_size() + 32;
    unsigned stored = 0;
    for (; stored < 4000 && census_of(cache).texts + 3 > stored; stored++, now++) {
        EXPECT(look_up(cache, "", padded(stored, widths[_i])), COMPILED, NULL);
        ck_assert_uint_le(status_of(scratch(with_v1("cache/v1/aba.mdb"))).st_size, bound);
    }
    ck_assert_uint_eq(SHARDS(cache).count, 1);
    const struct census census = census_of(cache);
    ck_assert_uint_eq(census.damaged, 0);
    ck_assert_uint_gt(census.bytes, bound / 3);
    for (unsigned i = 0; i < stored; i++) {
        const struct outcome outcome = look_up("", cache, padded(i, widths[_i]));
        ck_assert(outcome.right);
        ck_assert_int_eq(strstr(outcome.log, "hit for the text") != NULL,
                         i >= stored - census.texts);
    }
}
END_TEST

START_TEST(a_long_text_is_found_by_its_policy)
{
    EXPECT(look_up(scratch("cache"), "", padded(0, 200000)), COMPILED, NULL);
    EXPECT(look_up(scratch("cache"), "", padded(0, 200000)), CACHE, NULL);
    ck_assert_uint_eq(census_of(scratch("cache")).texts, 0);
}
END_TEST

static void add_size(void *total, const struct scbpf_item *item)
{
    *(uint64_t *)total += item->size;
}

/* Entries of one shard share its overhead, which stays until the last of them goes. */
START_TEST(pruning_a_shared_shard_meets_the_size_and_its_dry_run)
{
    forced_bytes = 2;
    const char *cache = scratch("cache");
    for (unsigned i = 0; i < 8; i++, now++)
        EXPECT(look_up(cache, "", padded(i, 3000 + 1000 * (int)i)), COMPILED, NULL);
    struct scbpf_context *context = context_with(cache, "");
    const uint64_t before = census_of(cache).bytes;
    struct scbpf_prune prune = {sizeof prune, .max_size = before * _i / 8, .dry_run = true};
    uint64_t promised = 0;
    uint64_t removed = 0;
    ck_assert_int_eq(scbpf_store_prune(context, SCBPF_SOURCE_CACHE, &prune, add_size, &promised),
                     0);
    ck_assert_uint_eq(census_of(cache).bytes, before);
    prune.dry_run = false;
    ck_assert_int_eq(scbpf_store_prune(context, SCBPF_SOURCE_CACHE, &prune, add_size, &removed), 0);
    ck_assert_uint_eq(removed, promised);
    ck_assert_uint_le(census_of(cache).bytes, prune.max_size);
    ck_assert_int_eq(removed == 0, prune.max_size == before);
    if (prune.max_size >= before * 7 / 8 && page_size() == 4096)
        EXPECT(look_up(cache, "", sample(7)), CACHE, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, inputs_with_one_hash_each_get_their_own_program);
    tcase_add_test(tests, targets_with_one_hash_each_get_their_own_program);
    tcase_add_test(tests, a_collision_does_not_make_the_order_of_warming_matter);
    tcase_add_loop_test(tests, a_full_shard_drops_its_oldest_entries, 0, 5);
    tcase_add_test(tests, a_long_text_is_found_by_its_policy);
    tcase_add_loop_test(tests, pruning_a_shared_shard_meets_the_size_and_its_dry_run, 1, 9);
}
