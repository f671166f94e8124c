/* What someone else could have written is ignored, without blocking. */
#include "stores.h"

enum { STRANGER = 4242 };

static void open_to_group(const char *path)
{
    OK(chmod(path, status_of(path).st_mode | S_IWGRP));
}

static void open_to_others(const char *path)
{
    OK(chmod(path, status_of(path).st_mode | S_IWOTH));
}

static char *move_aside(const char *path)
{
    char *aside = scratch(format("aside-%s", strrchr(path, '/') + 1));
    OK(rename(path, aside));
    return aside;
}

static void replace_with_symlink(const char *path)
{
    OK(symlink(move_aside(path), path));
}

static void replace_with_fifo(const char *path)
{
    move_aside(path);
    OK(mkfifo(path, 0600));
}

static void replace_with_socket(const char *path)
{
    move_aside(path);
    OK(mknod(path, S_IFSOCK | 0600, 0));
}

static void replace_with_directory(const char *path)
{
    move_aside(path);
    OK(mkdir(path, 0700));
}

static void give_away(const char *path)
{
    OK(chown(path, STRANGER, STRANGER));
}

static const struct fault {
    void (*apply)(const char *path);
    const char *place; /* a pattern within the store */
    const char *note;
} faults[] = {
    {open_to_group, "v1/*", ".mdb is writable by its group or by others"},
    {open_to_others, "v1/*", ".mdb is writable by its group or by others"},
    {replace_with_symlink, "v1/*", ".mdb is not a regular file"},
    {replace_with_fifo, "v1/*", ".mdb is not a regular file"},
    {replace_with_socket, "v1/*", ".mdb is not a regular file"},
    {replace_with_directory, "v1/*", ".mdb is not a regular file"},
    {open_to_group, "v1", "ignored: v1 is writable"},
    {replace_with_symlink, "v1", "ignored: cannot open v1"},
    {replace_with_fifo, "v1", "ignored: cannot open v1"},
    {open_to_others, ".", "ignored: the directory is writable"},
    /* The last three need root. */
    {give_away, "v1/*", ".mdb is owned by neither the caller nor root"},
    {give_away, "v1", "ignored: v1 is owned by neither"},
    {give_away, ".", "ignored: the directory is owned by neither"},
};

START_TEST(a_fault_is_a_miss_with_a_note)
{
    const struct fault *fault = &faults[_i];
    const char *store = scratch("store");
    EXPECT(look_up(store, "", sample(0)), COMPILED, NULL);
    EXPECT(look_up("", store, sample(0)), SYSTEM, NULL);
    const struct paths places = matching(store, with_v1(fault->place));
    for (size_t i = 0; i < places.count; i++)
        fault->apply(places.items[i]);
    EXPECT(look_up("", store, sample(0)), COMPILED, with_v1(fault->note));
    EXPECT(look_up(store, "", sample(0)), COMPILED, with_v1(fault->note));

    /* A cache replaces a shard, but leaves a directory to the operator. */
    if (strcmp(fault->place, "v1/*") == 0)
        EXPECT(look_up(store, "", sample(0)), CACHE, NULL);
    else
        EXPECT(look_up(store, "", sample(0)), COMPILED, with_v1(fault->note));
}
END_TEST

static void replace_with_hard_link(const char *path)
{
    OK(link(move_aside(path), path));
}

static void (*const draft_faults[])(const char *path) = {
    replace_with_symlink, replace_with_hard_link, replace_with_fifo, replace_with_socket,
    replace_with_directory};

static char *draft_of(const char *shard)
{
    const char *slash = strrchr(shard, '/');
    return format("%.*s.%.3s.new", (int)(slash - shard), shard, slash + 1);
}

START_TEST(a_writer_replaces_what_lies_in_its_drafts_place)
{
    const char *store = scratch("store");
    EXPECT(look_up(store, "", sample(0)), COMPILED, NULL);
    const struct paths shards = SHARDS(store);
    for (size_t i = 0; i < shards.count; i++) {
        const char *draft = draft_of(shards.items[i]);
        OK(unlink(shards.items[i]));
        write_file(draft, "mine", 4);
        draft_faults[_i](draft);
    }
    EXPECT(look_up(store, "", sample(0)), COMPILED, NULL);
    EXPECT(look_up(store, "", sample(0)), CACHE, NULL);
    ck_assert_uint_eq(DRAFTS(store).count, 0);
    const struct paths targets = matching(scratch(""), "aside-*");
    ck_assert_uint_eq(targets.count, shards.count);
    for (size_t i = 0; i < targets.count; i++)
        ck_assert_str_eq(read_file(targets.items[i], NULL), "mine");
}
END_TEST

