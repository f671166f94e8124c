/* Any text is either refused with an error that says why, or read, linted and made canonical.
 * Written out again it means the same, as does what is flattened for some software. */
#include "fuzz.h"
#include "lint/lint.h"
#include "policy/policy.h"
#include "resolve/resolve.h"

/* Gives the policy's encoding. */
static int resolve(const struct document *document, const struct target *target,
                   struct report *report, struct span *meaning)
{
    struct profile profile;
    struct policy policy;
    struct writer writer = {.arena = report->arena};
    TRY(scb_resolve(&profile, document, target, report));
    TRY(scb_policy_build(&policy, &profile, target->reading, target->enosys, report->arena,
                         report));
    scb_policy_encode(&policy, &writer);
    TRY(scb_written(&writer, meaning));
    return scb_lint(&profile, report);
}

static int read_profile(struct span json, struct report *report)
{
    /* The length chooses the target, so that a seed is a plain profile. */
    static const char *const abis[] = {"x86_64", "aarch64", "s390x", "mipsel64n32", "x86"};
    const struct scbpf_target given = {.size = sizeof given,
                                       .abi = abis[json.size % COUNT_OF(abis)],
                                       .capabilities = (const char *[]){"CAP_BPF", NULL},
                                       .kernel = "5.10",
                                       .enosys = json.size % 2};
    struct target target;
    struct span meanings[2];
    REQUIRE(scb_target_resolve(&target, &given, true, report) == 0);
    target.reading = json.size % (READING_BOTH + 1);
    const struct document *document = scb_document_parse(json, report->arena);
    TRY(resolve(document, &target, report, &meanings[0]));

    struct span written;
    REQUIRE(scb_document_write(document, report->arena, &written) == 0);
    REQUIRE(resolve(scb_document_parse(written, report->arena), &target,
                    &(struct report){.arena = report->arena}, &meanings[1]) == 0);
    REQUIRE(scb_same_bytes(meanings[0], meanings[1]));
    return 0;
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
