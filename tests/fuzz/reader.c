/* Any text is either refused with an error that says why, or read, linted and made canonical. */
#include "fuzz.h"
#include "inspect/lint.h"
#include "json/read.h"
#include "policy/policy.h"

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
    TRY(scb_policy_build(&policy, &profile, json.size % 2, report->arena, report));
    scb_policy_encode(&policy, &(struct writer){.arena = report->arena});
    return scb_lint(&profile, report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA arena = {0};
    struct report report = {.arena = &arena};
    const int result = read_profile((struct span){data, size}, &report);
    REQUIRE(result == 0 || result == -EINVAL || result == -E2BIG);
    REQUIRE((result < 0) == (report.last && report.last->severity == SCBPF_ERROR));
    require_printable(report.first);
    return 0;
}