static void assert_modes(const char *store, mode_t directories, mode_t files)
{
    ck_assert_uint_eq(status_of(store).st_mode & 07777, directories);
    ck_assert_uint_eq(status_of(format("%s/%s", store, shards_dir())).st_mode & 07777, directories);
    const struct paths shards = SHARDS(store);
    ck_assert_uint_gt(shards.count, 0);
    for (size_t i = 0; i < shards.count; i++)
        ck_assert_uint_eq(status_of(shards.items[i]).st_mode & 07777, files);
}

static mode_t mask;

/* Not as root, whom no mode stops. */
static void store_under_the_mask(void)
{
    const char *cache = scratch("home/var/cache");
    const char *system = scratch("home/usr/system");
    OK(mkdir(scratch("home"), 0700));
    if (chown(scratch("home"), STRANGER, STRANGER) == 0)
        OK(setuid(STRANGER));
    umask(mask);
    EXPECT(look_up(cache, "", sample(0)), COMPILED, NULL);
    EXPECT(look_up(cache, "", sample(0)), CACHE, NULL);
    warm_with(system, sample(0), NULL);
    assert_modes(cache, 0700, 0600);
    assert_modes(system, 0755, 0644);
    ck_assert_uint_eq(status_of(scratch("home/var")).st_mode & 07777, 0755);
    ck_assert_uint_eq(status_of(scratch("home/usr")).st_mode & 07777, 0755);

    /* What writers leave that die as soon as they have made their drafts. */
    const struct paths shards = SHARDS(cache);
    for (size_t i = 0; i < shards.count; i++) {
        OK(unlink(shards.items[i]));
        OK(close(creat(draft_of(shards.items[i]), 0600)));
    }
    EXPECT(look_up(cache, "", sample(0)), COMPILED, NULL);
    EXPECT(look_up(cache, "", sample(0)), CACHE, NULL);
}

static const mode_t masks[] = {0, 077, 0177, 0277, 0477, 0777};

START_TEST(modes_do_not_depend_on_the_umask)
{
    mask = masks[_i];
    in_child(store_under_the_mask);
}
END_TEST

static void look_up_as_stranger(void)
{
    OK(setuid(STRANGER));
    EXPECT(look_up("", scratch("system"), sample(0)), SYSTEM, NULL);
    EXPECT(look_up(scratch("system"), "", sample(1)), COMPILED, "Permission denied");
    EXPECT(look_up(scratch("roots"), "", sample(0)), COMPILED, "ignored: cannot open");
    EXPECT(look_up(scratch("home/cache"), "", sample(0)), COMPILED, NULL);
    EXPECT(look_up(scratch("home/cache"), "", sample(0)), CACHE, NULL);
}

START_TEST(a_user_trusts_root_but_root_does_not_trust_the_user)
{
    warm_with(scratch("system"), sample(0), NULL);
    EXPECT(look_up(scratch("roots"), "", sample(0)), COMPILED, NULL);
    OK(mkdir(scratch("home"), 0700));
    give_away(scratch("home"));
    in_child(look_up_as_stranger);
    EXPECT(look_up(scratch("home/cache"), "", sample(0)), COMPILED, "owned by neither");
}
END_TEST

static bool has_other_users(void)
{
    const char *probe = make_scratch_dir();
    const bool given = geteuid() == 0 && chown(probe, STRANGER, STRANGER) == 0;
    remove_tree(probe);
    return given;
}

void add_tests(TCase *tests)
{
    const bool root = runs_if(has_other_users(), "the tests of other owners need root");
    tcase_add_loop_test(tests, a_fault_is_a_miss_with_a_note, 0, LENGTH(faults) - (root ? 0 : 3));
    tcase_add_loop_test(tests, a_writer_replaces_what_lies_in_its_drafts_place, 0,
                        LENGTH(draft_faults));
    tcase_add_loop_test(tests, modes_do_not_depend_on_the_umask, 0, LENGTH(masks));
    if (root)
        tcase_add_test(tests, a_user_trusts_root_but_root_does_not_trust_the_user);
}
