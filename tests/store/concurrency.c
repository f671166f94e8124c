/* Crowds of callers, and writers that die or stop. */
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>

#include "stores.h"

static unsigned locks;
static long slept_ns;

int __real_flock(int fd, int operation);
int __real_nanosleep(const struct timespec *pause, struct timespec *left);

int __wrap_flock(int fd, int operation)
{
    if (!(operation & (LOCK_NB | LOCK_UN)))
        abort();
    locks++;
    return __real_flock(fd, operation);
}

int __wrap_nanosleep(const struct timespec *pause, struct timespec *left)
{
    slept_ns += pause->tv_nsec;
    return __real_nanosleep(pause, left);
}

static bool has_pid_namespaces;
static int gate[2];

/* The child waits at the gate, as process 1 of a namespace of its own. */
static pid_t spawn(bool (*body)(unsigned number), unsigned number)
{
    const pid_t child = fork();
    if (child != 0)
        return child;
    close(gate[1]);
    if (has_pid_namespaces) {
        const pid_t first = enter_namespaces(CLONE_NEWPID) ? fork() : -1;
        if (first != 0)
            _exit(wait_for(first));
    }
    char byte;
    _exit(
        !(read(gate[0], &byte, 1) == 0 && (!has_pid_namespaces || getpid() == 1) && body(number)));
}

static pid_t *spawn_crowd(bool (*body)(unsigned number), unsigned count)
{
    pid_t *crowd = keep(count, sizeof *crowd);
    for (unsigned i = 0; i < count; i++)
        OK(crowd[i] = spawn(body, i));
    return crowd;
}

static unsigned count_failures(const pid_t *crowd, unsigned count)
{
    unsigned failures = 0;
    for (unsigned i = 0; i < count; i++)
        failures += wait_for(crowd[i]) != 0;
    return failures;
}

static bool miss(unsigned number)
{
    const struct outcome outcome = look_up(scratch("cache"), "", sample(number));
    return outcome.right && outcome.source == COMPILED;
}

static bool want_the_same(unsigned number)
{
    (void)number;
    return look_up(scratch("cache"), "", sample(0)).right;
}

START_TEST(simultaneous_misses_succeed_and_are_stored)
{
    const bool same = _i;
    const unsigned count = trials(50, 200);
    OK(pipe(gate));
    const pid_t *crowd = spawn_crowd(same ? want_the_same : miss, count);
    close(gate[1]);
    ck_assert_uint_eq(count_failures(crowd, count), 0);
    const struct census census = census_of(scratch("cache"));
    ck_assert_uint_eq(census.damaged + census.left_over, 0);
    unsigned stored = 0;
    for (unsigned i = 0; i < count; i++)
        stored += is_outcome(look_up("", scratch("cache"), sample(same ? 0 : i)), SYSTEM, NULL);
    printf("%u simultaneous misses of %s: %u stored\n", count,
           same ? "one profile" : "different profiles", stored);
    fflush(stdout);
    ck_assert_uint_ge(100UL * stored, 98UL * count);
}
END_TEST

static struct {
    _Atomic bool done;
    _Atomic unsigned hits, misses, writes, clears;
} * tally;

/* After a clear a reader misses, and becomes a writer for that call. */
static bool read_until_hits(unsigned number)
{
    for (unsigned hits = 0; hits < 10;) {
        locks = slept_ns = 0;
        const struct outcome outcome = look_up(scratch("cache"), "", sample(number % 8));
        const bool hit = outcome.source == CACHE;
        if (!outcome.right || strstr(outcome.notes, "missed") || (hit && (locks || slept_ns))) {
            fputs(outcome.log, stderr);
            return false;
        }
        hits += hit;
        ++*(hit ? &tally->hits : &tally->misses);
    }
    return true;
}

static bool disturb(unsigned number)
{
    const struct scbpf_options options = {sizeof options, scratch("cache"), "", NULL, NULL};
    struct scbpf_context *context;
    bool fine = scbpf_context_new(&options, &context) == 0;
    for (unsigned i = 0; fine; i++) {
        fine = number ? look_up(scratch("cache"), "", sample((number + 3 * i) % 64)).right
                      : scbpf_store_clear(context, SCBPF_SOURCE_CACHE, NULL, NULL) == 0;
        ++*(number ? &tally->writes : &tally->clears);
        if (tally->done)
            break;
        usleep(number ? 0 : 2000);
    }
    return fine;
}

