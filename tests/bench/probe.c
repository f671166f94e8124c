/* Does one thing once, in a fresh process, and prints what it cost. bench.py drives it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/meter.h"
#include "support/hard_shapes.h"
#include "support/oci.h"
#include "support/scratch.h"
#include "support/shapes.h"

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "probe: %s\n", what);
    exit(EXIT_FAILURE);
}

/* resolve PROFILE: prints the OCI profile that a runtime would receive. */
static void resolve(char **words)
{
    const char *resolved = resolve_template(read_file(words[0], NULL));
    require(resolved, "not JSON");
    puts(resolved);
}

/* shape SEED: prints a large rule set. */
static void shape(char **words)
{
    puts(shape_json(strtoull(words[0], NULL, 10)));
}

/* hard-shapes FOLDER PERCENT: writes each there, for one ABI and for three. */
static void write_hard_shapes(char **words)
{
    for (const struct hard_shape *each = hard_shapes; each < hard_shapes + HARD_SHAPE_COUNT;
         each++) {
        const unsigned rules = each->rules * (unsigned)strtoul(words[1], NULL, 10) / 100;
        for (int abis = 1; abis <= 3; abis += 2) {
            const char *json = hard_shape_json(each, rules, abis == 3, 0);
            write_file(format("%s/%u %s on %d", words[0], rules, each->name, abis), json,
                       strlen(json));
        }
    }
}

/* libseccomp|drop-in crun|runc RESOLVED OUTPUT */
static void call_as_runtime(char **words, bool is_drop_in)
{
    const struct scbpf_profile *profile = parse_oci(read_file(words[1], NULL));
    const bool tree = strcmp(words[0], "runc") == 0;
    meter_start();
    const struct sock_fprog program = compile_as_runtime(profile, tree);
    const double cost = meter_stop();
    require(program.len, "libseccomp failed");
    require((seccomp_version()->micro >= 1000) == is_drop_in,
            "the wrong libseccomp.so.2 is loaded");
    write_file(words[2], program.filter, program.len * sizeof *program.filter);
    printf("%f\n", cost);
}

static void libseccomp(char **words)
{
    call_as_runtime(words, false);
}

static void drop_in(char **words)
{
    call_as_runtime(words, true);
}

static enum scbpf_engine engine_named(const char *name)
{
    if (strcmp(name, "libseccomp") == 0)
        return SCBPF_ENGINE_LIBSECCOMP;
    return strcmp(name, "direct") == 0 ? SCBPF_ENGINE_DIRECT : SCBPF_ENGINE_CHECKED;
}

/* scbpf json|structs PROFILE checked|direct CACHE_DIR SYSTEM_DIR compiled|cache|system */
static void scbpf(char **words)
{
    static const char *const sources[] = {"compiled", "cache", "system"};
    size_t size;
    const char *json = read_file(words[1], &size);
    const struct scbpf_profile *profile = strcmp(words[0], "structs") == 0 ? parse_oci(json) : NULL;
    const struct scbpf_target target = {.size = sizeof target, .engine = engine_named(words[2])};
    const struct scbpf_options options = {sizeof options, words[3], words[4], NULL, NULL};
    struct scbpf_context *context = NULL;
    struct scbpf_filter *filter = NULL;

    meter_start();
    const bool done = scbpf_context_new(&options, &context) == 0 &&
                      (profile ? scbpf_compile(context, profile, &target, &filter)
                               : scbpf_compile_json(context, json, size, &target, &filter)) == 0 &&
                      scbpf_filter_program(filter)->len;
    const double cost = meter_stop();

    require(done, scbpf_context_error(context));
    require(strcmp(sources[scbpf_filter_source(filter)], words[5]) == 0, "from the wrong source");
    const struct scbpf_diagnostic *each;
    require(scbpf_filter_diagnostics(filter, &each) == 0, "out of memory");
    for (; each; each = each->next)
        require(strcmp(each->code, "cache-trouble") != 0, each->message);
    printf("%f\n", cost);
}

