/* Full and read-only disks, the built-in paths, user namespaces, and life without /proc. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#include "stores.h"

static bool hides_limits;

int __real_fstatvfs(int fd, struct statvfs *status);
int __real_fstatvfs64(int fd, struct statvfs *status);

static int hide_limits(int result, struct statvfs *status)
{
    if (hides_limits)
        status->f_blocks = status->f_files = 0;
    return result;
}

int __wrap_fstatvfs(int fd, struct statvfs *status)
{
    return hide_limits(__real_fstatvfs(fd, status), status);
}

#ifdef __GLIBC__
int __wrap_fstatvfs64(int fd, struct statvfs *status)
{
    return hide_limits(__real_fstatvfs64(fd, status), status);
}
#endif

/* As when another program takes the space after the cache has seen that there is enough. */
static void fill_disk(void)
{
    hides_limits = true;
    ck_assert(enter_namespaces(CLONE_NEWNS));
    const char *cache = scratch("cache");
    OK(mkdir(cache, 0700));
    /* The disk grows until both entries fit, so each write in turn is the one that fails. */
    const char *const limits[] = {"nr_inodes", "nr_blocks"};
    for (int i = 0; i < LENGTH(limits); i++) {
        unsigned room = 0;
        for (bool full = true; full;) {
            ck_assert_uint_lt(room, 64);
            OK(mount("none", cache, "tmpfs", 0, format("mode=700,%s=%u", limits[i], ++room)));
            const struct outcome outcome = look_up(cache, "", sample(0));
            full = *outcome.notes;
            EXPECT(outcome, COMPILED, full ? strerror(ENOSPC) : NULL);
            const struct census census = census_of(cache);
            ck_assert_uint_eq(census.damaged + census.left_over, 0);
            ck_assert_int_eq(census.texts + census.policies < 2, full);
            OK(umount(cache));
        }
        ck_assert_uint_gt(room, 2);
    }
}

static void use_read_only_disk(void)
{
    ck_assert(enter_namespaces(CLONE_NEWNS));
    OK(mkdir(scratch("disk"), 0700));
    OK(mount("none", scratch("disk"), "tmpfs", 0, "mode=700"));
    EXPECT(look_up(scratch("disk/cache"), "", sample(0)), COMPILED, NULL);
    OK(mount("none", scratch("disk"), "none", MS_REMOUNT | MS_RDONLY, NULL));
    EXPECT(look_up(scratch("disk/cache"), "", sample(0)), CACHE, NULL);
    EXPECT(look_up(scratch("disk/cache"), "", sample(1)), COMPILED, strerror(EROFS));
    EXPECT(look_up(scratch("disk/new"), "", sample(0)), COMPILED, strerror(EROFS));
}

/* The scratch directory becomes the root, so that the built-in paths lead into it. */
static void enter_scratch(bool with_proc)
{
    ck_assert(enter_namespaces(CLONE_NEWNS));
    OK(mkdir(scratch("proc"), 0755));
    if (with_proc)
        OK(mount("/proc", scratch("proc"), "none", MS_BIND | MS_REC, NULL));
    OK(chroot(scratch("")));
    OK(chdir("/"));
    OK(clearenv());
}

static void make_parents(const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(format("%.*s", (int)(slash - path), path), 0755);
}

static void use_built_in_paths(void)
{
    enter_scratch(true);
    OK(setenv("HOME", "/", 1));
    EXPECT(look_up(NULL, NULL, sample(0)), COMPILED, "cannot create the directory");
    make_parents(BUILT_IN_CACHE_DIR);
    EXPECT(look_up(NULL, NULL, sample(0)), COMPILED, NULL);
    EXPECT(look_up(BUILT_IN_CACHE_DIR, "", sample(0)), CACHE, NULL);
    warm_with(BUILT_IN_SYSTEM_DIR, sample(0), NULL);
    EXPECT(look_up(NULL, NULL, sample(0)), SYSTEM, NULL);

    /* The environment moves a store or turns it off, and the caller overrules the environment. */
    OK(setenv("SCBPF_SYSTEM_DIR", "", 1));
    EXPECT(look_up(NULL, NULL, sample(0)), CACHE, NULL);
    OK(setenv("SCBPF_CACHE_DIR", "", 1));
    EXPECT(look_up(NULL, NULL, sample(0)), COMPILED, NULL);
    EXPECT(look_up(BUILT_IN_CACHE_DIR, NULL, sample(0)), CACHE, NULL);
    OK(setenv("SCBPF_CACHE_DIR", "/moved", 1));
    EXPECT(look_up(NULL, NULL, sample(1)), COMPILED, NULL);
    OK(setenv("SCBPF_SYSTEM_DIR", "/moved", 1));
    EXPECT(look_up(NULL, NULL, sample(1)), SYSTEM, NULL);
}

static const char *default_cache(void)
{
    return scbpf_store_dir(context_with(NULL, ""), SCBPF_SOURCE_CACHE);
}

/* These three ask for the path and open no store. */
static void locate_for_root_of_namespace(void)
{
    OK(clearenv());
    ck_assert(become_namespace_root());
    OK(setenv("XDG_RUNTIME_DIR", "/run/user/7", 1));
    ck_assert_pstr_eq(default_cache(), "/run/user/7/scbpf");
}