START_TEST(simultaneous_hits_are_right_beside_writers_and_clear)
{
    const unsigned count = trials(50, 200);
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(tally, MAP_FAILED);
    for (unsigned i = 0; i < 8; i++)
        ck_assert(miss(i));
    OK(pipe(gate));
    const pid_t *disturbers = spawn_crowd(disturb, 4);
    const pid_t *readers = spawn_crowd(read_until_hits, count);
    close(gate[1]);
    const unsigned failures = count_failures(readers, count);
    tally->done = true;
    ck_assert_uint_eq(failures + count_failures(disturbers, 4), 0);
    ck_assert_uint_eq(census_of(scratch("cache")).damaged, 0);
    printf(
        "%u simultaneous readers: %u hits and %u misses, beside %u other compiles and %u clears\n",
        count, tally->hits, tally->misses, tally->writes, tally->clears);
    fflush(stdout);
}
END_TEST

/* The kernel kills the reader if it, or LMDB, tries to wait, to lock or to change a file. */
static void hit_under_a_filter(void)
{
    const char *text = json(format(
        "{'defaultAction': 'SCMP_ACT_ALLOW', 'syscalls': [{'action': 'SCMP_ACT_KILL_PROCESS', "
        "'names': ['flock', 'nanosleep', 'clock_nanosleep', 'futex', 'sched_yield', 'ftruncate', "
        "'write', 'writev', 'pwrite64', 'mkdirat', 'renameat', 'renameat2', 'unlinkat', 'fchmod', "
        "'utimensat']}, {'action': 'SCMP_ACT_KILL_PROCESS', 'names': ['fcntl'], 'args': ["
        "{'index': 1, 'op': 'SCMP_CMP_GT', 'value': %d}]}, {'action': 'SCMP_ACT_KILL_PROCESS', "
        "'names': ['openat'], 'args': [{'index': 2, 'op': 'SCMP_CMP_MASKED_EQ', 'value': %d, "
        "'valueTwo': %d}, {'index': 2, 'op': 'SCMP_CMP_MASKED_EQ', 'value': %d, "
        "'valueTwo': %d}]}]}",
        F_SETFL, O_WRONLY, O_WRONLY, O_RDWR, O_RDWR));
    const struct scbpf_filter *guard = compile(text, NULL);
    struct scbpf_context *context = context_with(scratch("cache"), "");
    struct scbpf_filter *filter;
    _exit(scbpf_filter_load(guard, SCBPF_FLAG_NO_NEW_PRIVS, NULL) != 0 ||
          scbpf_compile_json(context, sample(0), strlen(sample(0)), NULL, &filter) != 0 ||
          scbpf_filter_source(filter) != SCBPF_SOURCE_CACHE);
}

START_TEST(a_hit_neither_locks_nor_waits_nor_writes)
{
    ck_assert(miss(0));
    in_child(hit_under_a_filter);
}
END_TEST

/* Starts a writer and stops it on its way into or out of a syscall; 0 if it finished first. */
static pid_t stop_writer_at(unsigned step, void (*writer)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0 || raise(SIGSTOP) != 0)
            _exit(1);
        writer();
        _exit(0);
    }
    int status;
    for (unsigned i = 0; waitpid(child, &status, 0) == child && WIFSTOPPED(status); i++) {
        if (i == step)
            return child;
        OK(ptrace(PTRACE_SYSCALL, child, NULL, NULL));
    }
    ck_assert_int_eq(status, 0);
    return 0;
}

static void kill_writer(pid_t writer)
{
    OK(kill(writer, SIGKILL));
    ck_assert_int_eq(wait_for(writer), 128 + SIGKILL);
}

static void write_cache(void)
{
    look_up(scratch("cache"), "", sample(0));
}

/* A text that shares a shard with sample(0), so that its writer replaces a file that is in use. */
static const char *find_neighbour(void)
{
    const char *key = scbpf_filter_key(compile(sample(0), NULL));
    struct scbpf_context *context = context_with("", "");
    for (unsigned i = 0;; i++) {
        const char *text = json(format("{'defaultAction': 'SCMP_ACT_ALLOW', 'syscalls': [{'names': "
                                       "['read'], 'action': 'SCMP_ACT_TRACE', 'errnoRet': %u}]}",
                                       i));
        struct scbpf_filter *filter;
        if (scbpf_compile_json(context, text, strlen(text), NULL, &filter) < 0)
            ck_abort_msg("no neighbour");
        const bool found = strncmp(scbpf_filter_key(filter), key, 3) == 0;
        scbpf_filter_free(filter);
        if (found)
            return text;
    }
}