/* miss PROFILE ABI ENGINE: without stores. It also prints how that ended. */
static void miss(char **words)
{
    size_t size;
    const char *json = read_file(words[0], &size);
    const struct scbpf_target target = {
        .size = sizeof target, .abi = words[1], .engine = engine_named(words[2])};
    const struct scbpf_options options = {sizeof options, "", "", NULL, NULL};
    struct scbpf_context *context = NULL;
    struct scbpf_filter *filter = NULL;
    require(scbpf_context_new(&options, &context) == 0, "out of memory");
    meter_start();
    const int result = scbpf_compile_json(context, json, size, &target, &filter);
    const double cost = meter_stop();
    require(result == 0 || result == -E2BIG || result == -EOPNOTSUPP, scbpf_context_error(context));
    printf("%f %s\n", cost, filter ? "compiled" : "refused");
}

/* read FILE: the least that any cache must do. */
static void read_small_file(char **words)
{
    char buffer[4096];
    meter_start();
    const int fd = open(words[0], O_RDONLY | O_CLOEXEC);
    const bool done = fd >= 0 && read(fd, buffer, sizeof buffer) > 0 && close(fd) == 0;
    const double cost = meter_stop();
    require(done, "cannot read");
    printf("%f\n", cost);
}

struct loading {
    struct sock_fprog program;
    int calls;
    double cost;
};

/* With calls, gives the cost of one personality(2) query under the filter instead. */
static void load_and_call(struct loading *loading)
{
    require(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0, "cannot set no_new_privs");
    meter_start();
    const long result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                SECCOMP_FILTER_FLAG_SPEC_ALLOW, &loading->program);
    double cost = meter_stop();
    require(result == 0, "cannot load");
    if (loading->calls) {
        meter_start();
        for (int i = 0; i < loading->calls; i++)
            syscall(SYS_personality, 0xffffffffUL);
        cost = meter_stop() / loading->calls;
    }
    loading->cost = cost;
}

/* load PROGRAM CALLS. A child does it, and reports through memory: a filter may deny write. */
static void load(char **words)
{
    struct loading *loading =
        mmap(NULL, sizeof *loading, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(loading != MAP_FAILED, "cannot map");
    const pid_t child = fork();
    if (child == 0) {
        size_t size;
        void *code = read_file(words[0], &size);
        loading->program =
            (struct sock_fprog){(unsigned short)(size / sizeof(struct sock_filter)), code};
        loading->calls = (int)strtol(words[1], NULL, 10);
        prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L);
        load_and_call(loading);
        _exit(EXIT_SUCCESS);
    }
    require(waitpid(child, NULL, 0) == child && loading->cost > 0, "the child failed");
    printf("%f\n", loading->cost);
}

/* start PROGRAM: from spawning it to its exit. */
static void start(char **words)
{
    pid_t child;
    int status;
    meter_start();
    const bool done = posix_spawn(&child, words[0], NULL, NULL, words, environ) == 0 &&
                      waitpid(child, &status, 0) == child && status == 0;
    const double cost = meter_stop();
    require(done, "the program failed");
    printf("%f\n", cost);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int words;
        void (*run)(char **words);
    } jobs[] = {{"resolve", 1, resolve}, {"libseccomp", 3, libseccomp},
                {"scbpf", 6, scbpf},     {"read", 1, read_small_file},
                {"load", 2, load},       {"start", 1, start},
                {"shape", 1, shape},     {"miss", 3, miss},
                {"drop-in", 3, drop_in}, {"hard-shapes", 2, write_hard_shapes}};
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        if (argc == jobs[i].words + 2 && strcmp(argv[1], jobs[i].name) == 0) {
            jobs[i].run(argv + 2);
            return EXIT_SUCCESS;
        }
    }
    fputs("probe: run bench.py instead\n", stderr);
    return EXIT_FAILURE;
}
