/* Damaged stores: the right program every time, and a cache that heals. */
#include "stores.h"

enum { SAMPLES = 3 };

struct victim {
    const char *path;
    const char *other; /* another shard of the store */
    char *bytes;
    size_t size;
    uint64_t *random;
};

static void flip_bit(const struct victim *victim, size_t first, size_t count)
{
    uint8_t *byte = (uint8_t *)victim->bytes + first + random_below(victim->random, count);
    *byte ^= (uint8_t)(1 << random_below(victim->random, 8));
    write_file(victim->path, victim->bytes, victim->size);
}

static void flip_anywhere(const struct victim *victim)
{
    flip_bit(victim, 0, victim->size);
}

static void flip_in_lmdb_header(const struct victim *victim)
{
    flip_bit(victim, 0, 160);
}

/* LMDB fills a page from its end, so the entry's program lies just before the seal. */
static void flip_in_entry_or_seal(const struct victim *victim)
{
    flip_bit(victim, victim->size - 200, 200);
}

static void truncate_anywhere(const struct victim *victim)
{
    write_file(victim->path, victim->bytes, random_below(victim->random, victim->size));
}

static void truncate_at_page(const struct victim *victim)
{
    write_file(victim->path, victim->bytes,
               4096UL * random_below(victim->random, victim->size / 4096 + 1));
}

static void extend(const struct victim *victim)
{
    OK(truncate(victim->path, (off_t)victim->size + (1 << random_below(victim->random, 28))));
}

/* As a power cut leaves a file that was never synced. */
static void zero_pages(const struct victim *victim)
{
    memset(victim->bytes, 0, 4096UL * (1 + random_below(victim->random, victim->size / 4096)));
    write_file(victim->path, victim->bytes, victim->size);
}

static void swap_shards(const struct victim *victim)
{
    OK(rename(victim->other, victim->path));
    write_file(victim->other, victim->bytes, victim->size);
}

static void graft_other_pages(const struct victim *victim)
{
    size_t size;
    char *bytes = read_file(victim->other, &size);
    memcpy(bytes + size - 32, victim->bytes + victim->size - 32, 32);
    write_file(victim->path, bytes, size);
}

static void replace_with_noise(const struct victim *victim)
{
    for (size_t i = 0; i < victim->size; i++)
        victim->bytes[i] = (char)random_next(victim->random);
    write_file(victim->path, victim->bytes, victim->size);
}

static void replace_with_text(const struct victim *victim)
{
    write_file(victim->path, sample(0), strlen(sample(0)));
}

static void (*const damages[])(const struct victim *) = {
    flip_anywhere,      flip_in_lmdb_header, flip_in_entry_or_seal,
    truncate_anywhere,  truncate_at_page,    extend,
    zero_pages,         swap_shards,         graft_other_pages,
    replace_with_noise, replace_with_text};

static void damage(const char *store, uint64_t *random)
{
    const struct paths shards = SHARDS(store);
    const size_t index = random_below(random, shards.count);
    const size_t other = (index + 1 + random_below(random, shards.count - 1)) % shards.count;
    struct victim victim = {shards.items[index], shards.items[other], .random = random};
    victim.bytes = read_file(victim.path, &victim.size);
    damages[random_below(random, LENGTH(damages))](&victim);
    write_file(format("%s/%s/foreign-%u.mdb", store, shards_dir(), random_below(random, 999)), "?",
               1);
}

/* Looks for every entry: a text that was never stored reaches the policy's. */
static unsigned count_troubles(const char *cache, const char *system, unsigned first)
{
    unsigned troubles = 0;
    for (unsigned i = 0; i < 2 * SAMPLES; i++) {
        const char *text = format("%s%s", sample(first + i / 2), i % 2 ? " " : "");
        const struct outcome outcome = look_up(cache, system, text);
        ck_assert_msg(outcome.right, "%s", outcome.log);
        troubles += *outcome.notes != '\0';
    }
    return troubles;
}

START_TEST(a_damaged_store_gives_the_right_program)
{
    uint64_t random = (uint64_t)_i;
    const char *store = scratch("store");
    const bool system = _i % 4 == 3;
    const unsigned first = random_below(&random, 4000);
    for (unsigned i = first; i < first + SAMPLES; i++) {
        if (system)
            warm_with(store, sample(i), NULL);
        else
            EXPECT(look_up(store, "", sample(i)), COMPILED, NULL);
    }
    damage(store, &random);
    const unsigned damaged = census_of(store).damaged;
    ck_assert_uint_gt(damaged, 0);

    const char *cache = system ? "" : store;
    ck_assert_uint_gt(count_troubles(cache, system ? store : "", first), 0);
    ck_assert_uint_eq(census_of(store).damaged, system ? damaged : 0);
    for (unsigned i = first; i < first + SAMPLES && !system; i++)
        EXPECT(look_up(store, "", sample(i)), CACHE, NULL);
    remove_tree(store);
}
END_TEST

START_TEST(the_cache_stands_in_for_a_damaged_system_store)
{
    warm_with(scratch("system"), sample(0), NULL);
    const struct paths shards = SHARDS(scratch("system"));
    for (size_t i = 0; i < shards.count; i++)
        OK(truncate(shards.items[i], 5000));
    EXPECT(look_up(scratch("cache"), scratch("system"), sample(0)), COMPILED, "has no seal");
    EXPECT(look_up(scratch("cache"), scratch("system"), sample(0)), CACHE, "has no seal");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_damaged_store_gives_the_right_program, 0, trials(80, 2000));
    tcase_add_test(tests, the_cache_stands_in_for_a_damaged_system_store);
}