START_TEST(a_writer_killed_at_any_point_leaves_the_cache_whole)
{
    const char *cache = scratch("cache");
    const char *neighbour = _i ? find_neighbour() : NULL;
    unsigned step = 0;
    unsigned left_drafts = 0;
    for (;; step += trials(3, 1), remove_tree(cache)) {
        if (neighbour)
            EXPECT(look_up(cache, "", neighbour), COMPILED, NULL);
        const pid_t writer = stop_writer_at(step, write_cache);
        if (!writer)
            break;
        kill_writer(writer);
        const struct census census = census_of(cache);
        ck_assert_uint_eq(census.damaged, 0);
        ck_assert_uint_eq(census.left_over, DRAFTS(cache).count);
        left_drafts += census.left_over;
        if (neighbour)
            EXPECT(look_up(cache, "", format(" %s", neighbour)), CACHE, NULL);
        /* Any writer cleans up, whichever shard it came for. */
        EXPECT(look_up(cache, "", sample(1)), COMPILED, NULL);
        ck_assert_uint_eq(DRAFTS(cache).count, 0);
        ck_assert(look_up(cache, "", sample(0)).right);
        EXPECT(look_up(cache, "", sample(0)), CACHE, NULL);
    }
    ck_assert_uint_gt(left_drafts, 0);
    printf("a writer killed at each of %u points: %u left a draft\n", step / trials(3, 1),
           left_drafts);
    fflush(stdout);
}
END_TEST

static void write_system_store(void)
{
    warm_with(scratch("system"), sample(0), NULL);
}

START_TEST(warming_killed_at_any_point_leaves_the_store_whole)
{
    const char *system = scratch("system");
    unsigned left_drafts = 0;
    for (unsigned step = 0;; step += trials(5, 1), remove_tree(system)) {
        warm_with(system, sample(1), NULL);
        const pid_t writer = stop_writer_at(step, write_system_store);
        if (!writer)
            break;
        kill_writer(writer);
        ck_assert_uint_eq(census_of(system).damaged, 0);
        left_drafts += census_of(system).left_over;
        EXPECT(look_up("", system, sample(1)), SYSTEM, NULL);
        write_system_store();
        ck_assert_uint_eq(DRAFTS(system).count, 0);
        EXPECT(look_up("", system, sample(0)), SYSTEM, NULL);
    }
    ck_assert_uint_gt(left_drafts, 0);
}
END_TEST

START_TEST(a_stopped_writer_costs_others_a_bounded_wait)
{
    const char *cache = scratch("cache");
    unsigned waits = 0;
    for (unsigned step = 0;; step += trials(19, 1), remove_tree(cache)) {
        ck_assert(miss(1));
        const pid_t writer = stop_writer_at(step, write_cache);
        if (!writer)
            break;
        slept_ns = 0;
        EXPECT(look_up(cache, "", sample(1)), CACHE, NULL);
        ck_assert_int_eq(slept_ns, 0);
        const struct outcome outcome = look_up(cache, "", sample(0));
        EXPECT(outcome, outcome.source, slept_ns ? "another writer holds the lock" : NULL);
        ck_assert_int_le(slept_ns, 250000000);
        waits += slept_ns > 0;

        /* Nobody took its draft away meanwhile, so it can finish. */
        OK(ptrace(PTRACE_DETACH, writer, NULL, NULL));
        ck_assert_int_eq(wait_for(writer), 0);
        const struct census census = census_of(cache);
        ck_assert_uint_eq(census.damaged + census.left_over, 0);
        ck_assert_uint_eq(census.policies + census.texts, 4);
    }
    ck_assert_uint_gt(waits, 0);
}
END_TEST

static bool can_trace(void)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0);
    return wait_for(child) == 0;
}

void add_tests(TCase *tests)
{
    has_pid_namespaces = runs_if(can_enter_namespaces(CLONE_NEWPID),
                                 "PID namespaces are not available, so the crowds share one");
    tcase_add_loop_test(tests, simultaneous_misses_succeed_and_are_stored, 0, 2);
    tcase_add_test(tests, simultaneous_hits_are_right_beside_writers_and_clear);
    tcase_add_test(tests, a_hit_neither_locks_nor_waits_nor_writes);
    if (!runs_if(can_trace(), "the tests that stop a writer need ptrace"))
        return;
    tcase_add_loop_test(tests, a_writer_killed_at_any_point_leaves_the_cache_whole, 0, 2);
    tcase_add_test(tests, warming_killed_at_any_point_leaves_the_store_whole);
    tcase_add_test(tests, a_stopped_writer_costs_others_a_bounded_wait);
}
