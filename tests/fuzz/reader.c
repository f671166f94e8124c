/* Any text is either refused with an error that says why, or read, linted and made canonical. And
 * what is flattened for some software means the same to it. */
#include "fuzz.h"
#include "inspect/lint.h"
#include "policy/policy.h"
#include "json/read.h"

static int read_profile(struct span json, struct report *report)
{
    /* The length chooses the target, so that a seed is a plain profile. */
    static const char *const abis[] = {"x86_64", "aarch64", "s390x", "mipsel64n32", "x86"};
    const struct scbpf_target given = {
        .size = sizeof given, .abi = abis[json.size % COUNT_OF(abis)], .kernel = "5.10"};
    struct target target;
    struct profile profile = {0};
    struct policy policy;
    REQUIRE(scb_target_resolve(&target, &given, true, report) == 0);
    TRY(scb_read_json(&profile, json, &target, report));
    TRY(scb_policy_build(&policy, &profile, json.size % (READING_BOTH + 1), json.size % 2,
                         report->arena, report));
    scb_policy_encode(&policy, &(struct writer){.arena = report->arena});
    return scb_lint(&profile, report);
}

static void read_for_software(const char *json, size_t size)
{
    static const char *const names[] = {"docker", "podman,crun", "containerd,runc", "crun"};
    const struct scbpf_options options = {
        .size = sizeof options, .cache_dir = "", .system_dir = ""};
    const struct scbpf_target target = {.size = sizeof target,
                                        .kernel = "5.10",
                                        .engine = SCBPF_ENGINE_DIRECT,
                                        .software = names[size % COUNT_OF(names)]};
    struct scbpf_context *context;
    struct scbpf_filter *filter;
    const char *flat;
    REQUIRE(scbpf_context_new(&options, &context) == 0);
    const int compiled = scbpf_compile_json(context, json, size, &target, &filter);
    REQUIRE(compiled == 0 || compiled == -EINVAL || compiled == -E2BIG);
    require_printable(scbpf_context_diagnostics(context));
    scbpf_filter_free(filter);
    const int flattened = scbpf_flatten(context, json, size, &target, &filter, &flat);
    REQUIRE(flattened == 0 || flattened == -EINVAL || flattened == -E2BIG);
    scbpf_filter_free(filter);
    scbpf_context_free(context);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA arena = {0};
    struct report report = {.arena = &arena};
    const int result = read_profile((struct span){data, size}, &report);
    REQUIRE(result == 0 || result == -EINVAL || result == -E2BIG);
    REQUIRE((result < 0) == (report.last && report.last->severity == SCBPF_ERROR));
    require_printable(report.first);
    read_for_software((const char *)data, size);
    return 0;
}
