/* A store warmed from a template serves what a runtime receives, on another kernel. */
#include "stores.h"

static const char *const templates[] = {SOURCE_DIR "/tests/store/template.json",
                                        CORPUS_DIR "/profiles/moby-default-current.json",
                                        CORPUS_DIR "/profiles/podman-default-current.json"};

START_TEST(a_warmed_template_serves_the_resolved_profile)
{
    const char *template = read_file(templates[_i], NULL);
    const char *resolved = resolve_template(template);
    const char *config =
        format("{\"ociVersion\": \"1.0.2\", \"linux\": {\"seccomp\": %s}}", resolved);
    warm_with(scratch("system"), template, TARGET(.kernel = "6.12"));

    struct scbpf_context *context = context_with(scratch("cache"), scratch("system"));
    const struct scbpf_target *node = TARGET(.kernel = "5.10");
    const struct scbpf_filter *served[] = {compile_in(context, template, node),
                                           compile_in(context, resolved, node),
                                           compile_in(context, config, node),
                                           compile_structs(context, parse_oci(resolved), node),
                                           compile_structs(context, parse_oci(resolved), NULL),
                                           NULL};
    const struct scbpf_filter *fresh = compile(resolved, node);
    for (int i = 0; served[i]; i++) {
        ck_assert_int_eq(scbpf_filter_source(served[i]), SYSTEM);
        ck_assert(same_program(served[i], fresh));
    }
    ck_assert_uint_eq(matching(scratch(""), "cache").count, 0);
}
END_TEST

START_TEST(a_kernel_older_than_the_template_asks_for_gets_its_own_program)
{
    const char *template = read_file(templates[0], NULL);
    const char *const kernels[] = {"4.7", "4.8", "4.4", "6.1"};
    struct scbpf_context *context = context_with(scratch("cache"), "");
    for (int i = 0; i < LENGTH(kernels); i++) {
        const struct scbpf_filter *filter =
            compile_in(context, template, TARGET(.kernel = kernels[i ^ _i]));
        ck_assert_int_eq(scbpf_filter_source(filter), i < 2 ? COMPILED : CACHE);
        ck_assert_uint_eq(VERDICT(filter, NULL, "ptrace", 0), (i ^ _i) % 2 ? ALLOW : ERRNO(1));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    const bool corpus = runs_if(access(templates[1], R_OK) == 0,
                                "Docker's and Podman's templates need SCBPF_CORPUS");
    tcase_add_loop_test(tests, a_warmed_template_serves_the_resolved_profile, 0,
                        corpus ? LENGTH(templates) : 1);
    tcase_add_loop_test(tests, a_kernel_older_than_the_template_asks_for_gets_its_own_program, 0,
                        2);
}
