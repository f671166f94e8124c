#include "support/harness.h"

#include <stdio.h>
#include <sys/stat.h>

enum { EXIT_SKIPPED = 77 };

static bool left_some_out;
static const char *suite_dir;
static const char *test_dir;

static struct owned {
    struct owned *next;
    struct scbpf_context *context;
    struct scbpf_filter *filter;
} * owned;

static void own(struct scbpf_context *context, struct scbpf_filter *filter)
{
    struct owned *item = keep(1, sizeof *item);
    *item = (struct owned){owned, context, filter};
    owned = item;
}

char *scratch(const char *name)
{
    return format("%s/%s", test_dir, name);
}

char *json(const char *text)
{
    char *copy = format("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

struct scbpf_context *context_with(const char *cache_dir, const char *system_dir)
{
    const struct scbpf_options options = {sizeof options, cache_dir, system_dir, NULL, NULL};
    struct scbpf_context *context;
    ck_assert_int_eq(scbpf_context_new(&options, &context), 0);
    own(context, NULL);
    return context;
}

struct scbpf_filter *compile_in(struct scbpf_context *context, const char *text,
                                const struct scbpf_target *target)
{
    struct scbpf_filter *filter;
    if (scbpf_compile_json(context, text, strlen(text), target, &filter) < 0)
        ck_abort_msg("%s in %.1500s", scbpf_context_error(context), text);
    own(NULL, filter);
    return filter;
}

struct scbpf_filter *compile_structs(struct scbpf_context *context,
                                     const struct scbpf_profile *profile,
                                     const struct scbpf_target *target)
{
    struct scbpf_filter *filter;
    if (scbpf_compile(context, profile, target, &filter) < 0)
        ck_abort_msg("%s", scbpf_context_error(context));
    own(NULL, filter);
    return filter;
}

struct scbpf_filter *compile(const char *text, const struct scbpf_target *target)
{
    return compile_in(context_with("", ""), text, target);
}

uint32_t verdict_with(const struct scbpf_filter *filter, const char *abi, const char *syscall,
                      const uint64_t args[6])
{
    const struct scbpf_abi *caller = abi ? scbpf_abi_find(abi) : scbpf_filter_abi(filter);
    struct scbpf_call call = {.audit_arch = caller->audit_arch};
    if (scbpf_syscall_number(caller, syscall, &call.number) < 0)
        ck_abort_msg("%s has no %s", caller->name, syscall);
    memcpy(call.args, args, sizeof call.args);
    return interpret(scbpf_filter_program(filter), scbpf_filter_abi(filter), &call);
}

bool same_program(const struct scbpf_filter *a, const struct scbpf_filter *b)
{
    const struct sock_fprog *first = scbpf_filter_program(a);
    const struct sock_fprog *second = scbpf_filter_program(b);
    return first->len == second->len &&
           memcmp(first->filter, second->filter, first->len * sizeof *first->filter) == 0;
}

const struct scbpf_diagnostic *diagnostic_of(struct scbpf_filter *filter, const char *code)
{
    const struct scbpf_diagnostic *each;
    ck_assert_int_eq(scbpf_filter_diagnostics(filter, &each), 0);
    while (each && strcmp(each->code, code) != 0)
        each = each->next;
    return each;
}

bool runs_if(bool possible, const char *otherwise)
{
    if (!possible)
        printf("skipped: %s\n", otherwise);
    fflush(stdout);
    left_some_out |= !possible;
    return possible;
}

void skip_suite(const char *reason)
{
    runs_if(false, reason);
    exit(EXIT_SKIPPED);
}

/* Other users may enter it, for the tests that drop their privileges. */
static void set_up(void)
{
    char *path = format("%s/XXXXXX", suite_dir);
    test_dir = mkdtemp(path);
    ck_assert_int_eq(chmod(path, 0755), 0);
}

static void tear_down(void)
{
    for (; owned; owned = owned->next) {
        scbpf_filter_free(owned->filter);
        scbpf_context_free(owned->context);
    }
}

int main(void)
{
    umask(022);
    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create("all");
    suite_add_tcase(suite, tests);
    static SRunner *runner; /* static, so that a skipped suite leaks nothing */
    runner = srunner_create(suite);
    tcase_set_timeout(tests, 300);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    add_tests(tests);

    suite_dir = make_scratch_dir();
    chmod(suite_dir, 0755);
    srunner_run_all(runner, CK_ENV);
    const int run = srunner_ntests_run(runner);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    remove_tree(suite_dir);
    if (!failed && left_some_out)
        return EXIT_SKIPPED;
    return run && !failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
