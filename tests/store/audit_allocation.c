/* Each allocation of an audit fails in turn. */
#include "support/harness.h"

/* A copy of the arena that makes each allocation a malloc, so that each can fail. */
#define ARENA_CHUNK_SIZE 0
#include "base/arena.c" /* NOLINT(bugprone-suspicious-include) */

#include <stdio.h>

static struct {
    bool persistent; /* later allocations fail too */
    unsigned count;
    unsigned failing; /* counts from 1; with 0 none fails */
    int live;
} heap;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);

static bool must_fail(void)
{
    heap.count++;
    const bool fails = heap.failing && (heap.count == heap.failing ||
                                        (heap.persistent && heap.count > heap.failing));
    heap.live += !fails;
    return fails;
}

void *__wrap_malloc(size_t size)
{
    return must_fail() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : __real_calloc(count, size);
}

void __wrap_free(void *block)
{
    heap.live -= block != NULL;
    __real_free(block);
}

static const char *const codes[] = {
    "cannot-start",       "wrong-argument", "wide-argument",   "sibling-call",
    "multiplexer-bypass", "no-fallback",    "unfiltered-call", "exposure"};

#define PROFILE                                                                                    \
    "{'defaultAction': 'SCMP_ACT_ALLOW', 'architectures': ['SCMP_ARCH_X86'], 'syscalls': ["        \
    "{'names': ['exit_group', 'capset', 'clone3', 'uretprobe', 'swapcontext'],"                    \
    " 'action': 'SCMP_ACT_ERRNO'},"                                                                \
    "{'names': ['socket', 'flock', 'close'], 'action': 'SCMP_ACT_ERRNO', 'args': ["                \
    " {'index': 1, 'op': 'SCMP_CMP_EQ', 'value': 3}]}]}"

static const char *const allow_list_codes[] = {
    "missing-successor", "startup-call",       "rare-call",        "sibling-call",
    "ignored-bits",      "truncated-argument", "pointer-argument", "kill-thread"};

#define ALLOW_LIST                                                                                 \
    "{'defaultAction': 'SCMP_ACT_KILL', 'architectures': ['SCMP_ARCH_X32'], 'syscalls': ["         \
    "{'names': ['execve', 'brk', 'fork', 'pipe', 'send', 'clone3', 'sendmsg'], 'action': "         \
    "'SCMP_ACT_ALLOW'},"                                                                           \
    "{'names': ['connect'], 'action': 'SCMP_ACT_ERRNO'},"                                          \
    "{'names': ['socket', 'stat'], 'action': 'SCMP_ACT_ALLOW', 'args': ["                          \
    " {'index': 1, 'op': 'SCMP_CMP_NE', 'value': 3}]},"                                            \
    "{'names': ['lseek'], 'action': 'SCMP_ACT_ALLOW', 'args': ["                                   \
    " {'index': 1, 'op': 'SCMP_CMP_LT', 'value': 3}]}]}"

#define DENIES_URETPROBE                                                                           \
    "{'defaultAction': 'SCMP_ACT_ALLOW', 'architectures': ['SCMP_ARCH_X86'], 'syscalls': ["        \
    "{'names': ['uretprobe'], 'action': 'SCMP_ACT_ERRNO'}]}"

static const struct scbpf_target target = {
    .size = sizeof target, .abi = "x86_64", .kernel = "6.1", .software = "crun"};
static const char *text;
static struct scbpf_program programs[2];
static char transcript[1 << 14];

static void say(void *data, const struct scbpf_diagnostic *finding)
{
    (void)data;
    const size_t used = strlen(transcript);
    snprintf(transcript + used, sizeof transcript - used, "%s %s %s %s\n", finding->code,
             finding->path, finding->message, finding->remedy);
}

static int audit_profile(struct scbpf_context *context)
{
    return scbpf_audit_json(context, text, strlen(text), &target, say, NULL);
}

static struct scbpf_program program_for(const char *profile, const struct scbpf_target *wanted)
{
    const struct sock_fprog *code = scbpf_filter_program(compile(profile, wanted));
    return (struct scbpf_program){code->filter, code->len * sizeof *code->filter};
}

static int audit_stack(struct scbpf_context *context)
{
    const struct scbpf_stack stack = {scbpf_abi_find(target.abi), programs, LENGTH(programs)};
    return scbpf_stack_audit(context, &stack, &target, say, NULL);
}

/* Gives the number of allocations, or 0 if the audit failed. */
static unsigned run(int (*audit)(struct scbpf_context *), unsigned failing, bool persistent)
{
    const struct scbpf_options options = {sizeof options, "", "", NULL, NULL};
    struct scbpf_context *context;
    *transcript = '\0';
    heap = (__typeof__(heap)){.persistent = persistent, .failing = failing};
    int result = scbpf_context_new(&options, &context);
    result = result ? result : audit(context);
    const bool explained = !result || !context || *scbpf_context_error(context);
    scbpf_context_free(context);
    const int leaked = heap.live;
    const unsigned count = heap.count;
    heap.failing = 0;
    ck_assert_msg(explained && (result == 0 || (result == -ENOMEM && !*transcript)),
                  "allocation %u gave %d", failing, result);
    ck_assert_msg(!leaked, "allocation %u leaked", failing);
    return result == 0 ? count : 0;
}

static void fail_each(int (*audit)(struct scbpf_context *), bool persistent,
                      const char *const *wanted, int count)
{
    const unsigned allocations = run(audit, 0, false);
    ck_assert_uint_lt(strlen(transcript), sizeof transcript - 1);
    const char *expected = format("%s", transcript);
    for (int i = 0; i < count; i++)
        ck_assert_msg(strstr(expected, wanted[i]), "there is no %s", wanted[i]);

    unsigned errors = 0;
    for (unsigned failing = 1; failing <= allocations; failing++) {
        if (!run(audit, failing, persistent))
            errors++;
        else
            ck_assert_msg(strcmp(transcript, expected) == 0, "allocation %u gave:\n%.3000s",
                          failing, transcript);
    }
    ck_assert_uint_gt(errors, allocations / 2);
}

START_TEST(a_failed_allocation_gives_no_findings_or_the_right_ones)
{
    text = json(PROFILE);
    /* Only libseccomp's program has a wide argument, and it may not know uretprobe. */
    struct scbpf_target stock = target;
    stock.engine = SCBPF_ENGINE_LIBSECCOMP;
    programs[0] = program_for(text, &stock);
    programs[1] = program_for(json(DENIES_URETPROBE), &target);
    fail_each(_i / 2 ? audit_stack : audit_profile, _i % 2, codes, LENGTH(codes));
}
END_TEST

START_TEST(so_it_does_for_an_allow_list)
{
    text = json(ALLOW_LIST);
    fail_each(audit_profile, _i, allow_list_codes, LENGTH(allow_list_codes));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_failed_allocation_gives_no_findings_or_the_right_ones, 0, 4);
    tcase_add_loop_test(tests, so_it_does_for_an_allow_list, 0, 2);
}
