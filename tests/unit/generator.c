/* A stored entry is served without reading its profile again. So whenever an input comes to give
 * another program, other flags or other diagnostics, older entries must become stale. The wording
 * of a message is left out: an entry may keep the old one. */
#include "argument_table.h"
#include "store/key.h"
#include "support/shapes.h"
#include "unit/model.h"
#include "unit/profiles.h"

/* What each generator gives with each table of syscalls and of widths, on any host. If the output
 * changes, raise GENERATOR_VERSION and add a row. Never change the row of a generator that was
 * released. */
static const struct {
    int generator;
    const char *table, *digest;
} outputs[] = {
    {2, "0a41b199f65d", "33c9b648ac9f0cda"},
    {3, "0a41b199f65d 99265f063201", "3eeb14a53ca08e4b"},
};

#define TABLES TABLE_VERSION " " ARGUMENTS_VERSION

/* Each has something that only the reader or the linter sees. */
static const char *const spellings[] = {
    PROFILE_WITH(
        ALLOW,
        "'archMap':[{'architecture':'SCMP_ARCH_X86_64','subArchitectures':['SCMP_ARCH_X32']},"
        "{'architecture':'SCMP_ARCH_X86_64','subArchitectures':['SCMP_ARCH_X86']},"
        "{'architecture':'SCMP_ARCH_NATIVE','subArchitectures':['SCMP_ARCH_X86']}],",
        ""),
    PROFILE(
        ERRNO,
        RULE_WITH(kill, ALLOW, ",'includes':{'arches':['loong64','x86_64']}") "," RULE_WITH(
            read, ALLOW,
            ",'excludes':{'caps':['CAP_KILL','KILL']}") "," RULE_WITH(write, LOG,
                                                                      ",'name':'open','includes':{'"
                                                                      "minKernel':'4.8'}")),
    PROFILE_WITH(ERRNO, "'defaultErrno':'ENOSYS','Flags':['SECCOMP_FILTER_FLAG_LOG'],'sycalls':[],",
                 RULE_WITH(raed, ALLOW, ERRNO_RET(3)) "," RULE_WITH(kill, ERRNO, ",'errno':'EIO'")),
    PROFILE_WITH(NOTIFY, "'listenerPath':'/run/agent','listenerMetadata':'m','flags':[],", ""),
    "{'kind':'SeccompProfile','spec':" PROFILE_WITH(ALLOW, "'defaultErrnoRet':2,'flags':[],",
                                                    RULE_WITH(kill, ERRNO, ERRNO_RET(0))) "}",
    "{'process':{'capabilities':{'bounding':['CAP_BPF']}},'linux':{'seccomp':" PROFILE(
        ERRNO, RULE_WITH(bpf, ALLOW, ",'includes':{'caps':['CAP_BPF']}")) "}}",
    PROFILE(ALLOW, KILL_IF(ERRNO, ARG(0, EQ, 18446744073709551616))),
};

static void add_bytes(uint64_t *digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *digest = random_next(digest) ^ ((const uint8_t *)bytes)[i];
}

static void add_text(uint64_t *digest, const char *text)
{
    add_bytes(digest, text, strlen(text) + 1);
}

static void add_output(uint64_t *digest, const char *text, const char *abi, bool enosys)
{
    struct scbpf_filter *filter;
    const int result = scbpf_compile_json(
        context_with("", ""), text, strlen(text),
        TARGET(.abi = abi, .kernel = "6.1", .engine = SCBPF_ENGINE_DIRECT, .enosys = enosys),
        &filter);
    if (result < 0) {
        add_text(digest, "refused");
        return;
    }
    const struct sock_fprog *program = scbpf_filter_program(filter);
    add_bytes(digest, program->filter, program->len * sizeof *program->filter);
    const char *path = scbpf_filter_listener_path(filter);
    const char *metadata = scbpf_filter_listener_metadata(filter);
    add_text(digest, format("%s %u %s %s", scbpf_filter_key(filter), scbpf_filter_flags(filter),
                            path ? path : "", metadata ? metadata : ""));
    const struct scbpf_diagnostic *each;
    ck_assert_int_eq(scbpf_filter_diagnostics(filter, &each), 0);
    for (; each; each = each->next)
        add_text(digest, format("%s %s", each->code, each->path));
    scbpf_filter_free(filter);
}

START_TEST(the_output_changes_only_with_the_generators_version)
{
    uint64_t digest = 0;
    for (size_t i = 0; scbpf_abi_at(i); i++) {
        add_output(&digest, read_file(EXAMPLE_PROFILE, NULL), scbpf_abi_at(i)->name, i % 2);
        for (int j = 0; j < LENGTH(spellings); j++)
            add_output(&digest, json(spellings[j]), scbpf_abi_at(i)->name, false);
    }
    uint64_t seed = 0;
    for (int round = 0; round < 300; round++) {
        const struct model model = random_model(&seed);
        add_output(&digest, model_json(&model), model.abis[0], round % 2);
    }
    add_output(&digest, json(SHARED_END), "x86_64", false);
    for (int round = 0; round < 20; round++)
        add_output(&digest, shape_json(round), "x86_64", false);

    const char *found = format("%016llx", (unsigned long long)digest);
    int row = 0;
    while (row < LENGTH(outputs) &&
           (outputs[row].generator != GENERATOR_VERSION || strcmp(outputs[row].table, TABLES) != 0))
        row++;
    ck_assert_msg(row < LENGTH(outputs), "add the row {%d, \"%s\", \"%s\"}", GENERATOR_VERSION,
                  TABLES, found);
    ck_assert_msg(strcmp(found, outputs[row].digest) == 0,
                  "the output is now %s: raise GENERATOR_VERSION", found);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_output_changes_only_with_the_generators_version);
}
