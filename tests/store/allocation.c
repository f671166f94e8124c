/* Each of the library's own allocations fails in turn, under each call that allocates. */
#include <search.h>

#include "stores.h"

static struct {
    bool watching;
    bool persistent; /* later allocations fail too */
    unsigned count, failing;
    void *live; /* a tree of the blocks not yet freed */
} heap;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);

static int by_address(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void *watch(void *block)
{
    if (!heap.watching)
        return block;
    heap.count++;
    if (heap.count == heap.failing || (heap.persistent && heap.count > heap.failing)) {
        __real_free(block);
        return NULL;
    }
    tsearch(block, &heap.live, by_address);
    return block;
}

void *__wrap_malloc(size_t size)
{
    return watch(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return watch(__real_calloc(count, size));
}

void __wrap_free(void *block)
{
    tdelete(block, &heap.live, by_address);
    __real_free(block);
}

/* It has warnings, a multiplexed call, a listener and a syscall that libseccomp may not know. */
#define PROFILE(rules)                                                                             \
    "{'defaultAction': 'SCMP_ACT_ERRNO', 'architectures': ['SCMP_ARCH_X86'], 'typo': 1,"           \
    " 'listenerPath': '/run/agent', 'listenerMetadata': 'm', 'flags': [], 'syscalls': ["           \
    "{'names': ['read', 'reed', 'mseal'], 'action': 'SCMP_ACT_ALLOW'},"                            \
    "{'names': ['read', 'mknodat'], 'action': 'SCMP_ACT_TRACE'},"                                  \
    "{'names': ['socket'], 'action': 'SCMP_ACT_ALLOW', 'args': ["                                  \
    " {'index': 1, 'op': 'SCMP_CMP_GT', 'value': 2}]},"                                            \
    "{'names': ['socket', 'kill'], 'action': 'SCMP_ACT_TRAP', 'args': ["                           \
    " {'index': 1, 'op': 'SCMP_CMP_EQ', 'value': 9},"                                              \
    " {'index': 1, 'op': 'SCMP_CMP_MASKED_EQ', 'value': 6, 'valueTwo': 4}]}" rules "]}"

static const char *text;
static const struct scbpf_profile *structs;
static const struct scbpf_filter *programs[2];
static struct scbpf_target target = {.size = sizeof target, .kernel = "6.1"};

/* All that a call gave, to compare with what it gives when nothing fails. */
static char transcript[1 << 15];

#define SAY(...)                                                                                   \
    snprintf(transcript + strlen(transcript), sizeof transcript - strlen(transcript), __VA_ARGS__)

static void say_diagnostics(const struct scbpf_diagnostic *each)
{
    for (; each; each = each->next)
        if (strcmp(each->code, "cache-trouble") != 0)
            SAY("%s %s %s\n", each->code, each->path, each->message);
}

static int say_filter(int result, struct scbpf_filter *filter)
{
    if ((result == 0) != (filter != NULL))
        abort();
    if (result < 0)
        return result;
    const struct sock_fprog *program = scbpf_filter_program(filter);
    for (const struct sock_filter *at = program->filter; at < program->filter + program->len; at++)
        SAY("%x %x %x %x,", at->code, at->jt, at->jf, at->k);
    SAY("%s %x %s %s\n", scbpf_filter_key(filter), scbpf_filter_flags(filter),
        scbpf_filter_listener_path(filter), scbpf_filter_listener_metadata(filter));
    const struct scbpf_diagnostic *first;
    if (scbpf_filter_diagnostics(filter, &first) == -ENOMEM) {
        /* A second try must give them all, once. */
        heap.persistent = false;
        result = scbpf_filter_diagnostics(filter, &first);
    }
    say_diagnostics(first);
    scbpf_filter_free(filter);
    return result;
}

static int compile_text(struct scbpf_context *context)
{
    struct scbpf_filter *filter;
    const int result = scbpf_compile_json(context, text, strlen(text), &target, &filter);
    return say_filter(result, filter);
}

/* The two syscalls come to share the code of one rule. */
static const char *const with_shared_end =
    "{\"defaultAction\": \"SCMP_ACT_ERRNO\", \"syscalls\": ["
    "{\"names\": [\"ioctl\", \"prctl\"], \"action\": \"SCMP_ACT_ALLOW\", \"args\": ["
    " {\"index\": 0, \"op\": \"SCMP_CMP_EQ\"}, {\"index\": 1, \"op\": \"SCMP_CMP_EQ\"}]},"
    "{\"names\": [\"ioctl\"], \"action\": \"SCMP_ACT_ALLOW\", \"args\": ["
    " {\"index\": 4, \"op\": \"SCMP_CMP_EQ\"}]}]}";

static int compile_shared_end(struct scbpf_context *context)
{
    struct scbpf_filter *filter;
    const int result =
        scbpf_compile_json(context, with_shared_end, strlen(with_shared_end), &target, &filter);
    return say_filter(result, filter);
}

static int compile_from_structs(struct scbpf_context *context)
{
    struct scbpf_filter *filter;
    const int result = scbpf_compile(context, structs, &target, &filter);
    return say_filter(result, filter);
}

static int flatten(struct scbpf_context *context)
{
    struct scbpf_target for_software = target;
    for_software.software = "containerd,crun";
    struct scbpf_filter *filter;
    const char *flat;
    const int result = scbpf_flatten(context, text, strlen(text), &for_software, &filter, &flat);
    if ((result == 0) != (flat != NULL))
        abort();
    SAY("%s", flat ? flat : "");
    return say_filter(result, filter);
}

static int say_refusal(struct scbpf_context *context, const char *json, bool strict)
{
    struct scbpf_filter *filter;
    const int result =
        scbpf_compile_json(context, json, strlen(json), TARGET(.strict = strict), &filter);
    if (result == 0 || filter)
        abort();
    say_diagnostics(scbpf_context_diagnostics(context));
    return result == -EINVAL ? 0 : result;
}

static int refuse(struct scbpf_context *context)
{
    int result = say_refusal(context, text, true);
    if (result == 0)
        result = say_refusal(context, "{\"defaultAction\": \"SCMP_ACT_ALOW\"}", false);
    return result ? result : say_refusal(context, "{\n\"defaultAction\" 1}", false);
}

static void say_case(void *data, const struct scbpf_case *item)
{
    (void)data;
    SAY("%d %x %s %s %s\n", item->role, item->verdict, item->path, item->conditions, item->reason);
}

static int explain(struct scbpf_context *context)
{
    const struct scbpf_abi *x86 = scbpf_abi_find("x86");
    struct scbpf_call call = {x86->audit_arch, .args = {1, 9}};
    int result = scbpf_syscall_number(x86, "socketcall", &call.number);
    for (int args = 0; args < 2 && result == 0; args++)
        result = scbpf_explain(context, text, strlen(text), &target, &call, args, say_case, NULL);
    return result;
}

static void say_difference(void *data, const struct scbpf_difference *item)
{
    (void)data;
    SAY("%x %x %x %x\n", item->example.number, item->last_number, item->verdicts[0],
        item->verdicts[1]);
}

static void say_terms(void *data, const struct scbpf_difference *item)
{
    say_difference(data, item);
    for (size_t i = 0; i < item->term_count; i++)
        SAY("%zu tests, %d\n", item->terms[i].test_count, item->cut_short);
}

static void say_factor(void *data, const struct scbpf_factor *factor)
{
    (void)data;
    SAY("%d %s\n", factor->kind, factor->name ? factor->name : factor->syscall);
}

static int diff_in_full(struct scbpf_context *context)
{
    struct scbpf_program code[2];
    struct scbpf_stack stacks[2];
    for (size_t i = 0; i < 2; i++) {
        const struct sock_fprog *program = scbpf_filter_program(programs[i]);
        code[i] = (struct scbpf_program){program->filter, program->len * sizeof *program->filter};
        stacks[i] = (struct scbpf_stack){scbpf_filter_abi(programs[i]), &code[i], 1};
    }
    bool covers;
    int result =
        scbpf_stack_diff(context, &stacks[0], &stacks[1], SCBPF_DIFF_SETS, say_terms, NULL);
    if (result == 0)
        result = scbpf_stack_covers(context, &stacks[0], stacks[0].abi, &covers);
    if (result == 0)
        result = scbpf_diff_factors(context, text, strlen(text), text, strlen(text), &target,
                                    say_factor, NULL);
    return result;
}

static int diff(struct scbpf_context *context)
{
    const struct sock_fprog *a = scbpf_filter_program(programs[0]);
    const struct sock_fprog *b = scbpf_filter_program(programs[1]);
    return scbpf_diff(context, scbpf_filter_abi(programs[0]), a->filter, a->len * sizeof *a->filter,
                      b->filter, b->len * sizeof *b->filter, say_difference, NULL);
}

static int warm(struct scbpf_context *context)
{
    struct scbpf_warm *batch;
    struct scbpf_filter *filter;
    int result = scbpf_warm_new(context, &batch);
    if (result == 0) {
        result = scbpf_warm_add(batch, text, strlen(text), &target, &filter);
        result = say_filter(result, filter);
    }
    result = result ? result : scbpf_warm_commit(batch, NULL);
    scbpf_warm_free(batch);
    return result;
}

static void say_item(void *data, const struct scbpf_item *item)
{
    (void)data;
    SAY("%d %s %s %s\n", item->kind, item->file, item->key, item->problem);
}

static int list(struct scbpf_context *context)
{
    return scbpf_store_list(context, SCBPF_SOURCE_CACHE, say_item, NULL);
}

static int prune(struct scbpf_context *context)
{
    const struct scbpf_prune all = {sizeof all, .max_size = 1};
    return scbpf_store_prune(context, SCBPF_SOURCE_CACHE, &all, say_item, NULL);
}

static int clear(struct scbpf_context *context)
{
    return scbpf_store_clear(context, SCBPF_SOURCE_CACHE, say_item, NULL);
}

typedef int (*call)(struct scbpf_context *context);

static int damage(struct scbpf_context *context)
{
    const int result = compile_text(context);
    const struct paths shards = SHARDS(scratch("stores/cache"));
    for (size_t i = 0; i < shards.count; i++)
        OK(truncate(shards.items[i], 100));
    return result;
}

static const struct scenario {
    call before, tried;
    enum scbpf_engine engine;
} scenarios[] = {
    {NULL, compile_text, SCBPF_ENGINE_CHECKED},
    {NULL, compile_text, SCBPF_ENGINE_DIRECT},
    {NULL, compile_text, SCBPF_ENGINE_LIBSECCOMP},
    {NULL, compile_shared_end, SCBPF_ENGINE_DIRECT},
    {NULL, compile_from_structs, SCBPF_ENGINE_CHECKED},
    {compile_text, compile_text, SCBPF_ENGINE_CHECKED},
    {compile_from_structs, compile_text, SCBPF_ENGINE_LIBSECCOMP},
    {compile_text, compile_from_structs, SCBPF_ENGINE_CHECKED},
    {warm, compile_text, SCBPF_ENGINE_DIRECT},
    {damage, compile_text, SCBPF_ENGINE_DIRECT},
    {NULL, refuse, SCBPF_ENGINE_CHECKED},
    {NULL, flatten, SCBPF_ENGINE_DIRECT},
    {NULL, explain, SCBPF_ENGINE_CHECKED},
    {NULL, diff, SCBPF_ENGINE_CHECKED},
    {NULL, diff_in_full, SCBPF_ENGINE_CHECKED},
    {NULL, warm, SCBPF_ENGINE_DIRECT},
    {compile_text, list, SCBPF_ENGINE_CHECKED},
    {compile_text, prune, SCBPF_ENGINE_CHECKED},
    {compile_text, clear, SCBPF_ENGINE_CHECKED},
};

/* `failing` counts allocations from 1; with 0 none fails. */
static int run(call tried, unsigned failing, bool persistent)
{
    const struct scbpf_options options = {sizeof options, scratch("stores/cache"),
                                          scratch("stores/system"), NULL, NULL};
    struct scbpf_context *context;
    *transcript = '\0';
    heap = (__typeof__(heap)){failing != 0, persistent, 0, failing, NULL};
    int result = scbpf_context_new(&options, &context);
    result = result ? result : tried(context);
    const bool explained = !result || !context || *scbpf_context_error(context);
    scbpf_context_free(context);
    heap.watching = false;
    ck_assert_msg(explained && (result == 0 || (result == -ENOMEM && heap.count >= failing)),
                  "allocation %u gave %d", failing, result);
    ck_assert_msg(!heap.live, "allocation %u leaked", failing);
    return result;
}

static void prepare(const struct scenario *scenario)
{
    remove_tree(scratch("stores"));
    if (scenario->before)
        ck_assert_int_eq(run(scenario->before, 0, false), 0);
}

static char *transcript_of(call tried)
{
    ck_assert_int_eq(run(tried, 0, false), 0);
    ck_assert(*transcript && strlen(transcript) < sizeof transcript - 1);
    return format("%s", transcript);
}

START_TEST(a_failed_allocation_gives_a_clean_error_or_the_right_result)
{
    const struct scenario *scenario = &scenarios[_i / 2];
    /* Engine libseccomp refuses the rules that meet in x86's socketcall. */
    target.abi = scenario->engine == SCBPF_ENGINE_LIBSECCOMP ? "aarch64" : "x86_64";
    text = json(PROFILE(""));
    structs = parse_oci(text);
    target.engine = scenario->engine;
    programs[0] = compile(text, &target);
    programs[1] =
        compile(json(PROFILE(", {'names': ['kill'], 'action': 'SCMP_ACT_KILL'}")), &target);
    const char *filter = transcript_of(compile_text);
    prepare(scenario);
    const char *expected = transcript_of(scenario->tried);
    const size_t descriptors = matching("/proc/self", "fd/*").count;

    unsigned errors = 0;
    for (unsigned failing = 1;; failing++) {
        prepare(scenario);
        const bool failed = run(scenario->tried, failing, _i % 2) < 0;
        errors += failed;
        ck_assert_msg(failed || strcmp(transcript, expected) == 0, "allocation %u gave:\n%.3000s",
                      failing, transcript);
        if (heap.count < failing)
            break;
        /* Whatever was stored gives the right program and diagnostics. */
        if (matching(scratch("stores"), with_v1("*/v1/*")).count)
            ck_assert_msg(strcmp(transcript_of(compile_text), filter) == 0, "after %u", failing);
        ck_assert_uint_eq(matching(scratch("stores"), with_v1("*/v1.*")).count, 0);
    }
    ck_assert_uint_gt(errors, 1);
    ck_assert_uint_eq(matching("/proc/self", "fd/*").count, descriptors);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_failed_allocation_gives_a_clean_error_or_the_right_result, 0,
                        2 * LENGTH(scenarios));
}