static void locate_for_user(void)
{
    OK(clearenv());
    OK(unshare(CLONE_NEWUSER));
    OK(setenv("HOME", "/home/user", 1));
    ck_assert_ptr_null(default_cache());
    OK(setenv("XDG_RUNTIME_DIR", "relative", 1));
    ck_assert_ptr_null(default_cache());
    OK(setenv("XDG_RUNTIME_DIR", "/run/user/7", 1));
    ck_assert_pstr_eq(default_cache(), "/run/user/7/scbpf");
}

static void locate_for_real_root(void)
{
    OK(clearenv());
    OK(setenv("XDG_RUNTIME_DIR", "/run/user/0", 1));
    ck_assert_pstr_eq(default_cache(), BUILT_IN_CACHE_DIR);
}

static void work_without_proc(void)
{
    enter_scratch(false);
    EXPECT(look_up("/cache", "", sample(0)), COMPILED, NULL);
    EXPECT(look_up("cache", "", sample(0)), CACHE, NULL);
    warm_with("/system", sample(0), NULL);
    EXPECT(look_up("/cache", "/system", sample(0)), SYSTEM, NULL);
}

static void use_shared_directory(const char *note)
{
    OK(mkdir("/shared", 0700));
    OK(symlink("shared", "/link"));
    EXPECT(look_up("/shared/cache", "", sample(0)), COMPILED, NULL);
    EXPECT(look_up("/link/cache", "", sample(0)), note ? COMPILED : CACHE, note);
    OK(chmod("/shared", 0777));
    OK(chdir("/shared"));
    const char *paths[] = {"/shared/cache", "cache"};
    for (unsigned i = 0; i < 2; i++) {
        EXPECT(look_up(paths[i], "", sample(0)), note ? COMPILED : CACHE, note);
        EXPECT(look_up(paths[i], "", sample(1 + i)), COMPILED, note);
    }
    OK(chmod("/shared", 01777));
    const struct census census = census_of("cache");
    ck_assert_uint_eq(census.damaged + census.left_over, 0);
    ck_assert_uint_eq(census.texts, note ? 1 : 3);
}

static void use_shared_directory_with_proc(void)
{
    enter_scratch(true);
    use_shared_directory(NULL);
}

/* LMDB would have to open a name that others can redirect. */
static void use_shared_directory_without_proc(void)
{
    enter_scratch(false);
    use_shared_directory("without /proc");
}

/* Nobody is mapped in the new namespace, so every file seems to be the caller's. */
static void meet_unmapped_owners(bool with_proc)
{
    warm_with(scratch(BUILT_IN_SYSTEM_DIR), sample(0), NULL);
    warm_with(scratch("elsewhere"), sample(0), NULL);
    OK(unshare(CLONE_NEWUSER));
    enter_scratch(with_proc);
    const char *note = with_proc ? "an owner outside this user namespace" : "without /proc";
    EXPECT(look_up("", "/elsewhere", sample(0)), COMPILED, note);
    EXPECT(look_up(BUILT_IN_SYSTEM_DIR, "", sample(0)), COMPILED, note);
    EXPECT(look_up("", NULL, sample(0)), with_proc ? SYSTEM : COMPILED, with_proc ? NULL : note);
}

static void meet_unmapped_owners_with_proc(void)
{
    meet_unmapped_owners(true);
}

static void meet_unmapped_owners_without_proc(void)
{
    meet_unmapped_owners(false);
}

/* The number that stands for an unmapped owner is an ordinary user in the first namespace. */
static void meet_the_user_nobody(void)
{
    enter_scratch(true);
    warm_with(BUILT_IN_SYSTEM_DIR, sample(0), NULL);
    OK(chown(BUILT_IN_SYSTEM_DIR, 65534, 65534));
    EXPECT(look_up("", NULL, sample(0)), COMPILED, "owned by neither");
}

static void (*const scenarios[])(void) = {
    fill_disk, use_read_only_disk, use_built_in_paths, locate_for_root_of_namespace,
    locate_for_user, work_without_proc, use_shared_directory_with_proc,
    use_shared_directory_without_proc, meet_unmapped_owners_with_proc,
    meet_unmapped_owners_without_proc,
    /* The last two need root in the first namespace. */
    locate_for_real_root, meet_the_user_nobody};

START_TEST(scenario)
{
    in_child(scenarios[_i]);
}
END_TEST

static bool is_real_root(void)
{
    char line[64] = "";
    FILE *map = fopen("/proc/self/uid_map", "r");
    const bool maps_all = map && fgets(line, sizeof line, map) && strstr(line, " 4294967295");
    if (map)
        fclose(map);
    return maps_all && geteuid() == 0;
}

void add_tests(TCase *tests)
{
    if (!can_enter_namespaces(CLONE_NEWUSER | CLONE_NEWNS))
        skip_suite("user and mount namespaces are not available");
    const bool root = runs_if(is_real_root(), "the tests of root's cache and of nobody need root");
    tcase_add_loop_test(tests, scenario, 0, LENGTH(scenarios) - (root ? 0 : 2));
}
