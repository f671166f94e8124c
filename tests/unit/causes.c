/* A failure that starts below the reader is reported as what it is. */
#include <json-c/json.h>

#include "resolve/resolve.h"
#include "unit/profiles.h"

static int reader_result;
static int parsed_before_memory_ends = -1;

int __real_scb_resolve(struct profile *profile, const struct document *document,
                       const struct target *target, struct report *report);
json_object *__real_json_tokener_parse_ex(json_tokener *tokener, const char *text, int length);

int __wrap_scb_resolve(struct profile *profile, const struct document *document,
                       const struct target *target, struct report *report)
{
    return reader_result ? reader_result : __real_scb_resolve(profile, document, target, report);
}

/* Stops as json-c does when malloc fails: early, and with malloc's errno. */
json_object *__wrap_json_tokener_parse_ex(json_tokener *tokener, const char *text, int length)
{
    if (parsed_before_memory_ends < 0)
        return __real_json_tokener_parse_ex(tokener, text, length);
    json_object *part = __real_json_tokener_parse_ex(tokener, text, parsed_before_memory_ends);
    errno = ENOMEM;
    return part;
}

static struct scbpf_context *failing(const char *profile, int result, const char *code)
{
    struct scbpf_context *context = context_with("", "");
    struct scbpf_filter *filter;
    const char *text = json(profile);
    errno = ENOMEM; /* left from before the call, so it means nothing */
    ck_assert_int_eq(scbpf_compile_json(context, text, strlen(text), NULL, &filter), result);
    ck_assert_str_eq(scbpf_context_diagnostics(context)->code, code);
    return context;
}

START_TEST(a_string_that_memory_cut_short_is_not_called_broken)
{
    const char *escaped = PROFILE_WITH(ALLOW, "'comment':'a\\nb',", "");
    failing("{'comment':'\\q'}", -EINVAL, "not-json");
    parsed_before_memory_ends = 3;
    failing(escaped, -ENOMEM, "out-of-memory");
    parsed_before_memory_ends = (int)strlen("'a\\nb'");
    failing(escaped, -ENOMEM, "out-of-memory");
}
END_TEST

START_TEST(a_bare_errno_is_not_called_out_of_memory)
{
    reader_result = -EIO;
    const struct scbpf_context *context = failing(PROFILE(ALLOW, ""), -EIO, "unexpected-failure");
    ck_assert_ptr_nonnull(strstr(scbpf_context_error(context), strerror(EIO)));
    reader_result = -ENOMEM;
    failing(PROFILE(ALLOW, ""), -ENOMEM, "out-of-memory");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_string_that_memory_cut_short_is_not_called_broken);
    tcase_add_test(tests, a_bare_errno_is_not_called_out_of_memory);
}
